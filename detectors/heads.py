"""The heads' arithmetic. Training calibrates on the same function that run time calls."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from .features import Embed, continuity, ngram_buckets, shape_buckets
from .history import Utterance

Array = NDArray[np.float32]


class Heads:
    """Each task has a head on the fine-tuned encoder, and a linear one on the pretrained encoder and n-grams.
    Follow-up has a third, a small network on the pretrained encoder. They err on different messages."""

    def __init__(self, arrays: Mapping[str, Array], pretrained: Embed, tuned: Embed) -> None:
        self._arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._pretrained = pretrained
        self._tuned = tuned

    def probabilities(self, task: str, text: str, history: Sequence[Utterance] = ()) -> NDArray[np.float64]:
        logits = (self._arrays[f"{task}.blend"] @ self.scores(task, text, history)).astype(np.float64)
        powers = np.exp(logits - logits.max())
        return powers / powers.sum()

    def scores(self, task: str, text: str, history: Sequence[Utterance] = ()) -> Array:
        """The logits of the task's heads, one row each. Only follow-up reads the history."""
        plain, tuned = self._pretrained(text), self._tuned(text)
        if task != "follow_up":
            return np.stack([self._linear(task, text, plain), self._layer(f"{task}.tuned", tuned)])
        extra = continuity(history, text, self._pretrained)
        plain, tuned = np.concatenate([plain, extra]), np.concatenate([tuned, extra])
        shapes = self._bag("follow_up.shapes", shape_buckets(history, text))
        return np.stack(
            [
                self._linear(task, text, extra[: len(self._arrays["follow_up.dense"])]) + shapes,
                self._layer("follow_up.tuned", self._layer("follow_up.hidden", tuned).clip(min=0)),
                self._layer("follow_up.plain", self._layer("follow_up.plain_hidden", plain).clip(min=0)),
            ]
        )

    def _linear(self, task: str, text: str, inputs: Array) -> Array:
        ngrams = self._bag(f"{task}.ngrams", ngram_buckets(text))
        return inputs @ self._arrays[f"{task}.dense"] + ngrams + self._arrays[f"{task}.bias"]

    def _layer(self, name: str, inputs: Array) -> Array:
        return inputs @ self._arrays[name] + self._arrays[f"{name}_bias"]

    def _bag(self, name: str, buckets: list[int]) -> Array:
        return self._arrays[name][buckets].sum(axis=0) / math.sqrt(len(buckets))
