"""A document put together from the paragraphs and headings that a reader extracts."""

from collections.abc import Iterable
from typing import NamedTuple

from ..protocol import Document, Section
from .text import MAX_HEADING_CHARS


class Block(NamedTuple):
    text: str
    is_heading: bool = False


def assemble(source: str, title: str, blocks: Iterable[Block]) -> Document:
    texts: list[str] = []
    sections: list[Section] = []
    start = 0
    for text, is_heading in blocks:
        if text := text.strip():
            if is_heading:
                heading = " ".join(text.split())[:MAX_HEADING_CHARS]
                sections.append(Section(start, heading, heading_chars=len(text)))
            texts.append(text)
            start += len(text) + 2
    title = title.strip() or (sections[0].heading if sections else "")
    return Document(source, "\n\n".join(texts), title, tuple(sections), has_lines=False)
