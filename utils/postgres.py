"""The back end for several machines: LangGraph's Postgres checkpointer and Store, on a pool."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
)
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres import AsyncPostgresStore
from psycopg import AsyncConnection, Connection, OperationalError
from psycopg.rows import DictRow
from psycopg_pool import AsyncConnectionPool, ConnectionPool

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
    """A locked thread is written through the session that holds its lock, so a lost lock stops the turn.

    Those writes are shielded: cancelling one could break a session that other threads share.
    """

    def __init__(self, pool: Pool, locks: ThreadLocks) -> None:
        super().__init__(pool)
        self._locks = locks

    async def aput(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        writer = self._locks.session_holding(_thread_of(config)) or super()
        return await asyncio.shield(writer.aput(config, *args, **kwargs))

    async def aput_writes(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> None:
        writer = self._locks.session_holding(_thread_of(config)) or super()
        await asyncio.shield(writer.aput_writes(config, *args, **kwargs))


def _thread_of(config: RunnableConfig) -> str:
    return str(config.get("configurable", {})["thread_id"])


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
        try:
            yield PostgresDatabase(server, pool, locks)
        finally:
            await locks.close()


@contextmanager
def open_saver(settings: Settings) -> Iterator[PostgresSaver]:
    server = _server_of(settings)
    server.prepare()
    pool_type = ConnectionPool[Connection[DictRow]]
    with pool_type(server.conninfo, check=pool_type.check_connection, open=False, **_POOL) as pool:
        yield PostgresSaver(pool)
