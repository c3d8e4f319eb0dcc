"""A small cross-encoder that scores how well a passage answers a question."""

import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from ..utils.errors import ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

log = logging.getLogger(__name__)

REPO = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 256
# Rename it when the model or the way that its graph is built changes.
GRAPH_FOLDER = "reranker-1"

_loading = threading.Lock()


class Reranker:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        from .hub import fetch

        self._tokenizer = Tokenizer.from_file(str(fetch(REPO, "tokenizer.json")))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()
        self._session = _open_session()
        self._score = lru_cache(maxsize=4096)(self._run)

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Logits, from about -11 (unrelated) to 11 (a direct answer)."""
        # One pair a run: nothing is spent on padding, and a score doesn't depend on its batch.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            return list(pool.map(partial(self._score, question), passages))

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to have its own entry in the model's vocabulary."""
        return self._tokenizer.token_to_id(word.lower()) is not None

    def _run(self, question: str, passage: str) -> float:
        # The tokenizer rejects the lone surrogates that a terminal or a JSON escape can produce.
        pair = self._tokenizer.encode(
            *(text.encode(errors="replace").decode() for text in (question, passage))
        )
        inputs = {"tokens": np.array([pair.ids], np.int64), "segments": np.array([pair.type_ids], np.int64)}
        return float(np.asarray(self._session.run(None, inputs)[0]).item())


def _open_session() -> "InferenceSession":
    """Building the graph takes seconds, so it is kept in the hub's cache for the next start."""
    import onnxruntime
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = Path(HF_ASSETS_CACHE) / "segue" / GRAPH_FOLDER
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        if not folder.is_dir():
            _build(folder)
        return onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])
    except ModelError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelError(f"Cannot use {folder}. Delete it, or make its parent writable.") from error


def _build(folder: Path) -> None:
    from .hub import fetch
    from .reranker_graph import write_graph

    weights = fetch(REPO, "model.safetensors", "Downloading the passage ranker (91 MB, once).")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        built = Path(scratch, "built")
        built.mkdir()
        write_graph(weights, built / "graph.onnx")
        with suppress(OSError):  # Another process published its copy first.
            built.rename(folder)


def load_reranker() -> Reranker | None:
    """The process's one reranker, or None if it cannot be had, which is said once."""
    with _loading:
        return _load()


@cache
def _load() -> Reranker | None:
    try:
        return Reranker()
    except ModelError as error:
        log.warning("Ranking passages by their words alone, which finds fewer answers. %s", error)
        return None
