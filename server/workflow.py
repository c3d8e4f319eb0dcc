"""The workflow as any server runs it: durable, under the thread's lock, and with its edits vetted.

These rules sit on the graph, so they hold on every route that a server has to it.
"""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from typing import Any, Self

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateSnapshot, StateUpdate
from starlette.exceptions import HTTPException

from ..graphs.workflow import compile_workflow
from ..nodes.services import Services
from ..state.outcomes import outcomes_in
from ..utils.errors import InvalidInput, SegueError, ThreadBusy
from ..utils.format import require_readable
from ..utils.outcome_index import LOCAL_USER, OutcomeIndex
from .edits import vetted_command, vetted_edit, vetted_input

log = logging.getLogger(__name__)

Lock = Callable[[str], AbstractAsyncContextManager[None]]
Saver = Callable[[], BaseCheckpointSaver[Any]]

_NO_STATE = StateSnapshot({}, (), {}, None, None, None, (), ())


class RunFailed(RuntimeError):
    """The server shows a caller the message of a RuntimeError, and hides that of most other errors."""


def served_workflow(
    services: Services, *, static_pause: bool, lock: Lock | None = None, saver: Saver | None = None
) -> "ServedWorkflow":
    """The server adds its checkpointer and Store. `saver`, if given, is used in place of that one."""
    compiled = compile_workflow(services, static_pause=static_pause)
    parts = {name: value for name, value in vars(compiled).items() if name != "__orig_class__"}
    return ServedWorkflow(lock=lock, saver=saver, **parts)


class ServedWorkflow(CompiledStateGraph[Any, Any, Any, Any]):
    def __init__(self, *, lock: Lock | None, saver: Saver | None, **parts: Any) -> None:
        super().__init__(**parts)
        self.lock, self.saver = lock, saver

    def copy(self, update: dict[str, Any] | None = None) -> Self:
        if self.saver and update and update.get("checkpointer"):
            update = {**update, "checkpointer": self.saver()}
        return super().copy(update)

    async def astream(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        config = config or {}
        # Any other durability can lose the user's message to a kill. A stateless run has none.
        options["durability"] = "sync" if self.checkpointer else None
        try:
            async with self._locked(config):
                if isinstance(input, Command):
                    given = vetted_command(input, await self._base(config))
                else:
                    given = vetted_input(input)
                stream: Any = super().astream(given, config, **options)
                async with aclosing(stream):
                    async for chunk in stream:
                        yield chunk
        except InvalidInput:
            raise
        except SegueError as error:
            log.warning("A run failed: %s", error)
            raise RunFailed(str(error)) from None
        except Exception as error:
            log.warning("A run failed with %s. Set SEGUE_DEBUG=1 to see where.", type(error).__name__)
            raise

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        try:
            async with self._locked(config):
                base = await self._base(config)
                vetted = [[_vetted(StateUpdate(*update), base) for update in step] for step in supersteps]
                written = await super().abulk_update_state(config, vetted)
                await self._index_feedback(config, written, base)
                return written
        except SegueError as error:
            status = 409 if isinstance(error, ThreadBusy) else 422 if isinstance(error, InvalidInput) else 500
            raise HTTPException(status, str(error)) from None

    @asynccontextmanager
    async def _locked(self, config: RunnableConfig) -> AsyncIterator[None]:
        thread_id = config.get("configurable", {}).get("thread_id")
        async with self.lock(str(thread_id)) if self.lock and self.checkpointer else nullcontext():
            yield

    async def _base(self, config: RunnableConfig) -> StateSnapshot:
        if not self.checkpointer:
            return _NO_STATE
        base = await self.aget_state(config)
        require_readable(base.values)
        return base

    async def _index_feedback(
        self, config: RunnableConfig, written: RunnableConfig, base: StateSnapshot
    ) -> None:
        """No step runs on an edit, so nothing else would tell the thresholds."""
        events = (await self.aget_state(written)).values.get("events", [])
        if self.store and events != base.values.get("events", []):
            chosen = config.get("configurable", {})
            index = OutcomeIndex(self.store, str(chosen.get("langgraph_auth_user_id") or LOCAL_USER))
            await index.save(str(chosen["thread_id"]), outcomes_in(events))


def _vetted(update: StateUpdate, base: StateSnapshot) -> StateUpdate:
    values: Any = update.values
    if update.as_node == "__copy__" and isinstance(values, list):
        # A fork that brings its edits along, each with the step that it stands for.
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in values):
            raise InvalidInput("A fork's edits must be pairs of values and a step's name.")
        return update._replace(values=[(vetted_edit(edit, base), step) for edit, step in values])
    return update._replace(values=vetted_edit(values, base))
