"""The SQLite file: private, checked before it is written to, and with errors that name the fix."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.sqlite import SqliteStore

from ..state.thread import SCHEMA_VERSION
from .errors import StorageError

FILE_NAME = "segue.sqlite"
BUSY_SECONDS = 60
# In WAL mode, NORMAL survives a killed process; a power cut can undo the last commits but corrupts nothing.
PRAGMAS = "PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;"

_FIXES = {
    "SQLITE_FULL": "the disk is full. Free some space, then retry",
    "SQLITE_IOERR": "the disk failed or is full. Free some space, then retry",
    "SQLITE_READONLY": "it is read-only. Fix its permissions, or set SEGUE_HOME to another folder",
    "SQLITE_CANTOPEN": "it cannot be opened. Fix its folder's permissions, or set SEGUE_HOME",
    "SQLITE_NOTADB": "it is corrupt or not a database. It is untouched: restore a backup, or move it away",
    "SQLITE_CORRUPT": "it is corrupt. Restore a backup, or move it away to start afresh",
    "SQLITE_BUSY": "another program keeps it locked. Close that program, then retry",
}


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        raise StorageError(f"Cannot use the database {path}: {_FIXES.get(name, error)}.") from error


@contextmanager
def explaining_folder(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write to {home}: {error.strerror}. Fix that, or set SEGUE_HOME to another folder."
        ) from error


def prepare(home: Path) -> Path:
    """Creates the tables under a lock, since the Store's migrations fail when two processes race."""
    path = home / FILE_NAME
    with explaining_folder(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "locks").mkdir(mode=0o700, exist_ok=True)
        with FileLock(home / "locks" / "setup"), explaining(path):
            if not path.exists():
                # SQLite would create it world-readable. Its side files take this file's mode.
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
                _set_up(connection, path)
    return path


def _set_up(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise StorageError(
            f"The database {path} is in format {version}, from a newer Segue. It is untouched: upgrade Segue."
        )
    if not version:
        # A checkpoint is about 3 KB, and would leave a quarter of each default page empty.
        connection.execute("PRAGMA page_size=16384")
    SqliteSaver(connection).setup()
    SqliteStore(connection).setup()
    if version < SCHEMA_VERSION:
        connection.execute(f"PRAGMA user_version={SCHEMA_VERSION}")
