"""Advisory locks for threads, many to a connection.

A connection for each lock would exhaust the server's, and one taken from the pool would starve the turn
that holds it. So a few sessions outside the pool hold them all, and nobody waits inside the database.
"""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from psycopg import OperationalError

from .database import busy
from .postgres_session import Session

SESSIONS = 4
_POLL_SECONDS = 0.05


class ThreadLocks:
    def __init__(self, conninfo: str, timeout: float) -> None:
        self._conninfo = conninfo
        self._timeout = timeout
        self._sessions: dict[int, Session] = {}
        self._connecting: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._holders: dict[str, Session] = {}

    def session_holding(self, thread_id: str) -> Session | None:
        """Write through it. If the lock is lost, so is the session, and the write fails."""
        return self._holders.get(thread_id)

    @asynccontextmanager
    async def hold(self, thread_id: str) -> AsyncIterator[None]:
        key = int.from_bytes(hashlib.sha256(thread_id.encode()).digest()[:8], signed=True)
        deadline = asyncio.get_running_loop().time() + self._timeout
        # A session gets its own lock again for the asking, so this process's writers queue here first.
        queue = self._queues.setdefault(thread_id, asyncio.Lock())
        try:
            async with asyncio.timeout_at(deadline):
                await queue.acquire()
        except TimeoutError:
            raise busy(self._timeout) from None
        # An attempt outlives a cancelled caller, so that a lock which it does get is given back.
        attempt = asyncio.create_task(self._try(key))
        try:
            while not (session := await asyncio.shield(attempt)):
                if asyncio.get_running_loop().time() > deadline:
                    raise busy(self._timeout)
                await asyncio.sleep(_POLL_SECONDS)
                attempt = asyncio.create_task(self._try(key))
            self._holders[thread_id] = session
            yield
        finally:
            self._holders.pop(thread_id, None)
            await asyncio.shield(_release(key, attempt, queue))

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.connection.close()

    async def _try(self, key: int) -> Session | None:
        slot = key % SESSIONS
        async with self._connecting[slot]:
            if session := self._sessions.get(slot):
                try:
                    return session if await session.try_lock(key) else None
                except OperationalError:
                    # Only use shows that a connection died while it was idle.
                    if not session.connection.closed:
                        raise
            session = self._sessions[slot] = await Session.open(self._conninfo)
            return session if await session.try_lock(key) else None


async def _release(key: int, attempt: asyncio.Task[Session | None], queue: asyncio.Lock) -> None:
    try:
        # A session that has gone took its locks with it.
        with suppress(OperationalError):
            if session := await attempt:
                await session.unlock(key)
    finally:
        queue.release()
