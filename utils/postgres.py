"""The back end for several machines: LangGraph's Postgres checkpointer and Store, on a pool."""

import logging
import secrets
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
)
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres import AsyncPostgresStore
from psycopg import AsyncConnection, Connection, OperationalError
from psycopg.rows import DictRow
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from .database import stop_batching
from .dual import blocking
from .postgres_locks import ThreadLocks
from .postgres_setup import CONNECT_SECONDS, SESSION, Server
from .settings import Settings

Pool = AsyncConnectionPool[AsyncConnection[DictRow]]

_POOL: dict[str, Any] = {
    "min_size": 1,
    "max_size": 4,
    "kwargs": SESSION,
    "timeout": CONNECT_SECONDS,
    # The pool's retries back off for five minutes by default, and would miss the server's return.
    "reconnect_timeout": 2,
}
# It warns of every attempt to reconnect. The caller gets one error instead.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class _Saver(AsyncPostgresSaver):
    """A locked thread goes through the session that holds its lock, so a lost lock stops the turn."""

    def __init__(self, pool: Pool, locks: ThreadLocks) -> None:
        super().__init__(pool)
        self._locks = locks

    def _for(self, config: RunnableConfig) -> AsyncPostgresSaver:
        thread_id = str(config.get("configurable", {})["thread_id"])
        return self._locks.session_holding(thread_id) or super()  # pyright: ignore[reportReturnType]

    async def aput(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await self._for(config).aput(config, *args, **kwargs)

    async def aput_writes(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> None:
        await self._for(config).aput_writes(config, *args, **kwargs)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._for(config).aget_tuple(config)

    async def aget_delta_channel_history(self, *, config: RunnableConfig, channels: Sequence[str]) -> Any:
        return await self._for(config).aget_delta_channel_history(config=config, channels=channels)

    def get_next_version(self, current: str | None, channel: None) -> str:
        """Short, as in sqlite.py. Here a version also names a stored value, so each branch needs its own."""
        if current is None or str(current).startswith("+"):
            return f"+{int(str(current or 0).partition('.')[0]) + 1:08}.{secrets.token_urlsafe(6)}"
        return super().get_next_version(current, channel)


class PostgresDatabase:
    def __init__(self, server: Server, pool: Pool, locks: ThreadLocks) -> None:
        self.saver = _Saver(pool, locks)
        self.store = AsyncPostgresStore(pool)
        self.location = server.location
        self._server, self._pool, self._locks = server, pool, locks

    async def heads(self) -> dict[str, str]:
        query = "SELECT thread_id, max(checkpoint_id) FROM checkpoints WHERE checkpoint_ns = '' GROUP BY 1"
        async with self._pool.connection() as connection:
            rows = await (await connection.execute(query)).fetchall()
        return {row["thread_id"]: row["max"] for row in rows}

    def lock(self, thread_id: str) -> AbstractAsyncContextManager[None]:
        return self._locks.hold(thread_id)

    async def scrub(self) -> None:
        """Postgres offers nothing here: deleted rows stay in its files and log until it reuses the space."""

    def explaining(self) -> AbstractContextManager[None]:
        return self._server.explaining()


def _server_of(settings: Settings) -> Server:
    return Server.at(settings.database_url.get_secret_value() if settings.database_url else "")


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[PostgresDatabase]:
    server = _server_of(settings)
    await blocking(server.prepare)

    async def check(connection: AsyncConnection[DictRow]) -> None:
        try:
            await pool.check_connection(connection)
        except OperationalError:
            # After a restart they are all dead, and the pool would back off between trying each.
            await pool.check()
            raise

    locks = ThreadLocks(server.conninfo, settings.lock_timeout)
    async with Pool(server.conninfo, check=check, open=False, **_POOL) as pool:
        database = PostgresDatabase(server, pool, locks)
        try:
            yield database
        finally:
            await stop_batching(database.store)
            await locks.close()


@contextmanager
def open_saver(settings: Settings) -> Iterator[PostgresSaver]:
    server = _server_of(settings)
    server.prepare()
    pool_type = ConnectionPool[Connection[DictRow]]
    with pool_type(server.conninfo, check=pool_type.check_connection, open=False, **_POOL) as pool:
        yield PostgresSaver(pool)
