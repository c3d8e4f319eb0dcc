"""The records that a thread stores. All are plain JSON data, and part of the stored format."""

import secrets
from datetime import UTC, datetime
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from .vocabulary import Agent

ANALYZED = "CONVERSATION_ANALYZED_FOR_AGENT"

EventType = Literal[
    "CONVERSATION_ANALYZED_FOR_AGENT",
    "suggested",
    "confirmed",
    "declined",
    "ignored",
    "started",
    "progress",
    "completed",
    "failed",
    "feedback",
    "context",
]


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Usage(TypedDict):
    llm_calls: int
    input_tokens: int
    output_tokens: int


def add_usage(*parts: Usage | None) -> Usage:
    present = [part for part in parts if part]
    return {
        "llm_calls": sum(part["llm_calls"] for part in present),
        "input_tokens": sum(part["input_tokens"] for part in present),
        "output_tokens": sum(part["output_tokens"] for part in present),
    }


class Citation(TypedDict):
    """The citation at index i is `[i + 1]` in its artifact's Markdown."""

    source: str
    location: str
    quote: str


class Draft(TypedDict):
    """What a specialist hands back."""

    kind: Agent
    title: str
    summary: str
    """The finding or the decision in a sentence or two; later prompts carry it."""
    markdown: str
    abstained: bool
    partial: bool
    citations: list[Citation]


class Artifact(Draft):
    """A draft as kept in a thread. A revision is a new artifact, so the earlier version stays."""

    id: str
    turn: int
    version: int
    revises: str | None


class Event(TypedDict):
    id: str
    type: EventType
    turn: int
    at: str
    agent: NotRequired[Agent]
    data: dict[str, Any]


def new_event(kind: EventType, turn: int, agent: Agent | None = None, **data: Any) -> Event:
    event: Event = {"id": short_id(), "type": kind, "turn": turn, "at": timestamp(), "data": data}
    return {**event, "agent": agent} if agent else event


def short_id() -> str:
    return secrets.token_hex(6)
