"""The Postgres server: its address, its tables, and errors that never show the password."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg.adapt import AdaptersMap
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import DictRow, dict_row
from psycopg.types.json import set_json_dumps
from psycopg_pool import PoolTimeout

from ..state.thread import SCHEMA_VERSION
from .errors import InvalidSetting, StorageError

CONNECT_SECONDS = 10
_NUL = re.compile(r"(\\\\)|\\u0000")


def _as_jsonb(value: Any) -> bytes:
    """LangGraph keeps strings and the Store's values as jsonb, which refuses NUL and lone surrogates."""
    return _NUL.sub(r"\1", json.dumps(value, ensure_ascii=False)).encode(errors="replace")


_adapters = AdaptersMap(psycopg.adapters)
set_json_dumps(_as_jsonb, _adapters)

SESSION: dict[str, Any] = {"autocommit": True, "row_factory": dict_row, "context": _adapters}
"""What LangGraph expects of a connection."""

# Without these, a server that has vanished holds a turn for many minutes. The URL can override them.
_DEFAULTS = {
    "application_name": "segue",
    "connect_timeout": CONNECT_SECONDS,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# The two-number form of an advisory lock, which cannot collide with a thread's.
_TRY_SETUP_LOCK = "SELECT pg_try_advisory_lock(hashtext('segue'), 0) AS taken"
_SETUP_SECONDS = 120


@dataclass(frozen=True)
class Server:
    conninfo: str = field(repr=False)
    location: str

    @classmethod
    def at(cls, url: str) -> "Server":
        """A raw @ or / in a password moves the rest of it into parts that libpq's errors quote."""
        try:
            parts: dict[str, Any] = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            parts = {"port": "unreadable"}
        host, port, name = (parts.get(key, "") for key in ("host", "port", "dbname"))
        if "@" in host + name or not re.fullmatch(r"[\d,]*", port):
            raise InvalidSetting(
                "SEGUE_DATABASE_URL is not valid. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with %40 for @, %2F for /, %25 for % and %20 for a space in the password."
            )
        location = f"postgresql://{host}{':' if port else ''}{port}/{name}"
        return cls(make_conninfo(**{**_DEFAULTS, **parts}), location)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # Later lines can quote the statement, and with it a message.
            first_line = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
            cause = "it does not answer" if isinstance(error, PoolTimeout) else first_line
            fix = (
                "Check that it is running and that SEGUE_DATABASE_URL is right, then retry"
                if isinstance(error, psycopg.OperationalError)
                else "Fix that on the server, then retry"
            )
            raise StorageError(f"Cannot use the database {self.location}: {cause}. {fix}.") from error

    def prepare(self) -> None:
        """Creates the tables under a lock, since LangGraph's migrations fail when two processes race."""
        with self.explaining(), psycopg.Connection[DictRow].connect(self.conninfo, **SESSION) as connection:
            # Polled: a migration's CREATE INDEX CONCURRENTLY deadlocks with a statement that waits.
            deadline = time.monotonic() + _SETUP_SECONDS
            while not connection.execute(_TRY_SETUP_LOCK).fetchall()[0]["taken"]:
                if time.monotonic() > deadline:
                    raise StorageError(f"Another Segue is still setting up {self.location}. Retry later.")
                time.sleep(0.05)
            self._set_up(connection)

    def _set_up(self, connection: psycopg.Connection[DictRow]) -> None:
        connection.execute("CREATE TABLE IF NOT EXISTS segue_format (version integer PRIMARY KEY)")
        version = connection.execute("SELECT max(version) FROM segue_format").fetchall()[0]["max"] or 0
        if version > SCHEMA_VERSION:
            raise StorageError(
                f"The database {self.location} is in format {version}, from a newer Segue. "
                "It is untouched: upgrade Segue."
            )
        PostgresSaver(connection).setup()
        PostgresStore(connection).setup()
        if version < SCHEMA_VERSION:
            connection.execute("INSERT INTO segue_format VALUES (%s)", [SCHEMA_VERSION])
