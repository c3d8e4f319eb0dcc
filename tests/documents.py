"""Two small documents to research."""

ENCRYPTION = """# Volume encryption

Volumes are encrypted with a data key using the AES-256 algorithm. The data key is stored on disk with the
volume, but only after the key service has encrypted it. Snapshots of an encrypted volume are encrypted too.
"""
BACKUPS = """# Backups

A snapshot is an incremental backup of a volume. Without snapshots, a deleted volume cannot be recovered.
"""
