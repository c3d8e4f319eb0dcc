"""Heads fitted after fine-tuning, with both encoders fixed. They are cheap to revise."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from corpus import Row
from linear import IMPLIED_WEIGHT, PUBLIC_WEIGHT, bag_matrix
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from torch import nn
from torch.nn import functional

from segue.detectors.features import BUCKETS, Embed, continuity, ngram_buckets, shape_buckets
from segue.detectors.heads import Array
from segue.detectors.local import LABELS

# Ridge scores lie near 0 and 1. This brings them to the size of the other heads' logits.
RIDGE_GAIN = 8
ORIGIN_WEIGHTS = {"written": 1, "late": 3, "composed": 0.3}
NGRAM_SCALE = 0.5
HIDDEN = 128
EPOCHS = 8
BATCH = 128


def refit_heads(rows: Sequence[Row], pretrained: Embed, tuned: Embed, seed: int) -> dict[str, Array]:
    domains, corrections, replies, queries = (
        [row for row in rows if task in row.labels]
        for task in ("domain", "correction", "confirmation", "follow_up")
    )
    reply_weights = np.array([ORIGIN_WEIGHTS.get(row.origin, PUBLIC_WEIGHT) for row in replies])
    # Ordinary messages keep the correction head from firing on talk that merely names a domain.
    ordinary = [row for row in rows if row.origin == "written" and "correction" in row.implied]
    correction_weights = np.repeat([1, IMPLIED_WEIGHT], [len(corrections), len(ordinary)])
    domain_weights = class_balance("domain", domains) * [ORIGIN_WEIGHTS.get(row.origin, 1) for row in domains]
    reader = LogisticRegression(C=10, max_iter=300).fit(
        np.array([tuned(row.text) for row in replies]), _truth("confirmation", replies), reply_weights
    )
    return {
        **_ridge("domain", domains, domain_weights, pretrained),
        **_ridge("correction", corrections + ordinary, correction_weights, pretrained),
        **_ridge("confirmation", replies, reply_weights, pretrained),
        "confirmation.tuned": reader.coef_.T,
        "confirmation.tuned_bias": reader.intercept_,
        **_follow_up(queries, pretrained, seed),
    }


def class_balance(task: str, rows: Sequence[Row]) -> np.ndarray:
    """Weights that make each origin's classes count alike. The public domains are far from even."""
    sizes = Counter(row.origin for row in rows)
    counts = Counter((row.origin, row.labels[task]) for row in rows)
    classes = Counter(origin for origin, _ in counts)
    return np.array(
        [sizes[row.origin] / classes[row.origin] / counts[row.origin, row.labels[task]] for row in rows]
    )


def _truth(task: str, rows: Sequence[Row]) -> np.ndarray:
    return np.array([LABELS[task].index((row.implied | row.labels)[task]) for row in rows])


def _ridge(task: str, rows: Sequence[Row], weights: np.ndarray, embed: Embed) -> dict[str, Array]:
    vectors = sparse.csr_matrix(np.array([embed(row.text) for row in rows]))
    inputs = sparse.hstack([vectors, bag_matrix([ngram_buckets(row.text) for row in rows])], format="csr")
    targets = RIDGE_GAIN * np.eye(len(LABELS[task]))[_truth(task, rows)]
    model = Ridge(solver="sparse_cg", tol=1e-3).fit(inputs, targets, weights)
    dense, ngrams = np.split(model.coef_.T, [-BUCKETS])
    return {f"{task}.dense": dense, f"{task}.ngrams": ngrams, f"{task}.bias": model.intercept_}


def _follow_up(rows: Sequence[Row], embed: Embed, seed: int) -> dict[str, Array]:
    asked = np.array([embed(row.text) for row in rows])
    extras = np.array([continuity(row.history, row.text, embed) for row in rows])
    width = asked.shape[1]
    measures = extras[:, : -3 * width]
    truth = _truth("follow_up", rows)
    weights = np.array([2.0 if row.origin == "written" else 1.0 for row in rows])

    blocks = [
        sparse.csr_matrix(measures),
        NGRAM_SCALE * bag_matrix([ngram_buckets(row.text) for row in rows]),
        bag_matrix([shape_buckets(row.history, row.text) for row in rows]),
    ]
    model = LogisticRegression(C=6, solver="liblinear", random_state=seed)
    model.fit(sparse.hstack(blocks, format="csr"), truth, weights)
    dense, ngrams, shapes = np.split(model.coef_.T * [0, 1], [-2 * BUCKETS, -BUCKETS])

    # Each block of inputs is brought to a like size, or the measures would drown the vectors.
    inputs = np.hstack([asked, extras])
    centre = np.concatenate([np.zeros(width), measures.mean(axis=0), np.zeros(3 * width)])
    scale = np.concatenate(
        [np.full(width, 8), 1 / (measures.std(axis=0) + 1e-3), np.repeat([4, 4, 2], width)]
    )
    hidden, hidden_bias, output, output_bias = _network((inputs - centre) * scale, truth, weights, seed)
    hidden = scale[:, None] * hidden
    return {
        "follow_up.dense": dense,
        "follow_up.ngrams": NGRAM_SCALE * ngrams,
        "follow_up.shapes": shapes,
        "follow_up.bias": model.intercept_ * [0, 1],
        "follow_up.plain_hidden": hidden,
        "follow_up.plain_hidden_bias": hidden_bias - centre @ hidden,
        "follow_up.plain": output * [0, 1],
        "follow_up.plain_bias": output_bias * [0, 1],
    }


def _network(inputs: np.ndarray, truth: np.ndarray, weights: np.ndarray, seed: int) -> list[np.ndarray]:
    """The weights and bias of a hidden layer, then those of a single logit."""
    torch.manual_seed(seed)
    rows, targets, worth = (torch.tensor(each).float() for each in (inputs, 0.02 + 0.96 * truth, weights))
    network = nn.Sequential(
        nn.Dropout(0.2), nn.Linear(rows.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1)
    )
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(rows)).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / len(batches))
    for batch in batches:
        optimiser.zero_grad()
        logits = network(rows[batch])[:, 0]
        functional.binary_cross_entropy_with_logits(logits, targets[batch], worth[batch]).backward()
        optimiser.step()
        schedule.step()
    return [parameter.detach().numpy().T for parameter in network.parameters()]
