"""Finds the passages that support a claim. The model's own citation numbers are never trusted."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from ...state.records import Citation
from .conflicts import conflicts
from .sentences import plain, sentences
from .wording import Word, Wording, is_content, wording

# Shares of a claim's content words: in its passages to count as supported, and in its closest
# sentences for a difference from them to count as a contradiction.
SUPPORTED_SHARE = 0.6
CLOSE_SHARE = 0.5
# So many unknown content words in a row are an added statement, not a paraphrase.
NOVEL_RUN = 3
_MOST_ORIGINS = 4
_CONDITION = re.compile(r"(?:^(?:If|Unless|When)|\b(?:only if|only when|unless))\b[^,]+")
_CONDITIONAL = re.compile(r"\b(?:if|unless|when(?:ever)?|once|after|provided|in case|only)\b", re.IGNORECASE)
_OPENER = re.compile(
    r"[A-Z][a-z]+(?:ly|ing|ed|tion|ment|ers|ance)|Use|Make|Keep|Once|Only|Every|All|After|Yes"
)


class Origin(NamedTuple):
    """A sentence of a passage."""

    passage: int
    text: str
    wording: Wording


class Verdict(NamedTuple):
    status: Literal["supported", "unsupported", "contradicted"]
    origins: tuple[Origin, ...] = ()
    """The sentences that the claim was taken from, rightly or not."""

    @property
    def passages(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(origin.passage for origin in self.origins))


class Evidence:
    def __init__(self, passages: Sequence[Citation], subject: str = "") -> None:
        """Names in `subject` may be used of any passage, provided that some passage has them."""
        self._origins = [
            Origin(index, sentence, wording(sentence))
            for index, passage in enumerate(passages)
            for sentence in sentences(plain(passage["quote"]))
        ]
        self._labels = [_keys(_label(passage)) for passage in passages]
        self._vocabulary = [_keys(f"{_label(passage)}. {passage['quote']}") for passage in passages]
        self.vocabulary = frozenset[str]().union(*self._vocabulary)
        self._subject = wording(subject).content & self.vocabulary

    def check(self, sentence: str) -> Verdict:
        claim = wording(plain(sentence))
        origins = self._origins_of(claim)
        if not origins:
            return Verdict("unsupported")
        cited = [origin.passage for origin in origins]
        closest = [origin.wording for origin in origins]
        near = frozenset[str]().union(*(each.content for each in closest))
        close = tuple(origins) if _share(claim, near) >= CLOSE_SHARE else ()
        if close and conflicts(claim, closest):
            return Verdict("contradicted", close)
        known = self._subject.union(*(self._vocabulary[index] for index in cited))
        supported = (
            _share(claim, known) >= SUPPORTED_SHARE
            and _share(claim, near | self._subject) >= CLOSE_SHARE
            and all(word.key in known for word in claim.words if word.kind in ("number", "name"))
            and not _borrowed(claim, closest[0], near | self._subject | self._labels[cited[0]])
            and not _drops_condition(sentence, claim, origins[0])
            and _longest_novelty(claim, known) < NOVEL_RUN
            and not self._new_subject(claim, closest[0])
        )
        return Verdict("supported", tuple(origins)) if supported else Verdict("unsupported", close)

    def _origins_of(self, claim: Wording) -> list[Origin]:
        """The fewest sentences that cover the claim's words, the closest first."""
        chosen: list[Origin] = []
        missing = set(claim.content)
        pairs = set(pairwise(claim.keys))

        def fit(origin: Origin) -> tuple[float, ...]:
            keys = origin.wording.keys
            in_order = len(pairs & set(pairwise(keys)))
            beside = any(other.passage == origin.passage for other in chosen)
            return len(missing & origin.wording.content) + (beside / 2 if chosen else in_order / 4), -len(
                keys
            )

        while self._origins and len(chosen) < _MOST_ORIGINS:
            best = max(self._origins, key=fit)
            if len(missing & best.wording.content) < 2:
                break
            chosen.append(best)
            missing -= best.wording.content
        return chosen

    def _new_subject(self, claim: Wording, closest: Wording) -> bool:
        """A sentence's first word has a capital anyway, so a name there shows only by being unknown."""
        first, theirs = claim.words[0], closest.words[0]
        if first.kind != "word" or first.key in self.vocabulary or _OPENER.fullmatch(first.text):
            return False
        names = [
            word for word in closest.words if word.kind == "name" or (word is theirs and is_content(word))
        ]
        return first.text[:1].isupper() and any(word.key not in claim.content for word in names)


def _label(passage: Citation) -> str:
    """A passage often says "it" for what its heading or its file's name spells out."""
    heading = re.sub(r"\b(?:line|page) \d+.*", "", passage["location"])
    name = re.sub(r"[\W_]+", " ", passage["source"].rpartition("/")[2])
    return " ".join([heading, *(word for word in name.split() if not word.isdigit())])


def _keys(text: str) -> frozenset[str]:
    """A name is keyed by its letters and a common word by its stem; either may be written as the other."""
    text = plain(text)
    return frozenset(key for variant in (text, text.lower(), text.upper()) for key in wording(variant).keys)


def _borrowed(claim: Wording, closest: Wording, near: frozenset[str]) -> bool:
    """A number or name from elsewhere in the passage has taken the place of the closest sentence's own."""
    left_out = {word.kind for word in closest.words if word.key not in claim.content}
    foreign = {word.kind for word in claim.words if word.key not in near and word.key not in closest.keys}
    return bool(left_out & foreign & {"number", "name"})


def _drops_condition(sentence: str, claim: Wording, closest: Origin) -> bool:
    """What the source says of one case, the claim says of all."""
    if _CONDITIONAL.search(sentence) or not (match := _CONDITION.search(closest.text)):
        return False
    own = wording(match[0]).content - wording(closest.text.replace(match[0], " ")).content
    return len(own & claim.content) < len(own) / 2


def _share(claim: Wording, known: frozenset[str]) -> float:
    return len(claim.content & known) / len(claim.content)


def _longest_novelty(claim: Wording, known: frozenset[str]) -> int:
    def is_new(word: Word) -> bool:
        return word.key not in known

    runs = groupby(filter(is_content, claim.words), is_new)
    return max((len(list(run)) for new, run in runs if new), default=0)
