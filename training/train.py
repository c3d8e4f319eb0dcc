"""Rebuilds detectors/weights: python training/train.py --data FOLDER"""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from calibrate import fit_blends
from corpus import Row, load_corpus
from finetune import finetune
from linear import fit_linear
from refit import refit_heads
from vectors import Vectors

from segue.detectors.features import continuity
from segue.detectors.heads import Array, Heads
from segue.detectors.local import WEIGHTS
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
    parser.add_argument("--heads-only", action="store_true", help="keep the fine-tuned encoder in --out")
    arguments = parser.parse_args()
    for folder in ("follow_up", "confirmation", "project_intent", "project_domain"):
        if not (arguments.data / folder / "train.jsonl").is_file():
            parser.error(f"{arguments.data} has no {folder}/train.jsonl")
    out, scratch, seed = arguments.out, arguments.scratch, arguments.seed
    if arguments.heads_only and not all((out / name).is_file() for name in ("tuned.onnx", "heads.npz")):
        parser.error(f"{out} has no weights to keep. Leave out --heads-only")
    torch.set_num_threads(arguments.threads)
    corpus = load_corpus(arguments.data, seed)
    vectors = Vectors(sentence_encoder(), scratch / "vectors.npz")
    if not arguments.heads_only:
        rows = [row for row in corpus if not row.calibrates and row.origin != "late"]
        train_encoder(rows, vectors, out, scratch, seed)
    train_heads(corpus, vectors, out, scratch, seed)


def train_encoder(rows: Sequence[Row], vectors: Vectors, out: Path, scratch: Path, seed: int) -> None:
    print(f"{len(rows)} rows to fine-tune on", flush=True)
    extras = _extras(rows, vectors)
    heads = fit_linear(rows, extras, vectors.embed)
    vectors.save()
    network, tuned_heads = finetune(rows, extras, heads, sentence_encoder().token_ids, seed)
    out.mkdir(parents=True, exist_ok=True)
    network.export(out / "tuned.onnx", scratch)
    _save(heads | tuned_heads.arrays(), out)


def train_heads(corpus: Sequence[Row], vectors: Vectors, out: Path, scratch: Path, seed: int) -> None:
    """Reads the int8 encoder and the halved weights from their files, as users will."""
    network = out / "tuned.onnx"
    encoder = Encoder(network, sentence_encoder().tokenizer)
    tuned = Vectors(encoder, scratch / f"tuned_{zlib.crc32(network.read_bytes()):08x}.npz")
    with np.load(out / "heads.npz") as stored:
        arrays = dict(stored)
    arrays |= refit_heads([row for row in corpus if not row.calibrates], vectors.embed, tuned.embed, seed)
    arrays |= fit_blends(Heads(arrays, vectors.embed, tuned.embed), [row for row in corpus if row.calibrates])
    _save(arrays, out)
    vectors.save()
    tuned.save()


def _save(arrays: dict[str, Array], out: Path) -> None:
    halved = {name: array.astype(np.float16) for name, array in arrays.items()}
    np.savez_compressed(out / "heads.npz", allow_pickle=False, **halved)


def _extras(rows: Sequence[Row], vectors: Vectors) -> list[Array]:
    nothing = np.zeros(0, np.float32)
    return [continuity(row.history, row.text, vectors.embed) if row.history else nothing for row in rows]


if __name__ == "__main__":
    main()
