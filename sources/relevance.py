"""Which passages bear on a question, and whether any does so well enough to write from."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from math import log2
from typing import NamedTuple

from ..models.reranker import Reranker, load_reranker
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


def judge(question: str, texts: Sequence[str], shortlist: list[int]) -> Judgement:
    """`shortlist` has the indexes of the `texts` that match the question's words best, best first."""
    if not shortlist or not terms(question):
        return Judgement([], False)
    topic = " ".join(word for word in _WORD.findall(_FRAMING.sub(" ", question)) if terms(word)) or question
    # The reranker knows English, and gets by in languages that share its alphabet.
    latin = sum(map(str.isascii, topic.replace(" ", ""))) > len(topic.replace(" ", "")) / 2
    if latin and (reranker := load_reranker()):
        return _by_reranker(reranker, question, topic, texts, shortlist)
    asked = set(terms(topic))
    shares = {index: len(asked & set(terms(texts[index]))) / len(asked) for index in shortlist}
    missing = _missing_names(question, topic, texts, is_common=lambda _: True)
    relevant = max(shares.values()) >= (WORD_SHARE if latin else PAIR_SHARE) and missing < 1
    return Judgement([index for index in shortlist if shares[index]], relevant)


def _by_reranker(
    reranker: Reranker, question: str, topic: str, texts: Sequence[str], shortlist: list[int]
) -> Judgement:
    def score(query: str, indexes: list[int]) -> dict[int, float]:
        return dict(zip(indexes, reranker.scores(query, [texts[index] for index in indexes]), strict=True))

    bar = BAR - BAR_DROP_PER_HALVING * log2(MANY / min(max(len(texts), FEW), MANY))
    needed = bar + MISSING_NAMES_PENALTY * _missing_names(question, topic, texts, reranker.knows)
    scores = score(question, shortlist)
    if max(scores.values()) < needed and _FRAMING.search(question):
        # The reranker looks for a direct answer, which no one passage gives to "trade-offs of X".
        leading = sorted(scores, key=lambda index: -scores[index])[:SECOND_LOOKS]
        scores |= {index: max(value, scores[index]) for index, value in score(topic, leading).items()}
    best = max(scores.values())
    worth_quoting = [index for index in scores if scores[index] >= min(bar, best) - SUPPORT_MARGIN]
    return Judgement(sorted(worth_quoting, key=lambda index: -scores[index]), best >= needed)


def _missing_names(
    question: str, topic: str, texts: Sequence[str], is_common: Callable[[str], bool]
) -> float:
    """The share of the question's names and rare words that no text has, even spelled a little otherwise.

    The reranker readily takes a passage about one protein or product for an answer about another.
    """
    capitalised = _CAPITAL_INSIDE_SENTENCE.findall(question) if not question.isupper() else []
    names = [word for word in _WORD.findall(topic) if word in capitalised or not is_common(word)]
    stems = set(terms(" ".join(names).lower()))
    if not stems:
        return 0
    present = set(terms(" ".join(texts)))
    missing = [
        stem
        for stem in stems - present
        if not (stem.isalpha() and get_close_matches(stem, present, n=1, cutoff=0.88))
    ]
    return len(missing) / len(stems)
