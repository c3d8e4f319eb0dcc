"""The numbers that the heads read beside the encoders' vectors. Training uses the same functions."""

import math
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .history import Utterance, last_said, shorten
from .words import FUNCTION_WORDS, content_words, sentences, words

BUCKETS = 2**15
_LONGEST_REPORT = 20_000

Embed = Callable[[str], NDArray[np.float32]]


def ngram_buckets(text: str) -> list[int]:
    """Hashed words, word pairs and runs of letters. The runs survive typos that derail the tokenizer."""
    tokens = ["<", *re.findall(r"\w+|[^\w\s]", shorten(text, 600).lower().replace("’", "'")), ">"]
    grams = {*tokens, *(f"{first} {second}" for first, second in pairwise(tokens))}
    for padded in (f"_{token}_" for token in tokens):
        grams.update(f"#{padded[at : at + size]}" for size in (3, 4) for at in range(len(padded) - size + 1))
    return _hashed(grams)


def shape_buckets(history: Sequence[Utterance], query: str) -> list[int]:
    """Hashed phrases of the last exchange, and of the query with each subject word reduced to whether it
    was said before. "What about NEW" and "what about OLD" then mean the same whatever the subject."""
    ending = words(last_said(history, "assistant")[-200:])[-12:]
    request = words(last_said(history, "user")[:200])[:12]
    seen = _stems(" ".join(each.text[:3000] for each in history[-6:]))

    def shape(word: str) -> str:
        if word in FUNCTION_WORDS:
            return word
        return "OLD" if _stem(word) in seen else "NUMBER" if word[0].isdigit() else "NEW"

    asked = words(query[:2000])[:40]
    shapes = ["<", *map(shape, asked), ">"]
    return _hashed(
        [
            *(f"answer {word}" for word in ending),
            *(f"answer {first} {second}" for first, second in pairwise(ending)),
            *(f"request {word}" for word in request),
            *(f"query {word} {shape(word)}" for word in asked),
            *(" ".join(shapes[at : at + size]) for size in (2, 3) for at in range(len(shapes) - size + 1)),
        ]
    )


def continuity(history: Sequence[Utterance], query: str, embed: Embed) -> NDArray[np.float32]:
    """How closely the query relates to each part of the last exchanges, then what those were about."""
    answer = shorten(last_said(history, "assistant") or history[-1].text, _LONGEST_REPORT)
    request = shorten(last_said(history, "user") or history[-1].text, _LONGEST_REPORT)
    earlier = [shorten(each.text, 300) for each in history[-4:-2]] or [request, answer]
    query = shorten(query, 2000)
    stems = _stems(query)
    parts = sentences(answer) or [answer]
    # The encoder sees little of a long report, so the sentence that shares most words stands in for it.
    nearest = max(parts, key=lambda part: len(stems & _stems(part)))

    asked, answered, requested, ending = embed(query), embed(answer), embed(request), embed(parts[-1])
    before = np.array([embed(text) for text in earlier])
    whole = answered + requested + before.sum(axis=0) / 2
    cosines = [
        asked @ answered,
        asked @ requested,
        asked @ ending,
        asked @ embed(nearest),
        (before @ asked).max(),
        (before @ asked).mean(),
        asked @ whole / np.linalg.norm(whole),
    ]
    seen = [_stems(text) for text in (answer, request, " ".join(earlier))]
    seen.append(seen[0] | seen[1] | seen[2])
    measures = [
        *(4 * cosine for cosine in [*cosines, max(cosines)]),
        2 * answered @ requested,
        2 * (before @ requested).max(),
        *(2 * len(stems & each) / (len(stems) + 1) for each in seen),
        *(math.log1p(len(stems & each)) for each in seen),
        math.log1p(len(stems - seen[-1])),
        math.log1p(min(len(words(query)), 60)) / 2,
        math.log1p(min(len(words(answer)), 100)) / 2,
        "?" in parts[-1],
        "?" in query,
        not stems,
    ]
    exchange = answered + requested
    # Termwise products let a head learn which directions of likeness matter.
    return np.concatenate([measures, ending, exchange / 2, 10 * asked * exchange], dtype=np.float32)


def _stems(text: str) -> set[str]:
    return set(map(_stem, content_words(text)))


def _stem(word: str) -> str:
    return word.removesuffix("s")[:5]


def _hashed(grams: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})
