"""What the served workflow needs on Aegra, which knows users and starts a lost run again from its input."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from typing import Any, Self

import fastapi  # pyright: ignore[reportMissingImports] (it comes with Aegra)
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore
from langgraph.types import Command, StateUpdate
from psycopg import OperationalError
from starlette.exceptions import HTTPException

from ...utils.errors import InvalidInput, StorageError
from ..workflow import RunFailed, ServedWorkflow

log = logging.getLogger(__name__)

ATTEMPTS = 60
"""A second apart."""


class TeamWorkflow(ServedWorkflow):
    def __init__(self, *, own_store: Callable[[], BaseStore], **parts: Any) -> None:
        super().__init__(**parts)
        self.own_store = own_store

    def copy(self, update: dict[str, Any] | None = None) -> Self:
        return super().copy({**update, "store": self.own_store()} if update and "store" in update else update)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        """Waits for Postgres to return: Aegra cannot record a failure without it, and may stay "running"."""
        for retries_left in reversed(range(ATTEMPTS)):
            try:
                async with aclosing(self._attempt(input, _as_its_user(config or {}), options)) as stream:
                    async for chunk in stream:
                        yield chunk
                return
            except StorageError as error:
                if not (retries_left and isinstance(error.__cause__, OperationalError)):
                    raise
                log.warning("A run is waiting. %s", error)
                await asyncio.sleep(1)

    async def _attempt(
        self, input: Any, config: RunnableConfig, options: dict[str, Any]
    ) -> AsyncGenerator[Any, None]:
        # The lock spans the look at the thread and the run, and is not re-entrant.
        unlocked = self.copy({"lock": None})
        async with self._locked(config):
            if await self._has_begun(config):
                input, config = None, _at_the_latest(config)
            elif input is not None and "checkpoint_id" not in config.get("configurable", {}):
                await unlocked._make_way(input, config)
            stream: Any = ServedWorkflow.astream(unlocked, input, config, **options)
            async with aclosing(stream):
                async for chunk in stream:
                    yield chunk

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        try:
            return await super().abulk_update_state(_as_its_user(config), supersteps)
        except HTTPException as refusal:
            # Aegra makes a 500 of any other kind.
            raise fastapi.HTTPException(refusal.status_code, refusal.detail) from None

    async def _has_begun(self, config: RunnableConfig) -> bool:
        """Its input is then stored already. Given again, it would be a second message or a second consent."""
        chosen = config.get("configurable", {})
        if not isinstance(self.checkpointer, BaseCheckpointSaver):
            return False
        thread: RunnableConfig = {"configurable": {"thread_id": chosen["thread_id"], "checkpoint_ns": ""}}
        written = self.checkpointer.alist(thread, filter={"run_id": chosen["run_id"]}, limit=1)
        return bool([each async for each in written])

    async def _make_way(self, given: Any, config: RunnableConfig) -> None:
        """New input drops an unfinished turn, which is right only if that failed or was cancelled."""
        tasks = (await self.aget_state(config)).tasks
        if isinstance(given, Command):
            # Of two resumes sent at once, LangGraph would ignore the second and report success.
            if given.resume is not None and not tasks:
                raise InvalidInput("The thread is no longer paused, so nothing was sent. Send a new message.")
        elif any(
            task.name in ("__start__", "receive") or not (task.error or task.name == "review_context")
            for task in tasks
        ):
            # Without this run's id, or its checkpoints would say that the new input is stored.
            chosen = config.get("configurable", {})
            earlier = {key: chosen[key] for key in ("thread_id", "langgraph_auth_user_id")}
            try:
                async for _ in ServedWorkflow.astream(self, None, {"configurable": earlier}):
                    pass
            except RunFailed:
                log.warning("An earlier turn failed again, and its message stays unanswered.")


def _as_its_user(config: RunnableConfig) -> RunnableConfig:
    """Aegra sets the user object, over anything that a caller sent. Outcomes are filed under the id."""
    chosen = config.get("configurable", {})
    user_id = chosen["langgraph_auth_user"].identity
    return {**config, "configurable": {**chosen, "langgraph_auth_user_id": user_id}}


def _at_the_latest(config: RunnableConfig) -> RunnableConfig:
    chosen = {key: value for key, value in config.get("configurable", {}).items() if key != "checkpoint_id"}
    return {**config, "configurable": chosen}
