"""Keeps the development server's list of threads true to the database.

That server holds a row for each thread in memory, and knows only the threads that it ran itself. Its API
cannot set a row's status or values, so this module writes the rows of `langgraph_runtime_inmem` directly.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from langgraph.types import StateSnapshot
from langgraph_api.graph import get_assistant_id
from langgraph_runtime_inmem.database import GLOBAL_STORE

from ..graphs.workflow import Workflow
from ..utils.database import Database
from ..utils.thread_index import ThreadIndex

Row = dict[str, Any]

_GRAPH = "segue"


class ThreadRows:
    def __init__(self, database: Database, graph: Workflow) -> None:
        self._database = database
        self._graph = graph.copy({"checkpointer": database.saver})
        # The checkpoint that each row's status, and each row's values, were taken from.
        self._listed: dict[str, str] = {}
        self._loaded: dict[str, str] = {}

    async def list_all(self) -> None:
        """Gives every thread a row with its status. Values cost a replay, so they wait for `load`."""
        started, heads = datetime.now(UTC), await self._database.heads()
        rows = _rows()
        self._drop([row for key, row in rows.items() if key not in heads], started)
        changed = {key for key, head in heads.items() if self._listed.get(key) != head and _is_uuid(key)}
        active = {key for key in changed if key in self._listed or rows.get(key, {}).get("error")}
        if unseen := changed - active:
            infos, rows = await ThreadIndex(self._database).list(), _rows()
            for info in infos:
                if info.thread_id in unseen and info.thread_id not in self._loaded:
                    status = "interrupted" if info.status == "awaiting_review" else "idle"
                    if _write(rows, info.thread_id, info.last_used, status=status):
                        self._listed[info.thread_id] = heads[info.thread_id]
        # A run that was refused marks its row as failed, though the thread is as it was.
        refused = {key for key, row in rows.items() if row["status"] == "error" and key in heads}
        await self.load(active | refused, heads)

    async def load_one(self, thread_id: str) -> None:
        started = datetime.now(UTC)
        latest = await self._database.saver.aget_tuple({"configurable": {"thread_id": thread_id}})
        if latest:
            await self.load([thread_id], {thread_id: latest.checkpoint["id"]})
        elif row := _rows().get(thread_id):
            self._drop([row], started)

    async def load(self, thread_ids: Iterable[str], heads: dict[str, str] | None = None) -> None:
        """Brings these rows' values up to date."""
        heads, rows = heads or self._listed, _rows()
        states = {
            key: await self._graph.aget_state({"configurable": {"thread_id": key}})
            for key in list(thread_ids)
            if key in heads and self._is_stale(rows.get(key), heads[key])
        }
        rows = _rows()
        for key, state in states.items():
            if state.created_at and _write(rows, key, state.created_at, **_fields(state)):
                self._listed[key] = self._loaded[key] = state.config.get("configurable", {})["checkpoint_id"]

    def _is_stale(self, row: Row | None, head: str) -> bool:
        if row is None or row["status"] == "error":
            return True
        return row["status"] != "busy" and self._loaded.get(str(row["thread_id"])) != head

    def _drop(self, without_checkpoint: list[Row], as_of: datetime) -> None:
        """A row that never had a checkpoint is a new thread, not a deleted one."""
        gone = {
            row["thread_id"]
            for row in without_checkpoint
            if row["status"] != "busy"
            and row["updated_at"] < as_of
            and (row.get("values") or str(row["thread_id"]) in self._listed)
        }
        for table in ("threads", "runs", "crons") if gone else ():
            GLOBAL_STORE[table][:] = [row for row in GLOBAL_STORE[table] if row.get("thread_id") not in gone]
        for thread_id in map(str, gone):
            self._listed.pop(thread_id, None)
            self._loaded.pop(thread_id, None)


def _rows() -> dict[str, Row]:
    return {str(row["thread_id"]): row for row in GLOBAL_STORE["threads"]}


def _is_uuid(text: str) -> bool:
    """A caller of the plain graph can use any id, and the server takes only these."""
    try:
        return str(UUID(text)) == text
    except ValueError:
        return False


def _write(rows: dict[str, Row], thread_id: str, written_at: str, **fields: Any) -> bool:
    """False if a run has the row: the server writes it when that run ends."""
    at = datetime.fromisoformat(written_at)
    if (row := rows.get(thread_id)) is None:
        row = {"thread_id": UUID(thread_id), "created_at": at, "metadata": {}, "config": {}, "values": None}
        GLOBAL_STORE["threads"].append(row)
    elif row["status"] == "busy":
        return False
    row["metadata"] = {"graph_id": _GRAPH, "assistant_id": get_assistant_id(_GRAPH), **row["metadata"]}
    row.update(fields, updated_at=at, state_updated_at=at)
    return True


def _fields(state: StateSnapshot) -> Row:
    errors = [str(task.error) for task in state.tasks if task.error]
    failure = next((error for error in errors if "CancelledError" not in error), None)
    return {
        "status": "error" if failure else "interrupted" if state.tasks else "idle",
        "error": {"error": "RunFailed", "message": failure} if failure else None,
        "values": state.values,
        "interrupts": {
            task.id: [{"id": each.id, "value": each.value} for each in task.interrupts]
            for task in state.tasks
            if task.interrupts
        },
    }
