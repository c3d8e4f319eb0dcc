"""Reads the message formats that detectors accept into one plain form."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from langchain_core.messages import BaseMessage

from ..utils.errors import InvalidInput

History = Sequence[BaseMessage | Mapping[str, Any]]
Speaker = Literal["user", "assistant"]

_SPEAKERS: dict[str, Speaker] = {
    "user": "user",
    "human": "user",
    "humanmessagechunk": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "aimessagechunk": "assistant",
}
_UNSPOKEN = {"system", "developer", "tool", "function"}


class Utterance(NamedTuple):
    role: Speaker
    text: str
    options: tuple[str, ...] = ()
    """The label and the input text of each option that a watsonx Orchestrate message offers."""


def require_text(value: object, name: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InvalidInput(f"The {name} is empty or is not text. Pass a string with something in it.")
    return value.strip()


def read_history(history: History) -> list[Utterance]:
    """What the user and the assistant said. System messages, tool traffic and empty turns are left out."""
    if isinstance(history, str | bytes) or not isinstance(history, Sequence):
        raise InvalidInput(f"The history is of type {type(history).__name__}. Pass a list of messages.")
    utterances = []
    for number, message in enumerate(history, start=1):
        try:
            utterance = _read_message(message)
        except (AttributeError, KeyError, TypeError) as error:
            raise InvalidInput(
                f"Message {number} of the history is malformed. Pass a LangChain message, or a dict with "
                "a `role` (user, assistant, system or tool) and a `content` that is text or a list of blocks."
            ) from error
        if utterance and utterance.text:
            utterances.append(utterance)
    return utterances


def _read_message(message: BaseMessage | Mapping[str, Any]) -> Utterance | None:
    if isinstance(message, BaseMessage):
        role, content = getattr(message, "role", message.type), message.content
    else:
        role = message.get("role") or message["type"]
        content = (message.get("content") or "") if message.get("tool_calls") else message["content"]
    if role.lower() in _UNSPOKEN:
        return None
    if not isinstance(content, str | list):
        raise TypeError(content)
    lines: list[Any] = []
    options: list[Any] = []
    for block in [content] if isinstance(content, str) else content:
        if isinstance(block, str):
            lines.append(block)
        elif (kind := block.get("response_type") or block["type"]) == "text":
            lines.append(block["text"])
        elif kind == "option":
            lines.append(block.get("title") or "")
            for option in block["options"]:
                lines.append(option["label"])
                options += [option["label"], option["value"]["input"]["text"]]
    return Utterance(_SPEAKERS[role.lower()], "\n".join(lines).strip(), tuple(map(str.strip, options)))


def last_said(utterances: Sequence[Utterance], role: Speaker) -> str:
    return next((each.text for each in reversed(utterances) if each.role == role), "")


def shorten(text: str, limit: int) -> str:
    """At most about `limit` characters, from the start and the end."""
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} … {text[-limit // 3 :]}"


def transcript(utterances: Sequence[Utterance]) -> str:
    return "\n".join(f"{each.role}: {' '.join(shorten(each.text, 600).split())}" for each in utterances)
