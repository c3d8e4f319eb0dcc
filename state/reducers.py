"""How writes fold into state. None of them raises: a stored write is replayed at every later read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages

from .messages import marks


def last_wins(_old: Any, new: Any) -> Any:
    """Without a reducer, two `Command(update=…)` writes at one checkpoint break the thread."""
    return new


def keep_opening(old: Any, new: Any) -> Any:
    """Input to `project_context` waits beside the kept value until `receive` has made it a message."""
    if isinstance(new, dict) and "kept" in new:
        return new["kept"]
    return {"kept": old["kept"] if isinstance(old, dict) else old, "incoming": new}


def append_messages(transcript: list[BaseMessage], writes: Sequence[Any]) -> list[BaseMessage]:
    """Append-only: a known id is replaced only by Segue's own marked copy, so a resend changes nothing."""
    merged = list(transcript)
    position = {message.id: index for index, message in enumerate(merged)}
    for message in _messages_in(writes):
        if not message.id:
            # By position, so that every replay gives the same id.
            message = message.model_copy(update={"id": f"message-{len(merged)}"})
        if message.id not in position:
            position[message.id] = len(merged)
            merged.append(message)
        elif "kind" in marks(message) and message.text == merged[position[message.id]].text:
            merged[position[message.id]] = message
    return merged


def _messages_in(writes: Sequence[Any]) -> Iterator[BaseMessage]:
    for write in writes:
        for item in write if isinstance(write, list) else [write]:
            with suppress(ValueError, TypeError, KeyError, NotImplementedError):
                message = item if isinstance(item, BaseMessage) else convert_to_messages([item])[0]
                if message.type != "remove":
                    yield message


def append_records(records: list[Any], writes: Sequence[Any]) -> list[Any]:
    """Each id once, since Studio's state editor writes a step's whole output again."""
    merged = {record["id"]: record for record in records}
    for write in writes:
        for record in write if isinstance(write, list) else []:
            if isinstance(record, dict) and isinstance(record.get("id"), str):
                merged.setdefault(record["id"], record)
    return list(merged.values())
