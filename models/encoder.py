"""A small sentence encoder on ONNX Runtime: one text in, one unit vector out."""

import threading
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ..utils.errors import ModelError
from .hub import fetch

REPO = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 96
_MAX_CHARACTERS = 20 * MAX_TOKENS

Vector = NDArray[np.float32]

_loading = threading.Lock()


def spell_symbols(text: str) -> str:
    """Name each emoji. The vocabulary has none, so thumbs up and thumbs down would read alike."""
    return "".join(
        f" {unicodedata.name(character, '').lower()} "
        if unicodedata.category(character) == "So"
        else character
        for character in unicodedata.normalize("NFKC", text).replace("’", "'")
        if unicodedata.category(character) not in ("Cs", "Sk", "Mn")
    )


class Encoder:
    """Safe to share between threads. Recent texts are remembered, as a turn reads each several times."""

    def __init__(self, network: Path, tokenizer: Tokenizer) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.tokenizer = tokenizer
        # By tokens, since detectors spell one message differently. Enough for hundreds of active threads.
        self._remembered = lru_cache(maxsize=4096)(self._run)

    def embed(self, text: str) -> Vector:
        return self._remembered(tuple(self.token_ids(text)))

    def token_ids(self, text: str) -> list[int]:
        """A long text keeps its start and its end, which is where people say what they want."""
        if len(text) > 2 * _MAX_CHARACTERS:
            text = f"{text[:_MAX_CHARACTERS]} {text[-_MAX_CHARACTERS:]}"
        ids = self.tokenizer.encode(spell_symbols(text)).ids
        return ids if len(ids) <= MAX_TOKENS else ids[: MAX_TOKENS // 2] + ids[-MAX_TOKENS // 2 :]

    def reads_whole(self, text: str) -> bool:
        return len(text) <= _MAX_CHARACTERS and len(self.token_ids(text)) < MAX_TOKENS

    def _run(self, tokens: tuple[int, ...]) -> Vector:
        # Never batched: int8 scales are chosen per run, so a batch's texts would affect each other.
        ids = np.array([tokens], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        mean = np.asarray(states)[0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def sentence_encoder() -> Encoder:
    """The pretrained encoder, downloaded on first use and loaded once a process."""
    with _loading:
        return _load()


@cache
def _load() -> Encoder:
    network = fetch(REPO, "onnx/model_quantized.onnx", f"Downloading the text encoder {REPO} (23 MB), once.")
    vocabulary = fetch(REPO, "tokenizer.json")
    try:
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return Encoder(network, tokenizer)
    except Exception as error:  # Neither library has a base class for its errors.
        raise ModelError(
            f"The text encoder's files are damaged. Delete {vocabulary.parents[2]} to download them again."
        ) from error
