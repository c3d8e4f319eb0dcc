"""Lists and finds threads through an index in the Store, which mends itself from the checkpointer."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from ..state.listing import ThreadInfo
from ..state.text import one_line
from .database import Database
from .errors import InvalidInput, ThreadNotFound

NAMESPACE = ("threads",)
EVERYTHING = 10_000_000
"""The Store's searches stop at 10 items unless told otherwise."""


class ThreadIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def refresh(self, thread_id: str) -> dict[str, Any] | None:
        """Indexes the thread's latest checkpoint. Only its small keys are needed, and so no graph."""
        latest = await self._database.saver.aget_tuple({"configurable": {"thread_id": thread_id}})
        if latest is None:
            await self._database.store.adelete(NAMESPACE, thread_id)
            return None
        checkpoint = latest.checkpoint
        try:
            info = ThreadInfo.of(thread_id, checkpoint["channel_values"], checkpoint["ts"])
        except (ValueError, TypeError, KeyError, AttributeError):
            # One thread from a newer Segue or another graph must not hide the rest.
            info = ThreadInfo.of(
                thread_id, {"project_context": "(not readable by this Segue)"}, checkpoint["ts"]
            )
        entry = {"checkpoint_id": checkpoint["id"], "info": info.model_dump()}
        await self._database.store.aput(NAMESPACE, thread_id, entry)
        return entry

    async def list(self) -> list[ThreadInfo]:
        """Latest first. Stale entries are redone, so it has what the server or a plain graph wrote."""
        heads = await self._database.heads()
        items = await self._database.store.asearch(NAMESPACE, limit=EVERYTHING)
        entries: dict[str, dict[str, Any] | None] = {item.key: item.value for item in items}
        for thread_id in heads.keys() | entries.keys():
            if (entries.get(thread_id) or {}).get("checkpoint_id") != heads.get(thread_id):
                entries[thread_id] = await self.refresh(thread_id)
        found = [ThreadInfo.model_validate(entry["info"]) for entry in entries.values() if entry]
        return sorted(found, key=lambda info: info.last_used, reverse=True)

    async def exists(self, thread_id: str) -> bool:
        return await self._database.saver.aget_tuple({"configurable": {"thread_id": thread_id}}) is not None

    async def resolve(self, reference: str | UUID) -> str:
        """The id of the thread with this id, handle or name."""
        wanted = " ".join(str(reference).split()).encode(errors="replace").decode().replace("\0", "")
        with suppress(ValueError):
            wanted = str(UUID(wanted))
        if await self.exists(wanted):
            return wanted
        matches = [info.thread_id for info in await self.list() if answers_to(info, wanted)]
        if len(matches) > 1:
            raise InvalidInput(
                f"{wanted!r} fits several threads. Use one of their ids: {', '.join(matches)}."
            )
        if not matches:
            raise ThreadNotFound(
                f"No thread is called {one_line(wanted, 80)!r}. `segue threads list` shows them."
            )
        return matches[0]


def answers_to(info: ThreadInfo, reference: str) -> bool:
    names = (info.thread_id, info.thread_id[:8], info.handle, info.name)
    return reference.casefold() in (name.casefold() for name in names if name)
