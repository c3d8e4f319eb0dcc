"""Whether a follow-up asks to rewrite an artifact: a linear head on the encoder and on words."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..utils.dual import blocking
from ..utils.errors import ModelError

HEAD = Path(__file__).parent / "weights" / "revision.npz"
LABELS = ("discuss", "shorten", "rewrite")


async def asks_for_revision(text: str) -> bool:
    return (await blocking(_odds, text))["discuss"] < 0.5


async def asks_for_shorter(text: str) -> bool:
    """For a message that is known to ask for a revision."""
    odds = await blocking(_odds, text)
    return odds["shorten"] > odds["rewrite"]


def word_features(text: str) -> set[str]:
    """The encoder knows what a message is about. These show its mood: a request or a question."""
    words = ["^", *re.findall(r"\w+|\?", re.sub(r"\d+", "0", text[:400].lower())), "$"]
    return {*words, *(f"{one} {other}" for one, other in pairwise(words))}


@cache
def _head() -> dict[str, NDArray[np.generic]]:
    with np.load(HEAD, allow_pickle=False) as arrays:
        return dict(arrays)


def _odds(text: str) -> dict[str, float]:
    from ..models.encoder import sentence_encoder  # ONNX Runtime is slow to import.

    head = _head()
    present = np.isin(head["vocabulary"], list(word_features(text)))
    try:
        meaning = sentence_encoder().embed(text) @ head["meaning"].astype(np.float32)
    except ModelError:
        meaning = 0  # The head is also trained to do without the encoder.
    powers = np.exp(head["words"][present].astype(np.float32).sum(axis=0) + meaning)
    return dict(zip(LABELS, (powers / powers.sum()).tolist(), strict=True))
