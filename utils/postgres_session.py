"""One connection that holds threads' locks, and reads and writes those threads' checkpoints."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Self

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg import AsyncConnection, AsyncCursor
from psycopg.rows import DictRow

from .postgres_setup import SESSION

# So that the server frees the locks of a machine that has vanished in half a minute, not two hours.
_KEEPALIVES = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
_ROW = re.compile(r"\(%s(?:, %s)*\)")


class _SharedCursor(AsyncCursor[DictRow]):
    async def execute(self, *args: Any, **kwargs: Any) -> Self:
        """Cancelling a statement could close the connection, and with it other threads' locks."""
        return await asyncio.shield(super().execute(*args, **kwargs))


class _OneStatement:
    """Collects the inserts of a write. LangGraph would send a statement for each row, in a pipeline."""

    def __init__(self) -> None:
        self.inserts: list[str] = []
        self.parameters: list[Any] = []

    async def execute(self, insert: str, row: Sequence[Any]) -> None:
        await self.executemany(insert, [row])

    async def executemany(self, insert: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self.inserts.append(_ROW.sub(lambda row: ", ".join([row[0]] * len(rows)), insert).rstrip("; \n"))
            self.parameters += [value for row in rows for value in row]

    def text(self) -> Any:
        *first, last = self.inserts
        parts = ", ".join(f"part{number} AS ({insert})" for number, insert in enumerate(first))
        return f"WITH {parts} {last}" if first else last


class Session(AsyncPostgresSaver):
    """Statements run one at a time and in order, so an unlock never overtakes its thread's last write."""

    def __init__(self, connection: AsyncConnection[DictRow]) -> None:
        super().__init__(connection)
        self.connection = connection

    @classmethod
    async def open(cls, conninfo: str) -> "Session":
        connection = await AsyncConnection[DictRow].connect(conninfo, cursor_factory=_SharedCursor, **SESSION)
        await connection.execute(_KEEPALIVES)
        return cls(connection)

    async def try_lock(self, key: int) -> bool:
        cursor = await self.connection.execute("SELECT pg_try_advisory_lock(%s::bigint) AS taken", [key])
        return (await cursor.fetchall())[0]["taken"]

    async def unlock(self, key: int) -> None:
        await self.connection.execute("SELECT pg_advisory_unlock(%s::bigint)", [key])

    @asynccontextmanager
    async def _cursor(self, *, pipeline: bool = False) -> AsyncIterator[Any]:
        if not pipeline:
            yield self.connection.cursor(binary=True)
            return
        yield (write := _OneStatement())
        if write.inserts:
            await self.connection.execute(write.text(), write.parameters)
