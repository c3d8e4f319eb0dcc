"""The default back end: one SQLite file, with a lock file for each thread."""

import hashlib
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite
from filelock import AsyncFileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.sqlite import AsyncSqliteStore

from .database import busy, stop_batching
from .dual import blocking
from .settings import Settings
from .sqlite_file import BUSY_SECONDS, PRAGMAS, explaining, explaining_folder, prepare

T = TypeVar("T")


def _short_version(current: str | None) -> str | None:
    """Every checkpoint repeats some fifty channel versions, which LangGraph writes with 50 characters each.

    "+" sorts before any digit, so an unmodified SqliteSaver can still carry a thread on, with long ones.
    """
    if current is None or str(current).startswith("+"):
        return f"+{int(current or 0) + 1:08}"
    return None


class _Saver(SqliteSaver):
    def get_next_version(self, current: str | None, channel: None) -> str:
        return _short_version(current) or super().get_next_version(current, channel)


class _AsyncSaver(AsyncSqliteSaver):
    def get_next_version(self, current: str | None, channel: None) -> str:
        return _short_version(current) or super().get_next_version(current, channel)

    async def aput(self, *args: Any, **options: Any) -> Any:
        return await self._whole(super().aput(*args, **options))

    async def aput_writes(self, *args: Any, **options: Any) -> None:
        await self._whole(super().aput_writes(*args, **options))

    async def adelete_thread(self, thread_id: str) -> None:
        await self._whole(super().adelete_thread(thread_id))

    async def _whole(self, write: Awaitable[T]) -> T:
        """The saver never rolls back, so a write cut off before its commit would keep the file locked."""
        try:
            return await write
        except BaseException:
            async with self.lock:
                await self.conn.rollback()
            raise


@dataclass
class SqliteDatabase:
    saver: AsyncSqliteSaver
    store: AsyncSqliteStore
    path: Path
    lock_timeout: float

    @property
    def location(self) -> str:
        return str(self.path)

    async def heads(self) -> dict[str, str]:
        query = "SELECT thread_id, MAX(checkpoint_id) FROM checkpoints WHERE checkpoint_ns = '' GROUP BY 1"
        return {row[0]: row[1] for row in await self.saver.conn.execute_fetchall(query)}

    @asynccontextmanager
    async def lock(self, thread_id: str) -> AsyncIterator[None]:
        """The system frees the lock when its process dies. An id can be any text, hence the hash."""
        name = hashlib.sha256(thread_id.encode()).hexdigest()[:32]
        async with AsyncExitStack() as held:
            with explaining_folder(self.path.parent):
                try:
                    lock = await blocking(
                        AsyncFileLock, self.path.parent / "locks" / name, timeout=self.lock_timeout
                    )
                    await held.enter_async_context(lock)
                except Timeout:
                    raise busy(self.lock_timeout) from None
            yield

    async def scrub(self) -> None:
        """`secure_delete` zeroes freed pages, but moved rows leave copies behind, and so does the log."""
        async with self.saver.lock:
            await self.saver.conn.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")

    def explaining(self) -> AbstractContextManager[None]:
        return explaining(self.path)


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[SqliteDatabase]:
    path = await blocking(prepare, settings.home)
    # An aiosqlite connection that is left open keeps the process from exiting.
    async with (
        aiosqlite.connect(path, timeout=BUSY_SECONDS) as for_saver,
        aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None) as for_store,
    ):
        with explaining(path):
            for connection in (for_saver, for_store):
                await connection.executescript(PRAGMAS)
        store = AsyncSqliteStore(for_store)
        try:
            yield SqliteDatabase(_AsyncSaver(for_saver), store, path, settings.lock_timeout)
        finally:
            await stop_batching(store)


@contextmanager
def open_saver(settings: Settings) -> Iterator[SqliteSaver]:
    path = prepare(settings.home)
    with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False)) as connection:
        connection.executescript(PRAGMAS)
        yield _Saver(connection)
