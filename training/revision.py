"""Trains the revision head on training/revision.toml, and scores it on the examples held back there."""

import asyncio
import tomllib
from pathlib import Path

import numpy as np

from segue.detectors.revision import HEAD, LABELS, asks_for_revision, asks_for_shorter, word_features
from segue.models.encoder import sentence_encoder

EXAMPLES = Path(__file__).with_suffix(".toml")
MEANING_SCALE = 4
DECAY = 3e-4

Rows = list[tuple[str, str]]


def rows(split: str) -> Rows:
    groups = tomllib.loads(EXAMPLES.read_text(encoding="utf-8"))[split]
    texts = {label: groups[label].replace("\n", "|").split("|") for label in LABELS}
    return [(text.strip(), label) for label in LABELS for text in texts[label] if text.strip()]


def train(examples: Rows) -> None:
    # People leave out question marks, and add them to requests.
    examples = examples + [
        (text[:-1] if text.endswith("?") else f"{text}?", label) for text, label in examples
    ]
    features = [word_features(text) for text, _ in examples]
    vocabulary = sorted(set().union(*features))
    words = np.array([[word in present for word in vocabulary] for present in features], np.float32)
    meaning = MEANING_SCALE * np.array([sentence_encoder().embed(text) for text, _ in examples])
    inputs = np.block([[words, meaning], [words[::3], 0 * meaning[::3]]])
    answers = np.eye(len(LABELS), dtype=np.float32)[[LABELS.index(label) for _, label in examples]]
    answers = np.concatenate([answers, answers[::3]])
    weights = np.zeros((inputs.shape[1], len(LABELS)), np.float32)
    for _ in range(1500):
        powers = np.exp(inputs @ weights)
        errors = powers / powers.sum(axis=1, keepdims=True) - answers
        weights -= inputs.T @ errors / len(inputs) + DECAY * weights
    np.savez_compressed(
        HEAD,
        vocabulary=np.array(vocabulary),
        words=weights[: len(vocabulary)].astype(np.float16),
        meaning=(MEANING_SCALE * weights[len(vocabulary) :]).astype(np.float16),
    )


async def score(examples: Rows) -> None:
    revisions = [(text, label) for text, label in examples if label != "discuss"]
    first = [await asks_for_revision(text) == (label != "discuss") for text, label in examples]
    second = [await asks_for_shorter(text) == (label == "shorten") for text, label in revisions]
    shortens = np.mean([label == "shorten" for _, label in revisions])
    print("| Held back | Rows | Accuracy | Commonest label |\n|---|---|---|---|")
    for name, right, share in (
        ("revise or discuss", first, len(revisions) / len(examples)),
        ("shorten or other rewrite", second, shortens),
    ):
        print(f"| {name} | {len(right)} | {np.mean(right):.2f} | {max(share, 1 - share):.2f} |")


if __name__ == "__main__":
    train(rows("train"))
    asyncio.run(score(rows("held_back")))
