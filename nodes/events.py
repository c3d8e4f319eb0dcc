"""Lifecycle events. Each goes on the `custom` stream as it happens, and into the thread with its step."""

from typing import Any

from langgraph.config import get_stream_writer

from ..state.records import Event, EventType, new_event
from ..state.vocabulary import Agent


def emit(kind: EventType, turn: int, agent: Agent | None = None, **data: Any) -> Event:
    event = new_event(kind, turn, agent, **data)
    get_stream_writer()(event)
    return event


def report_progress(agent: Agent, text: str) -> list[str]:
    """For a specialist's step: the result is its update to `progress`."""
    get_stream_writer()({"type": "progress", "agent": agent, "data": {"text": text}})
    return [text]
