"""The local model: calibrated probabilities for every question that a detector asks about a message."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..state.vocabulary import CONTEXT_VALUES
from .heads import Array, Heads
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

_loading = threading.Lock()


def likeliest(odds: Odds) -> tuple[str, float]:
    return max(odds.items(), key=lambda item: item[1])


class LocalModel:
    def __init__(self, pretrained: "Encoder", tuned: "Encoder", heads: Mapping[str, Array]) -> None:
        self._pretrained = pretrained
        self._heads = Heads(heads, pretrained.embed, tuned.embed)

    def odds(self, task: str, text: str, history: Sequence[Utterance] = ()) -> Odds:
        """The probability of each label. They even out as the text gets less like English."""
        probabilities = self._heads.probabilities(task, text, history)
        doubt = self.unfitness(text)
        evened = (1 - doubt) * probabilities + doubt / len(probabilities)
        return dict(zip(LABELS[task], evened.tolist(), strict=True))

    def unfitness(self, text: str) -> float:
        letters = [character for character in shorten(text, 600) if character.isalpha()]
        other_script = sum(letter > "\u024f" for letter in letters) / max(len(letters), 1)
        foreign = float(self._heads.probabilities("foreign", text)[1])
        # A trace of doubt is noise, and 0.9 at most leaves the labels in their order.
        return float(np.clip(2 * max(foreign, other_script) - 0.4, 0, 0.9))

    def reads_whole(self, text: str) -> bool:
        return self._pretrained.reads_whole(text)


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
