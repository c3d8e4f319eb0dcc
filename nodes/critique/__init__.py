"""The steps of a critique."""
