"""What a critique or a brief takes over from the thread."""

from collections.abc import Iterable, Sequence

from ...sources.lexical import bm25
from ...state.assignment import Assignment
from ...state.records import Citation, Draft
from ...state.text import clip
from .checker import UNVERIFIED
from .report import renumber, take_apart
from .sentences import plain, sentences
from .writing import users_words

OWN_REASONING = "A statement without a citation is the model's reasoning, and was not found in a source."


def merged(*groups: Iterable[Citation]) -> list[Citation]:
    return list({(each["source"], each["quote"]): each for group in groups for each in group}.values())


def recalled(earlier: Sequence[Draft], question: str) -> list[Citation]:
    """The earlier citations that share words with the question, the closest first."""
    citations = merged(*(draft["citations"] for draft in reversed(earlier)))
    if not citations:
        return []
    scores = bm25([plain(each["quote"]) for each in citations], [question])[0]
    order = sorted(range(len(citations)), key=lambda index: -scores[index])
    return [citations[index] for index in order if scores[index] > 0]


def findings(earlier: Sequence[Draft], each_chars: int = 3000) -> str:
    """The artifacts' text, newest first, without their own citation numbers."""
    bodies = [
        (draft["title"], renumber(take_apart(draft).body, lambda _: None)) for draft in reversed(earlier)
    ]
    return "\n\n".join(f"{title}\n{clip(body, each_chars)}" for title, body in bodies)


def trusted(body: str) -> list[str]:
    """The sentences of a checked body that are not marked unverified, without citations or headings."""
    kept = (each for each in sentences(body) if UNVERIFIED not in each and not each.startswith("#"))
    return [plain(renumber(each, lambda _: None)).strip() for each in kept]


def unmarked(texts: Iterable[str]) -> str:
    """The first sentence that is fit for a summary."""
    return next((sentence for text in texts for sentence in trusted(text)), "")


def project_line(briefing: str) -> str:
    """The briefing's first line. Given more, the embedded model writes about that instead of its task."""
    return clip(next((line for line in briefing.splitlines() if line and line[0] != "#"), ""), 160)


def given_in(assignment: Assignment) -> str:
    """What the user said or approved, whose figures and links a model may repeat."""
    said = [assignment["briefing"], assignment["rider"] or "", users_words(assignment["conversation"])]
    return "\n".join(said)
