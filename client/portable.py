"""A thread as a file: JSON that can be imported again, or Markdown to read."""

import json
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints
from uuid import UUID

from langchain_core.messages import messages_from_dict, messages_to_dict
from pydantic import TypeAdapter, ValidationError

from ..state.listing import ThreadInfo
from ..state.text import inline
from ..state.thread import Values, has_context, opening_of
from ..utils.errors import InvalidInput
from ..utils.format import require_readable
from .turn import turn_of

FORMAT = "segue-thread"
MAX_IMPORT_BYTES = 100_000_000


def to_json(thread_id: str, state: Values) -> str:
    plain = {**state, "messages": messages_to_dict(state["messages"]), "project_context": opening_of(state)}
    return json.dumps({"format": FORMAT, "thread_id": thread_id, "state": plain}, indent=1)


def to_markdown(thread_id: str, state: Values) -> str:
    info = ThreadInfo.of(thread_id, state, "")
    parts = [
        f"# {inline(info.name or info.title)}",
        f"Thread `{thread_id}`, {info.status.replace('_', ' ')}.",
    ]
    if context := info.context:
        terms = inline(", ".join(context.entities))
        parts.append(
            f"Context: {context.domain} / {context.intent} / {context.complexity}. Key terms: {terms}."
        )
    turn = 0
    for message in state["messages"]:
        turn += message.type == "human"
        parts.append(f"## Turn {turn}: you" if message.type == "human" else "### Segue")
        parts.append(message.text)
    return "\n\n".join(parts) + "\n"


def read_export(source: str | Path) -> tuple[str | None, dict[str, Any]]:
    """The thread's id, if it can be kept, and its state. `source` is a path or the JSON itself."""
    is_json = isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("{")
    name = "The text" if is_json else str(source)
    try:
        exported = json.loads(_within_limit(str(source).lstrip("\ufeff")) if is_json else _read(Path(source)))
    except OSError as error:
        raise InvalidInput(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    except InvalidInput:
        raise
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{name} is not valid JSON ({error}). Export the thread again as JSON.") from None
    if not (isinstance(exported, dict) and exported.get("format") == FORMAT):
        raise InvalidInput(f"{name} is not a Segue thread. Make one with `segue threads export --json`.")
    try:
        state = _checked_state(exported["state"])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        flaw = (
            error.errors()[0]["msg"]
            if isinstance(error, ValidationError)
            else f"{type(error).__name__}: {error}"
        )
        raise InvalidInput(
            f"{name} is damaged ({flaw.splitlines()[0][:120]}). Export the thread again."
        ) from None
    try:
        return str(UUID(exported.get("thread_id"))), state
    except (ValueError, TypeError, AttributeError):
        return None, state


def _read(path: Path) -> bytes:
    with path.expanduser().open("rb") as file:
        return _within_limit(file.read(MAX_IMPORT_BYTES + 1))


def _within_limit(content: Any) -> Any:
    if len(content) > MAX_IMPORT_BYTES:
        raise InvalidInput(f"The thread is over the import limit of {MAX_IMPORT_BYTES // 10**6} MB.")
    return content


def _checked_state(given: dict[str, Any]) -> dict[str, Any]:
    """Nothing is written until all of it has been checked, as one bad record could break every later read."""
    require_readable(given)
    for required in ("schema_version", "messages", "turn", "profile"):
        if required not in given:
            raise ValueError(f"it has no {required}")
    state = {key: check.validate_python(given[key]) for key, check in _checks().items() if key in given}
    state["messages"] = messages_from_dict(given["messages"])
    known = {message.id for message in state["messages"]}
    turns = [state["turn"], *([state["profile"]["opening"]] if has_context(state) else [])]
    if any(not turn.get("answered") and turn.get("query_id") not in {None, *known} for turn in turns):
        raise ValueError("a turn's message is missing")
    turn_of("", state)  # Raises for a route, a card or an artifact that a turn could not show.
    json.dumps(given, ensure_ascii=False).encode()
    return state


@cache
def _checks() -> dict[str, TypeAdapter[Any]]:
    from ..state.workflow import State

    return {key: TypeAdapter(kind) for key, kind in get_type_hints(State).items() if key != "messages"}
