"""Fits the linear heads, on the pretrained encoder's vectors and hashed n-grams.

Fine-tuning starts from them, and refit.py replaces some afterwards.
"""

import math
from collections.abc import Sequence

import numpy as np
from corpus import Row
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from segue.detectors.features import BUCKETS, Embed, ngram_buckets
from segue.detectors.heads import Array
from segue.detectors.local import LABELS

INVERSE_PENALTY = 8.0
PUBLIC_WEIGHT = 0.4
IMPLIED_WEIGHT = 0.15


def fit_linear(rows: Sequence[Row], extras: Sequence[Array], embed: Embed) -> dict[str, Array]:
    vectors = np.array([embed(row.text) for row in rows])
    ngrams = bag_matrix([ngram_buckets(row.text) for row in rows])
    heads = {}
    for task, labels in LABELS.items():
        chosen = [at for at, row in enumerate(rows) if task in row.labels or task in row.implied]
        dense = vectors[chosen]
        if task == "follow_up":
            dense = np.hstack([dense, [extras[at] for at in chosen]])
        model = LogisticRegression(C=INVERSE_PENALTY, max_iter=300).fit(
            sparse.hstack([sparse.csr_matrix(dense), ngrams[chosen]], format="csr"),
            [labels.index((rows[at].implied | rows[at].labels)[task]) for at in chosen],
            sample_weight=[_weight(rows[at], task) for at in chosen],
        )
        weights, bias = model.coef_.T, model.intercept_
        if len(labels) == 2:  # scikit-learn gives two classes a single column.
            weights, bias = np.hstack([0 * weights, weights]), np.hstack([0 * bias, bias])
        heads[f"{task}.dense"], heads[f"{task}.ngrams"] = np.split(weights, [dense.shape[1]])
        heads[f"{task}.bias"] = bias
    return heads


def _weight(row: Row, task: str) -> float:
    return (1 if row.origin == "written" else PUBLIC_WEIGHT) * (1 if task in row.labels else IMPLIED_WEIGHT)


def bag_matrix(buckets: Sequence[list[int]]) -> sparse.csr_matrix:
    values = np.concatenate([np.full(len(each), 1 / math.sqrt(len(each)), np.float32) for each in buckets])
    starts = np.cumsum([0, *map(len, buckets)])
    return sparse.csr_matrix((values, np.concatenate(buckets), starts), shape=(len(buckets), BUCKETS))
