"""Search and read documents. Implement `Source` to add a retriever of your own."""

from .protocol import Document, Hit, Section, Source

__all__ = ["Document", "Hit", "Section", "Source"]
