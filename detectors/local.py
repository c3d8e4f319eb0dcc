"""The local model: calibrated probabilities for every question that a detector asks about a message."""

import math
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..state.vocabulary import CONTEXT_VALUES
from .features import continuity, ngram_buckets
from .history import Utterance, shorten

if TYPE_CHECKING:
    from ..models.encoder import Encoder

WEIGHTS = Path(__file__).parent / "weights"

_NO_YES = ("no", "yes")
LABELS: dict[str, tuple[str, ...]] = {
    **CONTEXT_VALUES,
    **{f"sets_{field}": _NO_YES for field in CONTEXT_VALUES},
    "review": ("approve", "refine", "reject", "question", "other"),
    "correction": _NO_YES,
    "follow_up": _NO_YES,
    "inflection": ("none", "research_depth", "critique_assumptions", "synthesis_decision"),
    "confirmation": ("confirm", "decline", "clarify", "ignore"),
    "foreign": _NO_YES,
}

Odds = dict[str, float]
Array = NDArray[np.float32]

_loading = threading.Lock()


def likeliest(odds: Odds) -> tuple[str, float]:
    return max(odds.items(), key=lambda item: item[1])


class LocalModel:
    """Each task has two heads whose scores are blended: one on the fine-tuned encoder, and a linear one on
    the pretrained encoder and n-grams. They err on different messages."""

    def __init__(self, pretrained: "Encoder", tuned: "Encoder", heads: Mapping[str, Array]) -> None:
        self._pretrained = pretrained
        self._tuned = tuned
        self._heads = {name: array.astype(np.float32) for name, array in heads.items()}

    def odds(self, task: str, text: str, history: Sequence[Utterance] = ()) -> Odds:
        """The probability of each label. They even out as the text gets less like English."""
        extra = continuity(history, text, self._pretrained.embed) if history else np.zeros(0, np.float32)
        probabilities = self._probabilities(task, text, extra)
        doubt = self.unfitness(text)
        evened = (1 - doubt) * probabilities + doubt / len(probabilities)
        return dict(zip(LABELS[task], evened.tolist(), strict=True))

    def unfitness(self, text: str) -> float:
        letters = [character for character in shorten(text, 600) if character.isalpha()]
        other_script = sum(letter > "\u024f" for letter in letters) / max(len(letters), 1)
        foreign = float(self._probabilities("foreign", text, np.zeros(0, np.float32))[1])
        # A trace of doubt is noise, and 0.9 at most leaves the labels in their order.
        return float(np.clip(2 * max(foreign, other_script) - 0.4, 0, 0.9))

    def reads_whole(self, text: str) -> bool:
        return self._pretrained.reads_whole(text)

    def scores(self, task: str, text: str, extra: Array) -> Array:
        """The two heads' logits, one row each."""
        heads, buckets = self._heads, ngram_buckets(text)
        linear = (
            np.concatenate([self._pretrained.embed(text), extra]) @ heads[f"{task}.dense"]
            + heads[f"{task}.ngrams"][buckets].sum(axis=0) / math.sqrt(len(buckets))
            + heads[f"{task}.bias"]
        )
        hidden = np.concatenate([self._tuned.embed(text), extra])
        if f"{task}.hidden" in heads:
            hidden = np.maximum(hidden @ heads[f"{task}.hidden"] + heads[f"{task}.hidden_bias"], 0)
        return np.stack([linear, hidden @ heads[f"{task}.tuned"] + heads[f"{task}.tuned_bias"]])

    def _probabilities(self, task: str, text: str, extra: Array) -> NDArray[np.float64]:
        logits = (self._heads[f"{task}.blend"] @ self.scores(task, text, extra)).astype(np.float64)
        powers = np.exp(logits - logits.max())
        return powers / powers.sum()


def local_model() -> LocalModel:
    """Loaded once a process. Raises ModelError if the pretrained encoder can't be had."""
    with _loading:
        return _load()


@cache
def _load() -> LocalModel:
    from ..models.encoder import Encoder, sentence_encoder  # ONNX Runtime is slow to import.

    pretrained = sentence_encoder()
    tuned = Encoder(WEIGHTS / "tuned.onnx", pretrained.tokenizer)
    with np.load(WEIGHTS / "heads.npz", allow_pickle=False) as heads:
        return LocalModel(pretrained, tuned, heads)
