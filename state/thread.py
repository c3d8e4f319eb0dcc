"""The small parts of a thread's state, and what follows from them. Importing this needs no LangGraph."""

from collections.abc import Mapping
from typing import Any

from typing_extensions import TypedDict

from .records import Usage
from .vocabulary import Agent, Status

SCHEMA_VERSION = 1
KEPT_OPENING_CHARS = 2000
CARD_TURNS = 3
"""How long an ignored card lasts."""
MUTED_TURNS = 6
"""How long a declined specialist is not offered."""

Values = Mapping[str, Any]
"""A thread's state as a step or a client reads it."""
Update = dict[str, Any]

CONTEXT_KEYS = {
    "domain": "project_domain",
    "intent": "project_intent",
    "complexity": "project_complexity",
    "entities": "detected_entities",
}


class Profile(TypedDict, total=False):
    name: str | None
    session_type: str
    opening: "TurnState"
    """The first turn, which is answered once the context is approved."""
    sources: list[str]
    web: bool
    skills: list[str]


class Suggestion(TypedDict):
    id: str
    inflection: dict[str, Any]
    places: list[str]
    skills: list[str]
    shown: int
    """The last turn whose reply ended with this card."""


class Run(TypedDict, total=False):
    """Consent to run a specialist: from a confirmed card, an explicit command or auto-run."""

    agent: Agent
    question: str
    rider: str | None
    target_file: str | None
    trigger: str
    suggestion_id: str | None


class TurnState(TypedDict, total=False):
    """What the steps have found out about the current message. The routing rules read only this."""

    number: int
    query_id: str
    answered: bool
    several: bool
    """More than one message came in this input. The last is the query."""
    settings: dict[str, Any]
    review: str | None
    changes: dict[str, Any] | None
    confirmation: str
    declined: str
    follow_up: dict[str, Any]
    revises: bool
    small_talk: bool
    offer: Suggestion
    hint: str
    searches: list[str]
    run: Run | None


class Counters(TypedDict, total=False):
    routed_turns: int
    muted_through: dict[str, int]


class Summary(TypedDict, total=False):
    text: str
    covers: int
    """How many messages from the start of the transcript the text stands for."""


class Spending(TypedDict, total=False):
    turn: int
    latest: Usage
    total: Usage


def has_context(state: Values) -> bool:
    return bool(state.get("context_version"))


def is_approved(state: Values) -> bool:
    return has_context(state) and state.get("approved_version") == state["context_version"]


def context_of(state: Values) -> dict[str, Any]:
    return {field: state.get(key) for field, key in CONTEXT_KEYS.items()}


def status_of(state: Values) -> Status:
    if has_context(state) and not is_approved(state):
        return "awaiting_review"
    return "awaiting_confirmation" if state.get("suggestion") else "ready"


def has_findings(state: Values) -> bool:
    """Whether the thread is on a specialist's route, with a result that a follow-up can be answered from."""
    return state["route"] != "chat" and bool(state["artifacts"]) and not state["artifacts"][-1]["abstained"]


def opening_of(state: Values) -> str:
    opening = state.get("project_context") or ""
    return opening["kept"] if isinstance(opening, dict) else opening


def subject_of(inflection: Mapping[str, Any]) -> str:
    return inflection.get("suggested_topic") or inflection.get("suggested_target") or ""


def amend_turn(state: Values, **facts: Any) -> Update:
    return {"turn": {**state["turn"], **facts}}
