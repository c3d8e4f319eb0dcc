"""The two commonest revisions of a checked body, done in code so that they work with any model."""

import re
from itertools import groupby
from typing import NamedTuple

from .markdown import FENCED, tidy
from .sentences import LIST_MARKER, sentences


class _Piece(NamedTuple):
    line: int
    text: str
    rank: float
    """The higher, the sooner it goes. Headings and what opens the body have 0, and stay."""


def shorten(body: str, length: int) -> str:
    """The later sentences of each section go first, so every section keeps its lead for as long as it can."""
    pieces = _pieces(FENCED.sub("", body).splitlines())
    for piece in sorted(pieces, key=lambda piece: (-piece.rank, -piece.line)):
        if piece.rank == 0 or len(_joined(pieces)) <= length:
            break
        pieces.remove(piece)
    return _joined(pieces)


def as_bullets(body: str) -> str:
    """Each sentence of a paragraph becomes an item. Lists, tables and code stay as they are."""

    def items(match: re.Match[str]) -> str:
        if not match["paragraph"] or LIST_MARKER.match(match[0]):
            return match[0]
        return "\n".join(f"- {sentence}" for sentence in sentences(match[0]))

    return re.sub(rf"{FENCED.pattern}|^(?P<paragraph>[^#|\n].*)", items, body, flags=re.MULTILINE)


def _pieces(lines: list[str]) -> list[_Piece]:
    pieces: list[_Piece] = []
    position, opened = 0, False
    for number, line in enumerate(lines):
        if not line.strip() or line.startswith("#") or re.fullmatch(r"\|[-:| ]+", line):
            position = 0 if line.startswith("#") else position
            pieces.append(_Piece(number, line, 0))
            continue
        marker = match[0] if (match := LIST_MARKER.match(line)) else ""
        position += 1
        leads = not opened
        for index, sentence in enumerate([line] if line.startswith("|") else sentences(line)):
            rank = 0.6 * index if leads else position + 1.5 * index
            pieces.append(_Piece(number, sentence if index else marker + sentence, rank))
            opened = opened or not sentence.startswith("**Status")
    return pieces


def _joined(pieces: list[_Piece]) -> str:
    lines = groupby(pieces, key=lambda piece: piece.line)
    return tidy([" ".join(piece.text for piece in line) for _, line in lines])
