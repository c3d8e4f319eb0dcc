"""Which passages bear on a question, and whether any does so well enough to write from."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from math import log2
from typing import NamedTuple

from ..models.reranker import Reranker, load_reranker
from ..utils.errors import ModelError
from .lexical import terms

# The reranker's score that counts as evidence. The best of many passages scores higher by chance
# than the best of a few, so the bar drops with each halving of their number, from many to few.
BAR = 0.0
BAR_DROP_PER_HALVING = 1.5
MANY, FEW = 64, 8
# Taken off when none of the names in the question occurs in any passage, and less when some do.
MISSING_NAMES_PENALTY = 6.0
# A passage this far under the bar is not quoted, even beside better ones.
SUPPORT_MARGIN = 4.0
SECOND_LOOKS = 4
# The cosine between a question and a passage from which they count as being on one subject.
SAME_SUBJECT = 0.35
# Without the reranker: the share of the question's words that one passage must have.
WORD_SHARE = 0.6
# Its share of character pairs is lower, since many pairs straddle two words.
PAIR_SHARE = 0.3

# Words that ask for a kind of treatment and that a document on the subject need not contain.
_FRAMING = re.compile(
    r"\b(?:trade[- ]?offs?|pros|cons|(?:dis)?advantages|benefits|drawbacks|downsides|risks|pitfalls"
    r"|limitations|implications|considerations|alternatives|options|approach(?:es)?|strateg(?:y|ies)"
    r"|design|best practices|overview|summary|summari[sz]e|compar(?:e|ison)|differences?|versus|vs"
    r"|research|investigate|evaluate|assess|analy[sz]e|review|explain|describe|look into|find out"
    r"|tell me|give me|know about|please|should (?:we|i)(?: use| pick| choose)?)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
_CAPITAL_INSIDE_SENTENCE = re.compile(r"(?<=[\w,] )[A-Z][^\W_]+")


class Judgement(NamedTuple):
    # The passages worth quoting, best first.
    ranking: list[int]
    relevant: bool


def judge(question: str, texts: Sequence[str], shortlist: list[int], *, is_everything: bool) -> Judgement:
    """`shortlist` has the indexes of the `texts` that match the question's words best, best first.

    `is_everything` says that the sources are so small that the texts are all there is in them.
    """
    if not shortlist or not terms(question):
        return Judgement([], False)
    topic = " ".join(_FRAMING.sub(" ", question).split())
    topic = topic if terms(topic) else question
    # The reranker knows English, and gets by in languages that share its alphabet.
    letters = "".join(terms(topic))
    latin = sum(map(str.isascii, letters)) > len(letters) / 2
    reranker = load_reranker() if latin else None
    missing = _missing_names(question, topic, texts, reranker)
    if reranker is None:
        asked = set(terms(topic))
        shares = {index: len(asked & set(terms(texts[index]))) / len(asked) for index in shortlist}
        relevant = max(shares.values()) >= (WORD_SHARE if latin else PAIR_SHARE) and missing < 1
        return Judgement([index for index in shortlist if shares[index]], relevant)
    verdict = _by_reranker(reranker, question, topic, texts, shortlist, missing)
    # In a large collection something is always on the subject, so there this would prove nothing.
    doubtful = is_everything and not verdict.relevant and not missing
    close = _by_meaning(topic, texts, shortlist) if doubtful else []
    return Judgement(close, True) if close else verdict


def _by_reranker(
    reranker: Reranker, question: str, topic: str, texts: Sequence[str], shortlist: list[int], missing: float
) -> Judgement:
    def score(query: str, indexes: list[int]) -> dict[int, float]:
        return dict(zip(indexes, reranker.scores(query, [texts[index] for index in indexes]), strict=True))

    bar = BAR - BAR_DROP_PER_HALVING * log2(MANY / min(max(len(texts), FEW), MANY))
    needed = bar + MISSING_NAMES_PENALTY * missing
    scores = score(question, shortlist)
    if max(scores.values()) < needed and _FRAMING.search(question):
        # The reranker looks for a direct answer, which no one passage gives to "trade-offs of X".
        keywords = " ".join(word for word in _WORD.findall(topic) if terms(word))
        again = score(keywords, _best_first(scores)[:SECOND_LOOKS])
        scores |= {index: max(value, scores[index]) for index, value in again.items()}
    best = max(scores.values())
    floor = min(bar, best) - SUPPORT_MARGIN
    return Judgement([index for index in _best_first(scores) if scores[index] >= floor], best >= needed)


def _by_meaning(topic: str, texts: Sequence[str], shortlist: list[int]) -> list[int]:
    """The passages on the same subject in other words, such as "sign in" for "log in"."""
    from ..models.encoder import sentence_encoder

    try:
        embed = sentence_encoder().embed
    except ModelError:  # The reranker's verdict stands.
        return []
    closeness = {index: float(embed(topic) @ embed(texts[index])) for index in shortlist}
    return [index for index in _best_first(closeness) if closeness[index] >= SAME_SUBJECT]


def _best_first(scores: dict[int, float]) -> list[int]:
    return sorted(scores, key=lambda index: -scores[index])


def _missing_names(question: str, topic: str, texts: Sequence[str], reranker: Reranker | None) -> float:
    """The share of the question's names and rare words that no text has, even spelled a little otherwise.

    The reranker readily takes a passage about one protein or product for an answer about another.
    """
    capitalised = _CAPITAL_INSIDE_SENTENCE.findall(question) if not question.isupper() else []
    weights: dict[str, float] = {}
    for word in _WORD.findall(topic):
        rare = reranker is not None and not reranker.knows(word)
        if word in capitalised or rare:
            may_be_no_name = word.isalpha() and word.islower()
            weights |= dict.fromkeys(terms(word.lower()), 0.5 if may_be_no_name else 1)
    present = set(terms(" ".join(texts))) if weights else set()
    missing = [
        weights[stem]
        for stem in weights.keys() - present
        if not (stem.isalpha() and get_close_matches(stem, present, n=1, cutoff=0.88))
    ]
    return sum(missing) / max(len(weights), 1)
