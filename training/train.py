"""Rebuilds detectors/weights: python training/train.py --data FOLDER"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from calibrate import fit_blends
from corpus import Row, load_corpus
from finetune import finetune
from linear import fit_linear
from vectors import Vectors

from segue.detectors.features import continuity
from segue.detectors.local import WEIGHTS, Array, LocalModel
from segue.models.encoder import Encoder, sentence_encoder


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the detectors' local model.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument(
        "--scratch", type=Path, default=Path("build/training"), help="for files between steps"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    for folder in ("follow_up", "confirmation", "project_intent", "project_domain"):
        if not (arguments.data / folder / "train.jsonl").is_file():
            parser.error(f"{arguments.data} has no {folder}/train.jsonl")
    torch.set_num_threads(arguments.threads)
    train(load_corpus(arguments.data, arguments.seed), arguments.out, arguments.scratch, arguments.seed)


def train(corpus: Sequence[Row], out: Path, scratch: Path, seed: int) -> None:
    pretrained, vectors = sentence_encoder(), Vectors(scratch / "vectors.npz")
    rows = [row for row in corpus if not row.calibrates]
    set_aside = [row for row in corpus if row.calibrates]
    print(f"{len(rows)} rows to train on, {len(set_aside)} to calibrate on", flush=True)

    extras, extras_aside = _extras(rows, vectors), _extras(set_aside, vectors)
    heads = fit_linear(rows, extras, vectors.embed)
    vectors.save()
    network, tuned_heads = finetune(rows, extras, heads, pretrained.token_ids, seed)
    heads |= tuned_heads.arrays()

    out.mkdir(parents=True, exist_ok=True)
    network.export(out / "tuned.onnx", scratch)
    # Calibration sees the int8 encoder, as users will.
    model = LocalModel(pretrained, Encoder(out / "tuned.onnx", pretrained.tokenizer), heads)
    heads |= fit_blends(model, set_aside, extras_aside)
    halved = {name: array.astype(np.float16) for name, array in heads.items()}
    np.savez_compressed(out / "heads.npz", allow_pickle=False, **halved)


def _extras(rows: Sequence[Row], vectors: Vectors) -> list[Array]:
    nothing = np.zeros(0, np.float32)
    return [continuity(row.history, row.text, vectors.embed) if row.history else nothing for row in rows]


if __name__ == "__main__":
    main()
