"""Runs turns on one thread safely: under its lock, durably, and finishing whatever a crash left."""

import logging
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessageChunk, HumanMessage

from ..state import records
from ..state.messages import marks
from ..state.thread import SCHEMA_VERSION, Values
from ..state.vocabulary import AGENTS
from ..utils.errors import InvalidInput, ModelError, SourceError, ThreadBusy, ThreadNotFound
from ..utils.format import require_readable
from ..utils.thread_manager import thread_config
from .engine import Engine
from .turn import Event, StreamItem, Token, Turn, turn_of

log = logging.getLogger(__name__)

Listener = Callable[[StreamItem], None]


@dataclass(frozen=True)
class Snapshot:
    values: Values = field(default_factory=dict)
    checkpoint_id: str | None = None
    pending: tuple[str, ...] = ()
    """The steps of an unfinished turn. A pause for review is not one."""
    failures: tuple[records.Event, ...] = ()
    """A failed step stores its error but no update, so its event waits here for the next write."""

    @property
    def holds_input(self) -> bool:
        """Whether a message is stored but has not yet been made a turn."""
        return bool({"__start__", "receive"} & {*self.pending})


class Runner:
    def __init__(self, engine: Engine, thread_id: str, session_type: str) -> None:
        self.engine = engine
        self.thread_id = thread_id
        self.config = thread_config(thread_id, session_type)
        self.snapshot = Snapshot()
        self._saw_it_stop = False

    async def load(self) -> Snapshot:
        """Replays the transcript only if somebody else has written since."""
        with self.engine.database.explaining():
            latest = await self.engine.database.saver.aget_tuple(self.config)
            if latest is None:
                if self.snapshot.checkpoint_id:
                    raise ThreadNotFound(f"The thread {self.thread_id} has been deleted. Start a new one.")
            elif latest.checkpoint["id"] != self.snapshot.checkpoint_id or latest.pending_writes:
                require_readable(latest.checkpoint["channel_values"])
                self.snapshot = _snapshot_of(await (await self.engine.graph()).aget_state(self.config))
        return self.snapshot

    async def send(self, message: HumanMessage, settings: dict[str, Any], listener: Listener | None) -> Turn:
        """A message without an id that repeats the unfinished one is a retry of it."""
        async with self.engine.writing(self.thread_id):
            snapshot = await self.load()
            if snapshot.pending and not message.id and not settings and self._repeats_last(message):
                await self._continue(listener)
                return turn_of(self.thread_id, self.snapshot.values)
            message.id = message.id or str(uuid4())
            if snapshot.pending and self._should_finish_first(message):
                await self._finish_earlier_turn(message)
            # The graph would not answer a known id again either, but it would store the attempt.
            if self.snapshot.pending or not self._knows(message):
                given = {"messages": [message], **({"run_settings": settings} if settings else {})}
                await self._run(given, listener)
            return turn_of(self.thread_id, self.snapshot.values, message.id)

    async def retry(self, listener: Listener | None) -> Turn:
        async with self.engine.writing(self.thread_id):
            if not (await self.load()).pending:
                raise InvalidInput("There is nothing to retry: the last turn finished.")
            await self._continue(listener)
            return turn_of(self.thread_id, self.snapshot.values)

    async def amend(self, change: Callable[[Values], dict[str, Any]]) -> None:
        """Writes state outside a turn. Routing from `receive` then leads back to any pause."""
        async with self.engine.writing(self.thread_id):
            snapshot = await self.load()
            # A new checkpoint would drop input that is not yet applied, or a specialist's finished steps.
            if snapshot.holds_input or {*snapshot.pending} & {*AGENTS}:
                raise ThreadBusy(
                    "The thread has an unfinished turn. Retry it or send a message, then try again."
                )
            values = change(snapshot.values)
            if not snapshot.checkpoint_id:
                values = {"schema_version": SCHEMA_VERSION, "route": "chat", **values}
            await (await self.engine.graph()).aupdate_state(self.config, values, as_node="receive")
            await self.engine.index.refresh(self.thread_id)
            await self.load()

    def _knows(self, message: HumanMessage) -> bool:
        return any(known.id == message.id for known in self.snapshot.values.get("messages", []))

    def _repeats_last(self, message: HumanMessage) -> bool:
        last = self.snapshot.values["messages"][-1:]
        return not self.snapshot.holds_input and [(each.type, each.text) for each in last] == [
            ("human", message.text)
        ]

    def _should_finish_first(self, message: HumanMessage) -> bool:
        """Whoever saw a turn fail, or cancelled it, and then says something else has moved on from it."""
        return not self._saw_it_stop or self._knows(message) or self.snapshot.holds_input

    async def _finish_earlier_turn(self, message: HumanMessage) -> None:
        log.warning("An earlier turn is unfinished. Completing it first.")
        before = len(self.snapshot.values["messages"])
        try:
            await self._continue(None)
        except (ModelError, SourceError) as error:
            log.warning("It failed again, and its message stays unanswered: %s", error)
            await self.load()
            return
        replies = [each for each in self.snapshot.values["messages"][before:] if each.type == "ai"]
        if replies and not self._knows(message):
            log.warning("Its reply:\n%s", replies[-1].text)
            # The message was written before that reply, so it cannot be a yes to what the reply asks.
            message.additional_kwargs["segue"] = {**marks(message), "crossed": True}

    async def _continue(self, listener: Listener | None) -> None:
        from langgraph.types import Command

        failures = list(self.snapshot.failures)
        await self._run(Command(update={"events": failures}) if failures else None, listener)

    async def _run(self, given: Any, listener: Listener | None) -> None:
        graph, values = await self.engine.graph(), self.snapshot.values
        modes: Any = ["values", "messages", "custom"] if listener else ["values"]
        self._saw_it_stop = True
        # The default durability writes in the background, and a kill can then lose the user's message.
        stream: Any = graph.astream(given, self.config, stream_mode=modes, durability="sync")
        async with aclosing(stream):
            async for mode, chunk in stream:
                if mode == "values":
                    values = chunk if "messages" in chunk else values
                elif listener and (update := as_update(mode, chunk)):
                    listener(update)
        self._saw_it_stop = False
        entry = await self.engine.index.refresh(self.thread_id)
        self.snapshot = Snapshot(values, entry["checkpoint_id"] if entry else None)


def as_update(mode: str, chunk: Any) -> Token | Event | None:
    if mode == "custom":
        return Event.model_validate(chunk)
    message = chunk[0]
    is_token = isinstance(message, AIMessageChunk) and message.text
    return Token(text=message.text, message_id=str(message.id)) if is_token else None


def _snapshot_of(state: Any) -> Snapshot:
    """From `state.tasks`: `state.next` leaves out steps whose writes are stored but not checkpointed."""
    tasks = [task for task in state.tasks if task.name != "review_context" or task.result]
    checkpoint_id, number = (
        state.config["configurable"]["checkpoint_id"],
        state.values["turn"].get("number", 0),
    )
    failures: list[records.Event] = [
        {**records.new_event("failed", number, task.name, error=str(task.error)), "id": f"failed-{task.id}"}
        for task in tasks
        if task.error and task.name in AGENTS
    ]
    return Snapshot(state.values, checkpoint_id, tuple(task.name for task in tasks), tuple(failures))
