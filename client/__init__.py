"""Runs a turn safely, for Python callers and the terminal."""
