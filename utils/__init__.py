"""Settings, errors, storage and thread identity."""
