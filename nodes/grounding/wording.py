"""The parts of a sentence that a paraphrase must keep: numbers, names, negations and directions."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from ...sources.lexical import terms

Kind = Literal["number", "name", "unit", "not", "word", "filler", "pause"]

_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*|[^\W\d_]\w*(?:'\w+)?|[,;:()%—]")
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: str(value) for value, word in enumerate(_COUNTING.split())},
    **{word: str(20 + 10 * index) for index, word in enumerate(_TENS.split())},
    **{word: word for word in ("hundred", "thousand", "million", "billion")},
}
_UNIT = re.compile(r"(?:(?:milli|micro)?second|minute|hour|day|week|month|year|bit|(?:\w{4})?byte)s?|percent")
_NEGATOR = re.compile(r"not|no|never|cannot|without|none|neither|nor|nothing|unable|lacks?|\w+n't")
_NEGATIVE_PREFIX = re.compile(r"(?:un(?!der|i[^nm]|less|til)|non)([a-z]{4,})")
_CLAUSE_START = frozenset(("but", "because", "although", "while", "whereas", "unless", "until", "however"))
# Words that attribute or connect, and claim nothing themselves.
_FILLER = re.compile(
    r"according|additionally|furthermore|moreover|therefore|thus|instead|rather|specifically|finally|"
    r"documentation|docs|passages?|states|says?|notes?|means?|both|each|either|via|itself|then|just|longer"
)
_OPPOSITES = """
    increase/decrease increase/reduce raise/lower higher/lower high/low more/less more/fewer most/least
    larger/smaller large/small maximum/minimum before/after above/below enable/disable allow/deny
    allow/prevent include/exclude public/private faster/slower longer/shorter first/last start/stop
    attach/detach encrypt/decrypt required/optional same/different automatically/manually inbound/outbound
    positive/negative success/failure add/remove create/delete always/sometimes better/worse true/false
    synchronous/asynchronous symmetric/asymmetric internal/external valid/invalid direct/indirect
"""
OPPOSITES = {
    (terms(one)[0], terms(other)[0])
    for pair in _OPPOSITES.split()
    for one, other in (pair.split("/"), pair.split("/")[::-1])
}


class Word(NamedTuple):
    key: str
    kind: Kind
    text: str


@dataclass(frozen=True)
class Wording:
    words: tuple[Word, ...]
    """In order, without punctuation."""
    content: frozenset[str]
    negated: tuple[tuple[str, ...], ...]
    """For each negation, the content words from it to the end of its clause."""
    affirmed: frozenset[str]

    @property
    def keys(self) -> list[str]:
        return [word.key for word in self.words]


def is_content(word: Word) -> bool:
    return word.kind in ("number", "name", "unit", "word")


@lru_cache(maxsize=2048)
def wording(sentence: str) -> Wording:
    text = unicodedata.normalize("NFKC", sentence).replace("’", "'")
    text = re.sub(r"(?i)\bnot (?:only|just|before|until)\b|\bor not\b|^(?:yes|no),", " ", text)
    words: list[Word] = []
    for token in _TOKEN.findall(text):
        opens = not words or words[-1].text == ":"
        if prefixed := _NEGATIVE_PREFIX.fullmatch(token.lower()):
            words += [Word("not", "not", ""), *_read(prefixed[1], opens), Word("", "pause", "")]
        else:
            words += _read(token, opens)
    scopes: list[list[str]] = []
    affirmed: list[str] = []
    current = affirmed
    for word in words:
        if word.kind == "not":
            scopes.append(current := [])
        elif word.kind == "pause" or word.text.lower() in _CLAUSE_START:
            current = affirmed
        elif is_content(word):
            current.append(word.key)
    return Wording(
        tuple(word for word in words if word.kind != "pause"),
        frozenset(word.key for word in words if is_content(word)),
        tuple(tuple(scope) for scope in scopes if scope),
        frozenset(affirmed),
    )


def _read(token: str, opens: bool) -> list[Word]:
    lower = "percent" if token == "%" else token.lower().removesuffix("'s")
    if lower[0].isdigit():
        return [Word(re.sub(r"^(\d+)\.0+$", r"\1", lower.replace(",", "")), "number", token)]
    if not lower[0].isalpha():
        return [Word("", "pause", token)]
    if _NEGATOR.fullmatch(lower) or lower == "non":
        return [Word("not", "not", token)]
    if lower in _NUMBERS:
        # "One" is more often a pronoun than a count.
        return [Word(_NUMBERS[lower], "filler" if lower == "one" else "number", token)]
    stems = terms(lower.partition("'")[0])
    if not stems or _FILLER.fullmatch(lower):
        return [Word(lower, "filler", token)]
    if _UNIT.fullmatch(lower):
        return [Word(stems[0], "unit", token)]
    if re.search(r"[A-Z\d_]", token[1:]) and token.isascii():
        return [Word(token.removesuffix("'s").removesuffix("s").lower().removesuffix("s"), "name", token)]
    return [Word(stem, "name" if token[0].isupper() and not opens else "word", token) for stem in stems]
