"""Fits how much each task trusts its two heads, on rows that neither was trained on."""

from collections.abc import Sequence

import numpy as np
from corpus import Row
from scipy.optimize import minimize
from scipy.special import log_softmax

from segue.detectors.local import LABELS, Array, LocalModel


def fit_blends(model: LocalModel, rows: Sequence[Row], extras: Sequence[Array]) -> dict[str, Array]:
    """Two weights a task. They minimise log loss, so they set the temperature as well as the mix."""
    tasks_by_row = [row.implied | row.labels for row in rows]
    scores = [
        {task: model.scores(task, row.text, extra if task == "follow_up" else extra[:0]) for task in tasks}
        for row, extra, tasks in zip(rows, extras, tasks_by_row, strict=True)
    ]
    blends = {}
    for task, labels in LABELS.items():
        chosen = [
            at
            for at, row in enumerate(rows)
            if task in (tasks_by_row[at] if task == "foreign" else row.labels)
        ]
        logits = np.array([scores[at][task] for at in chosen], dtype=np.float64)
        truth = np.array([labels.index(tasks_by_row[at][task]) for at in chosen])
        written = np.array([rows[at].origin == "written" for at in chosen])
        # The product's own register counts for as much as all the public rows, however few it has.
        weights = np.where(written, 1 / max(written.sum(), 1), 1 / max((~written).sum(), 1))
        blends[f"{task}.blend"] = blend = _fit(logits, truth, weights / weights.sum())
        for name, part in (("written", written), ("public", ~written)):
            if part.any():
                mixes = ([1, 0], [0, 1], blend)
                linear, tuned, both = (
                    ((mix @ logits[part]).argmax(1) == truth[part]).mean() for mix in mixes
                )
                print(f"{task}, {part.sum()} {name}: linear {linear:.3f}, tuned {tuned:.3f}, both {both:.3f}")
    return blends


def _fit(logits: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Array:
    def loss(blend: np.ndarray) -> float:
        surprise = -log_softmax(blend @ logits, axis=1)[np.arange(len(truth)), truth]
        # The pull towards an even mix matters only for a task with few rows, or with no errors on them.
        return weights @ surprise + 2 * ((blend - 0.5) ** 2).sum() / len(truth)

    return minimize(loss, [0.5, 0.5], bounds=[(0, 3)] * 2).x.astype(np.float32)
