"""An encoder's vectors, kept between runs because they take minutes to compute."""

from hashlib import blake2b
from pathlib import Path

import numpy as np

from segue.models.encoder import Encoder, Vector


class Vectors:
    def __init__(self, encoder: Encoder, file: Path) -> None:
        self._file = file
        self._encoder = encoder
        self._known: dict[int, Vector] = {}
        if file.exists():
            with np.load(file) as stored:
                self._known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def embed(self, text: str) -> Vector:
        key = int.from_bytes(blake2b(text.encode(), digest_size=7).digest())
        if key not in self._known:
            self._known[key] = self._encoder.embed(text)
        return self._known[key]

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(self._file, keys=np.array(list(self._known)), vectors=np.array(list(self._known.values())))
