"""A folder's parsed documents and their passages, in SQLite's full-text index."""

import hashlib
import json
import sqlite3
from dataclasses import asdict
from pathlib import Path

from ..utils.errors import SourceError
from .lexical import terms
from .passages import spans
from .protocol import Document, Hit, Problem, Section
from .readers import read_file

# Part of the cache file's name. Raise it when readers, passages, terms or these tables change.
VERSION = 4
MAX_QUERY_TERMS = 64
SNIPPET_CHARS = 240
CONTEXT_WEIGHT = 0.5

# A passage's rowid is its file's id times this, plus its own number, so a file's rows are one range.
_ROWS_A_FILE = 2**24
_TABLES = """
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, problem TEXT, digest TEXT
    );
    CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, document TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(words, context, start UNINDEXED, tokenize=ascii);
"""


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # A power cut can then damage the file, which costs only a rebuild.
        database.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")

    def update(self, stamps: dict[Path, str]) -> None:
        """Parse what is new or changed and forget what is gone. An interruption keeps the files done."""
        known = dict(self._database.execute("SELECT path, stamp FROM files"))
        with self._database:
            for path in known.keys() - map(str, stamps):
                self._remove(path)
        for path, stamp in stamps.items():
            if known.get(str(path)) != stamp:
                with self._database:
                    self._remove(str(path))
                    self._add(path, stamp)

    def problems(self) -> list[Problem]:
        rows = self._database.execute("SELECT path, problem FROM files WHERE problem != '' ORDER BY path")
        return [Problem(*row) for row in rows]

    def document(self, path: Path, stamp: str) -> Document | None:
        query = "SELECT id FROM files WHERE path = ? AND stamp = ? AND digest IS NOT NULL"
        row = self._database.execute(query, (str(path), stamp)).fetchone()
        return self._load(row[0]) if row else None

    def search(self, query: str, limit: int) -> list[Hit]:
        """Documents by the BM25 score of their best passage. Copies of one text count once."""
        digests = dict(self._database.execute("SELECT id, digest FROM files WHERE digest IS NOT NULL"))
        best: dict[str, int] = {}
        for row in self._matches(query):
            if len(best) >= limit:
                break
            best.setdefault(digests[row // _ROWS_A_FILE], row)
        # A folder this small is read whole, since it may answer in other words than the question's.
        if len(digests) <= limit:
            for file, digest in digests.items():
                best.setdefault(digest, file * _ROWS_A_FILE)
        return [self._hit(row) for row in best.values()]

    def _matches(self, query: str) -> list[int]:
        words = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
        if not words:
            return []
        rows = self._database.execute(
            "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 1, ?), rowid",
            (" OR ".join(f'"{word}"' for word in words), CONTEXT_WEIGHT),
        )
        return [row for (row,) in rows]

    def _hit(self, row: int) -> Hit:
        document = self._load(row // _ROWS_A_FILE)
        (start,) = self._database.execute("SELECT start FROM passages WHERE rowid = ?", (row,)).fetchone()
        return Hit(document.source, document.title, " ".join(document.text[start:][:SNIPPET_CHARS].split()))

    def _load(self, file: int) -> Document:
        (stored,) = self._database.execute("SELECT document FROM documents WHERE id = ?", (file,)).fetchone()
        fields = json.loads(stored)
        return Document(**fields | {"sections": tuple(Section(*section) for section in fields["sections"])})

    def _add(self, path: Path, stamp: str) -> None:
        insert = "INSERT INTO files (path, stamp, problem, digest) VALUES (?, ?, ?, ?)"
        try:
            document = read_file(path)
        except SourceError as error:
            # A file that could not be opened may open next time, though it hasn't changed.
            stamp = "" if isinstance(error.__cause__, OSError) else stamp
            self._database.execute(insert, (str(path), stamp, str(error), None))
            return
        digest = hashlib.sha256(document.text.encode()).hexdigest()
        file = self._database.execute(insert, (str(path), stamp, document.caveat, digest)).lastrowid or 0
        self._database.execute("INSERT INTO documents VALUES (?, ?)", (file, json.dumps(asdict(document))))
        about = terms(f"{document.title} {path.stem}")
        self._database.executemany(
            "INSERT INTO passages (rowid, words, context, start) VALUES (?, ?, ?, ?)",
            (
                (
                    row,
                    " ".join(terms(document.text[start:end])),
                    " ".join(dict.fromkeys(about + terms(section.heading))),
                    start,
                )
                for row, (start, end, section) in enumerate(
                    spans(document, overlap=False), file * _ROWS_A_FILE
                )
            ),
        )

    def _remove(self, path: str) -> None:
        for (file,) in self._database.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchall():
            rows = file * _ROWS_A_FILE, (file + 1) * _ROWS_A_FILE - 1
            self._database.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", rows)
            self._database.execute("DELETE FROM documents WHERE id = ?", (file,))
            self._database.execute("DELETE FROM files WHERE id = ?", (file,))
