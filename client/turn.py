"""What a caller gets back: a `Turn`, and on a stream the `Token`s and `Event`s before it."""

from typing import Any

from langchain_core.messages import AnyMessage
from pydantic import BaseModel, PrivateAttr

from ..state.detections import InflectionResult
from ..state.listing import Context, Usage
from ..state.messages import count_turns
from ..state.thread import Values, status_of
from ..state.vocabulary import Agent, Route, Status


class Citation(BaseModel):
    source: str
    location: str
    quote: str


class Artifact(BaseModel):
    kind: Agent
    markdown: str
    abstained: bool
    citations: list[Citation]
    title: str
    summary: str
    partial: bool
    id: str = ""
    turn: int = 0
    version: int = 1
    revises: str | None = None


class FollowUp(BaseModel):
    is_follow_up: bool
    detection_type: str
    confidence: float


class Event(BaseModel):
    type: str
    agent: str | None = None
    data: dict[str, Any] = {}
    turn: int | None = None
    at: str | None = None


class SkillInfo(BaseModel):
    name: str
    description: str
    origin: str
    active: bool


class Token(BaseModel):
    """A piece of the reply. A new `message_id` means that the model started again; `Turn.reply` is final."""

    text: str
    message_id: str


class Turn(BaseModel):
    thread_id: str
    reply: str
    status: Status
    context: Context | None
    route: Route
    follow_up: FollowUp | None = None
    suggestion: InflectionResult | None = None
    artifact: Artifact | None = None
    usage: Usage = Usage()
    _replies: list[AnyMessage] = PrivateAttr([])
    """The messages behind `reply`, with the marks that the terminal draws cards from."""


StreamItem = Token | Event | Turn


def replies_to(messages: list[AnyMessage], message_id: str | None) -> tuple[int, list[AnyMessage]]:
    """The number of the turn that this message opened, or of the latest, and Segue's messages in it."""
    replies: list[AnyMessage] = []
    for index in range(len(messages) - 1, -1, -1):
        message = messages[index]
        if message.type == "ai":
            replies.insert(0, message)
        elif message.type == "human" and message_id in (None, message.id):
            return count_turns(messages[: index + 1]), replies
        elif message.type == "human":
            replies = []
    return 0, []


def suggestion_of(state: Values) -> InflectionResult | None:
    card = state.get("suggestion")
    return InflectionResult.model_validate(card["inflection"]) if card else None


def turn_of(thread_id: str, state: Values, message_id: str | None = None) -> Turn:
    number, replies = replies_to(state.get("messages", []), message_id)
    turn, spent = state.get("turn") or {}, state.get("usage") or {}
    made = [artifact for artifact in state.get("artifacts", []) if artifact["turn"] == number]
    result = Turn(
        thread_id=thread_id,
        reply="\n\n".join(message.text for message in replies),
        status=status_of(state),
        context=Context.of(state),
        route=state.get("route") or "chat",
        follow_up=turn.get("follow_up") if turn.get("number") == number else None,
        suggestion=suggestion_of(state),
        artifact=Artifact.model_validate(made[-1]) if made else None,
        usage=Usage(**spent["latest"]) if spent.get("turn") == number else Usage(),
    )
    result._replies = replies
    return result
