"""Fits how much each task trusts its heads, on rows that none of them was trained on."""

from collections.abc import Sequence

import numpy as np
from corpus import Row
from refit import class_balance
from scipy.optimize import minimize
from scipy.special import log_softmax

from segue.detectors.heads import Array, Heads
from segue.detectors.local import LABELS

# Their public labels are derived by rule and often doubtful, which would make every answer look unsure.
NOISY_TASKS = ("domain", "intent")


def fit_blends(heads: Heads, rows: Sequence[Row]) -> dict[str, Array]:
    """A weight for each head. They minimise log loss, so they set the temperature as well as the mix."""
    blends = {}
    for task, labels in LABELS.items():
        chosen = [row for row in rows if task in row.labels or task == "foreign"]
        logits = np.array([heads.scores(task, row.text, row.history) for row in chosen], dtype=np.float64)
        truth = np.array([labels.index((row.implied | row.labels)[task]) for row in chosen])
        written = np.array([row.origin in ("written", "late") for row in chosen])
        # The product's own register counts for as much as all the public rows, however few it has.
        weights = np.where(written, 1 / max(written.sum(), 1), 1 / max((~written).sum(), 1))
        if task == "domain":
            weights *= class_balance(task, chosen)
        blend = _fit(logits, truth, weights)
        if task in NOISY_TASKS:
            blend *= _fit((blend @ logits[written])[:, None], truth[written], weights[written])
        blends[f"{task}.blend"] = blend
        for name, part in (("written", written), ("public", ~written)):
            if part.any():
                mixes = (*np.eye(len(blend)), blend)
                *alone, mixed = (
                    f"{((mix @ logits[part]).argmax(1) == truth[part]).mean():.3f}" for mix in mixes
                )
                print(f"{task}, {part.sum()} {name}: heads {', '.join(alone)}, blend {mixed}")
    return blends


def _fit(logits: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Array:
    even = np.full(logits.shape[1], 1 / logits.shape[1])

    def loss(blend: np.ndarray) -> float:
        surprise = -log_softmax(blend @ logits, axis=1)[np.arange(len(truth)), truth]
        # The pull towards an even mix matters only for a task with few rows, or with no errors on them.
        return np.average(surprise, weights=weights) + 2 * ((blend - even) ** 2).sum() / len(truth)

    return minimize(loss, even, bounds=[(0, 3)] * len(even)).x.astype(np.float32)
