"""What Segue needs from a database, beyond LangGraph's checkpointer and Store."""

import asyncio
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from .errors import ThreadBusy

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore
    from langgraph.store.base.batch import AsyncBatchedBaseStore


class Database(Protocol):
    @property
    def saver(self) -> "BaseCheckpointSaver[Any]": ...

    @property
    def store(self) -> "BaseStore": ...

    @property
    def location(self) -> str:
        """Safe to print."""
        ...

    async def heads(self) -> dict[str, str]:
        """Each thread's latest checkpoint id. The checkpointer can only list by loading every checkpoint."""
        ...

    def lock(self, thread_id: str) -> AbstractAsyncContextManager[None]:
        """Held for a whole turn, across processes: two writers on one thread silently lose messages."""
        ...

    async def scrub(self) -> None:
        """Leave no trace of deleted rows, as far as the engine allows."""
        ...

    def explaining(self) -> AbstractContextManager[None]:
        """Turns the driver's errors into a `StorageError`."""
        ...


async def stop_batching(store: "AsyncBatchedBaseStore") -> None:
    """A Store stops its worker only when collected, and asyncio then logs a destroyed pending task."""
    if worker := store._task:
        worker.cancel()
        await asyncio.wait([worker])


def busy(seconds: float) -> ThreadBusy:
    return ThreadBusy(
        f"The thread is busy: another writer still has it after {seconds:g} s. "
        "Nothing was sent; try again when that turn ends, or raise SEGUE_LOCK_TIMEOUT."
    )
