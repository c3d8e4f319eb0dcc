"""From documents to the few passages that a report may quote."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NotRequired, TypedDict

from .lexical import bm25
from .passages import PASSAGE_CHARS, location, shorten, spans
from .protocol import Document
from .relevance import Judgement, judge

DOCUMENTS_TO_READ = 8
DOCUMENTS_TO_READ_PER_GAP = 2

# How many passages a document puts forward, and how many of all those the reranker reads.
CANDIDATES = 10
CANDIDATES_PER_SUBQUESTION = 2
SHORTLIST = 24
SHORTLIST_PER_SUBQUESTION = 6
# The worth of being a search's first document, or a document's first passage, where the best BM25 is 1.
ORDER_WEIGHT = 0.3
MAX_QUOTE_CHARS = 2 * PASSAGE_CHARS


class Passage(TypedDict):
    source: str
    title: str
    location: str
    quote: str
    heading: NotRequired[str]
    # Where the quote is in the document's text, so that overlapping quotes can be joined.
    start: NotRequired[int]


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]
    # False when nothing bears on the user's own question: abstain.
    relevant: bool
    gaps: list[str]


def best_passages(document: Document, questions: Sequence[str]) -> list[Passage]:
    """The document's best few passages. The user's own question comes first in `questions`."""
    found = spans(document)
    texts = [f"{span.section.heading} {document.text[span.start : span.end]}" for span in found]
    chosen: list[int] = []
    for number, scores in enumerate(bm25(texts, questions)):
        chosen += _best(scores, CANDIDATES_PER_SUBQUESTION if number else CANDIDATES)
    return [
        Passage(
            source=document.source,
            title=document.title,
            location=location(document, span),
            quote=document.text[span.start : span.end],
            heading=span.section.heading,
            start=span.start,
        )
        for span in (found[index] for index in dict.fromkeys(chosen))
    ]


def select_evidence(
    question: str,
    candidates: Sequence[Passage],
    *,
    subquestions: Sequence[str] = (),
    max_quotes: int = 8,
    max_chars: int = 4800,
) -> Selection:
    """The best passages within the limits. Give `candidates` in the order of the search's hits."""
    distinct: dict[str, Passage] = {}
    for passage in candidates:
        distinct.setdefault(passage["quote"], passage)
    pool = list(distinct.values())
    questions = list(dict.fromkeys([question, *subquestions]))
    main, *others = verdicts = _judge_all(questions, pool)
    answered = [verdict.ranking for verdict in others if verdict.relevant]
    own = main.ranking if main.relevant or not answered else []
    # Each subquestion gets its best passage, and then alternates with the user's question for the rest.
    order = own[:1] + [ranking[0] for ranking in answered]
    rest = [index for rank in zip_longest(*answered) for index in rank if index is not None]
    rest = rest[len(answered) :]
    order += [index for pair in zip_longest(own[1:], rest) for index in pair if index is not None]
    passages = _fit([pool[index] for index in dict.fromkeys(order)], max_quotes, max_chars)
    gaps = [asked for asked in subquestions if not verdicts[questions.index(asked)].relevant]
    return Selection(passages, main.relevant and bool(passages), gaps)


def _judge_all(questions: list[str], pool: list[Passage]) -> list[Judgement]:
    texts = [_in_context(passage) for passage in pool]
    sources = [passage["source"] for passage in pool]
    main, *others = bm25(texts, questions)
    top = max(main, default=0) or 1
    main = [score / top + prior for score, prior in zip(main, _priors(sources), strict=True)]
    counts = Counter(sources).values()
    is_everything = len(counts) < DOCUMENTS_TO_READ and all(count < CANDIDATES for count in counts)
    shortlists = [_best(main, SHORTLIST), *(_best(scores, SHORTLIST_PER_SUBQUESTION) for scores in others)]
    return [
        judge(asked, texts, shortlist, is_everything=is_everything)
        for asked, shortlist in zip(questions, shortlists, strict=True)
    ]


def _in_context(passage: Passage) -> str:
    """A passage often says "it" for what its title or heading names."""
    parts = dict.fromkeys([passage["title"][:120], passage.get("heading", ""), passage["quote"]])
    return ". ".join(part for part in parts if part)


def _priors(sources: list[str]) -> list[float]:
    """The search knew the whole collection and `best_passages` the whole document; BM25 here doesn't."""
    document_rank = {source: rank for rank, source in enumerate(dict.fromkeys(sources), 1)}
    seen: Counter[str] = Counter()
    priors = []
    for source in sources:
        seen[source] += 1
        priors.append(ORDER_WEIGHT / document_rank[source] + ORDER_WEIGHT / seen[source])
    return priors


def _best(scores: Sequence[float], count: int) -> list[int]:
    return sorted(range(len(scores)), key=lambda index: -scores[index])[:count]


def _fit(ranked: list[Passage], max_quotes: int, max_chars: int) -> list[Passage]:
    chosen: list[Passage] = []
    for passage in ranked:
        if not chosen:  # However small the limit, the best passage is not given up.
            passage = passage.copy()
            passage["quote"] = shorten(passage["quote"], max_chars)
        overlapping = [other for other in chosen if _overlap(other, passage)]
        joined = _join([*overlapping, passage])
        trial = [other for other in chosen if other not in overlapping]
        trial.insert(chosen.index(overlapping[0]) if overlapping else len(trial), joined)
        sizes = [len(other["quote"]) for other in trial]
        too_long = overlapping and len(joined["quote"]) > MAX_QUOTE_CHARS
        if len(sizes) <= max_quotes and sum(sizes) <= max_chars and not too_long:
            chosen = trial
    return chosen


def _overlap(one: Passage, other: Passage) -> bool:
    if one["source"] != other["source"] or "start" not in one or "start" not in other:
        return False
    first, second = (one, other) if one["start"] <= other["start"] else (other, one)
    shared = first["quote"][abs(one["start"] - other["start"]) :]
    # The words are compared too, in case the document changed between two readings.
    return bool(shared) and (shared.startswith(second["quote"]) or second["quote"].startswith(shared))


def _join(passages: list[Passage]) -> Passage:
    first, *later = sorted(passages, key=lambda passage: passage.get("start", 0))
    joined = first.copy()
    for passage in later:
        known = first.get("start", 0) + len(joined["quote"]) - passage.get("start", 0)
        joined["quote"] += passage["quote"][known:]
    return joined
