"""From documents to the few passages that a report may quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from .protocol import Document

DOCUMENTS_TO_READ = 8
DOCUMENTS_TO_READ_PER_GAP = 2


class Passage(TypedDict):
    source: str
    title: str
    location: str
    quote: str


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]
    # False when nothing bears on the user's own question: abstain.
    relevant: bool
    gaps: list[str]


def _overlap(question: str, text: str) -> float:
    asked = set(re.findall(r"\w{4,}", question.lower()))
    return len(asked & set(re.findall(r"\w{4,}", text.lower()))) / max(len(asked), 1)


def best_passages(document: Document, questions: Sequence[str]) -> list[Passage]:
    """The document's best few passages. The user's own question comes first in `questions`."""
    blocks = sorted(
        re.finditer(r"\S.{0,599}", document.text),
        key=lambda block: -max(_overlap(question, block[0]) for question in questions),
    )
    return [
        Passage(
            source=document.source,
            title=document.title,
            location=f"line {document.text.count(chr(10), 0, block.start()) + 1}",
            quote=block[0],
        )
        for block in blocks[:4]
    ]


def select_evidence(
    question: str,
    candidates: Sequence[Passage],
    *,
    subquestions: Sequence[str] = (),
    max_quotes: int = 8,
    max_chars: int = 4800,
) -> Selection:
    chosen: list[Passage] = []
    for passage in sorted(candidates, key=lambda passage: -_overlap(question, passage["quote"])):
        if passage not in chosen and len(chosen) < max_quotes and len(passage["quote"]) <= max_chars:
            chosen.append(passage)
            max_chars -= len(passage["quote"])

    def covered(asked: str) -> bool:
        return any(_overlap(asked, passage["quote"]) >= 0.3 for passage in chosen)

    return Selection(chosen, covered(question), [asked for asked in subquestions if not covered(asked)])
