"""Cutting a document into quotable spans, and saying where each one is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .protocol import Document, Section

PASSAGE_CHARS = 600
# A heading this long says something itself, so it is quoted when nothing stands under it.
STATEMENT_WORDS = 5

# The end of a paragraph or a sentence, or the start of a list item or a table row. A single line
# break is none of these, because prose is often wrapped.
_BOUNDARY = re.compile(
    r"\n[ \t]*\n"
    r"|\n(?=[ \t]*(?:[-+*•]\s|\d+[.)]\s|\|))"
    r"|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\d\.\d\.)(?<!^\d\.)"
    r"(?<!\bal\.)(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)(?<!Fig\.)(?<!\bDr\.)[\"'”’)]?\s(?!\s{0,9}[a-z])"
    r"|(?<=[。！？])",
    re.MULTILINE,
)
_LESSER_BOUNDARIES = ("\n", "; ", ", ", " ")


class Span(NamedTuple):
    start: int
    end: int
    section: Section


def spans(document: Document, *, overlap: bool = True) -> list[Span]:
    """Runs of whole sentences within a section. With overlap, no fact is split in all of them."""
    text = document.text
    sections = [Section(0), *sorted(document.sections, key=lambda section: section.start)]
    ends = [section.start for section in sections[1:]] + [len(text)]
    found: list[Span] = []
    for section, end in zip(sections, ends, strict=True):
        sentences = list(_sentences(text, section.start + section.heading_chars, min(end, len(text))))
        if not sentences and len(section.heading.split()) >= STATEMENT_WORDS:
            sentences = list(_sentences(text, section.start, min(end, len(text))))
        found.extend(Span(start, stop, section) for start, stop in _windows(sentences, overlap))
    return found or [
        Span(start, end, Section(0)) for start, end in _windows(list(_sentences(text, 0, len(text))), overlap)
    ]


def location(document: Document, span: Span) -> str:
    parts = [span.section.heading] if span.section.heading else []
    if span.section.page is not None:
        parts.append(f"page {span.section.page}")
    elif document.has_lines or not parts:
        line = document.text.count("\n", 0, span.start) + 1
        parts.append(f"line {line}" if document.has_lines else f"line {line} of the extracted text")
    return ", ".join(parts)


def shorten(quote: str, length: int) -> str:
    """The opening sentences that fit, or failing that the opening words."""
    if len(quote) <= length:
        return quote
    ends = [end for _, end in _sentences(quote, 0, len(quote)) if end <= length]
    return quote[: ends[-1]] if ends else quote[:length].rsplit(" ", 1)[0]


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    cuts = [start, *(match.end() for match in _BOUNDARY.finditer(text, start, end)), end]
    for left, right in pairwise(cuts):
        while left < right:
            cut = right if right - left <= PASSAGE_CHARS else _forced_cut(text, left)
            piece = text[left:cut]
            if piece.strip():
                yield cut - len(piece.lstrip()), left + len(piece.rstrip())
            left = cut


def _forced_cut(text: str, start: int) -> int:
    """Where to break what is too long for a passage, such as a block of code."""
    limit = start + PASSAGE_CHARS
    for mark in _LESSER_BOUNDARIES:
        if (found := text.rfind(mark, start + PASSAGE_CHARS // 4, limit)) >= 0:
            return found + len(mark)
    return limit


def _windows(sentences: list[tuple[int, int]], overlap: bool) -> Iterator[tuple[int, int]]:
    ends = [end for _, end in sentences]
    covered = next_start = 0
    for index, (start, _) in enumerate(sentences):
        end = ends[bisect_right(ends, start + PASSAGE_CHARS) - 1]
        if end > covered and (start >= next_start or ends[index] > covered):
            yield start, end
            covered, next_start = end, (start + (end - start) // 3 if overlap else end)
