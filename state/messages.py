"""The transcript's messages, and the marks that Segue keeps on them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeVar
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage

from .assignment import Line

MAX_MESSAGE_CHARS = 200_000

Kind = Literal["reply", "artifact", "search", "review", "correction", "notice"]
_ASIDES = ("review", "correction", "notice")
_CITING = re.compile(r"^(?:- “.*|- \[\d+\] .*|## .*\bsources\b.*)\n*| \[\d+\](?:\[\d+\])*", re.MULTILINE)
Message = TypeVar("Message", bound=BaseMessage)


def problem_with(text: str) -> str | None:
    if len(text) > MAX_MESSAGE_CHARS:
        return (
            f"The message has {len(text):,} characters, over the limit of {MAX_MESSAGE_CHARS:,}. "
            "Save it as a file and name that as a source."
        )
    return None if text.strip(" \t\r\n\u00a0\u200b\u3000\ufeff") else "The message is empty. Type some text."


def marks(message: BaseMessage) -> dict[str, Any]:
    found = message.additional_kwargs.get("segue")
    return found if isinstance(found, dict) else {}


def marked(message: Message, kind: Kind) -> Message:
    return message.model_copy(
        update={"additional_kwargs": {**message.additional_kwargs, "segue": {"kind": kind}}}
    )


def say(text: str, kind: Kind, *, card: str = "", id: str | None = None, **more: Any) -> AIMessage:
    """A card is part of the text, for clients that show only text; `card_at` lets others draw their own."""
    if card:
        more["card_at"] = len(text)
        text = f"{text}\n\n{card}" if text else card
    return AIMessage(text, id=id or str(uuid4()), additional_kwargs={"segue": {"kind": kind, **more}})


def body(message: BaseMessage) -> str:
    """The text without its card."""
    card_at = marks(message).get("card_at")
    return message.text[:card_at] if isinstance(card_at, int) else str(message.text)


def is_talk(message: BaseMessage) -> bool:
    """False for review exchanges, corrections and notices, which no detector or prompt sees."""
    return message.type in ("human", "ai") and marks(message).get("kind") not in _ASIDES


def gist(message: BaseMessage) -> str:
    """The text as later prompts see it. A model that is shown citations forges them in its own replies."""
    text = body(message)
    if marks(message).get("kind") == "artifact" or marks(message).get("cites"):
        text = _CITING.sub("", text.partition("\n\n---\n\n")[0])
    return text.strip()


def lines_backwards(messages: Sequence[AnyMessage], *, without: str | None = None) -> Iterator[Line]:
    for message in reversed(messages):
        if message.id != without and is_talk(message) and (text := gist(message)):
            yield {"role": "user" if message.type == "human" else "assistant", "content": text}


def count_turns(messages: Sequence[AnyMessage]) -> int:
    return sum(message.type == "human" for message in messages)
