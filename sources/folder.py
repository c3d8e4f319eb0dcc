"""A folder as a source. Its index is kept in the user's cache and shared by threads and processes."""

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from ..utils.errors import SourceError
from .index import VERSION, Index
from .protocol import Document, Findings, Problem
from .readers import read_file
from .walk import list_files, stamp

log = logging.getLogger(__name__)

T = TypeVar("T")


@cache
def open_folder(root: Path, cache_dir: Path) -> "Folder":
    return Folder(root, cache_dir)


class Folder:
    def __init__(self, root: Path, cache_dir: Path) -> None:
        self._root = root
        key = hashlib.sha256(os.fsencode(root)).hexdigest()[:24]
        self._file = cache_dir / "folders" / f"{key}.v{VERSION}.sqlite"
        self._lock = threading.Lock()
        self._in_memory: Index | None = None

    def find(self, query: str, limit: int) -> Findings:
        listing = list_files(self._root)
        if not listing.stamps and not listing.problems:
            reason = "The folder has no documents. Hidden files and those in .gitignore don't count."
            listing.problems.append(Problem(str(self._root), reason))

        def search(index: Index) -> Findings:
            index.update(listing.stamps)
            return Findings(index.search(query, limit), listing.problems + index.problems())

        return self._with_index(search)

    def read(self, source: str) -> Document:
        path = Path(source)
        # The file may have been replaced with a link since the search found it.
        if Path(os.path.realpath(path)) != path or not path.is_relative_to(self._root):
            raise SourceError(f"{path.name} is a link or lies outside {self._root}. Name it as a source.")
        try:
            current = stamp(path)
        except OSError as error:
            raise SourceError(f"{path.name} cannot be opened ({error.strerror}). Check the file.") from error
        return self._with_index(lambda index: index.document(path, current)) or read_file(path)

    def _with_index(self, action: Callable[[Index], T]) -> T:
        with self._lock:
            if self._in_memory is None:
                try:
                    return self._on_disk(action)
                except (OSError, sqlite3.DatabaseError) as error:
                    log.warning(
                        "Cannot keep an index in %s (%s), so each start reads the folder anew.",
                        self._file.parent,
                        error,
                    )
                    self._in_memory = Index(sqlite3.connect(":memory:", check_same_thread=False))
            return action(self._in_memory)

    def _on_disk(self, action: Callable[[Index], T]) -> T:
        def attempt() -> T:
            with closing(sqlite3.connect(self._file)) as database:
                return action(Index(database))

        # The index holds the documents' text, so other users may not open it.
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._file.with_suffix(".lock")):
            try:
                return attempt()
            except sqlite3.DatabaseError:
                self._file.unlink(missing_ok=True)
                return attempt()
