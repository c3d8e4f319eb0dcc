"""From the bytes of a file or a page to a `Document`. Each format's library is imported on first use."""

from .formats import MAX_BYTES, parse, read_file

__all__ = ["MAX_BYTES", "parse", "read_file"]
