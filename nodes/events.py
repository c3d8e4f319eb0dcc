"""Lifecycle events. Each goes on the `custom` stream as it happens, and into the thread with its step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

from langgraph.config import get_stream_writer

from ..state.records import Event, EventType, new_event
from ..state.vocabulary import Agent

_relay: ContextVar[Callable[[Any], None] | None] = ContextVar("segue_relay", default=None)


@contextmanager
def relaying_progress() -> Iterator[None]:
    """Puts a subgraph's progress on this graph's stream; otherwise only `subgraphs=True` would show it."""
    writer, here = get_stream_writer(), copy_context()
    token = _relay.set(lambda event: here.copy().run(writer, event))
    try:
        yield
    finally:
        _relay.reset(token)


def emit(kind: EventType, turn: int, agent: Agent | None = None, **data: Any) -> Event:
    event = new_event(kind, turn, agent, **data)
    get_stream_writer()(event)
    return event


def report_progress(agent: Agent, text: str) -> list[str]:
    """For a specialist's step: the result is its update to `progress`."""
    writer = _relay.get() or get_stream_writer()
    writer({"type": "progress", "agent": agent, "data": {"text": text}})
    return [text]
