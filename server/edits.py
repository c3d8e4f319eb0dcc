"""What a remote caller may write into a thread.

Paths and consent live in the state, so every key is closed unless it is opened here. A closed key may
still be sent back as it is, because Studio's editor submits a step's whole output.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langgraph.types import Command, StateSnapshot

from ..state.outcomes import outcomes_in
from ..state.records import Event, new_event
from ..state.thread import CONTEXT_KEYS, Update, Values
from ..state.vocabulary import CONTEXT_VALUES, FEEDBACK
from ..state.workflow import Input
from ..utils.errors import InvalidInput


def _is_plain(value: Any) -> bool:
    """LangGraph reads some dicts as an order to replace a channel's whole value."""
    return not (
        isinstance(value, dict) and ("__overwrite__" in value or value.get("type") == "__overwrite__")
    )


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


_EDITABLE: dict[str, tuple[Callable[[Any], bool], str]] = {
    "human_decision": (lambda value: isinstance(value, str | dict | None), "approve, refine or null"),
    "context_feedback": (lambda value: isinstance(value, str | None), "text or null"),
    **{
        CONTEXT_KEYS[field]: (valid.__contains__, f"one of: {', '.join(valid)}")
        for field, valid in CONTEXT_VALUES.items()
    },
    "detected_entities": (
        lambda value: isinstance(value, list) and all(map(_is_text, value)),
        "a list of strings",
    ),
    "context_review_prompt": (_is_text, "text"),
    "context_refined": (lambda value: isinstance(value, bool), "true or false"),
    "messages": (lambda value: isinstance(value, list | dict | str), "a list of messages"),
    "project_context": (_is_text, "text"),
    "run_settings": (lambda value: isinstance(value, dict | None), "an object"),
}


def vetted_input(given: Any) -> Update | None:
    """Keys outside the input schema are dropped, as LangGraph would, but before they are stored."""
    if given is None:
        return None
    if not isinstance(given, dict):
        raise InvalidInput('The input must be an object, such as {"messages": [...]}.')
    known = {key: value for key, value in given.items() if key in Input.__annotations__ and value is not None}
    return {key: _checked(key, value) for key, value in known.items()}


def vetted_command(command: Command[Any], base: StateSnapshot) -> Command[Any]:
    targets = command.goto if isinstance(command.goto, list | tuple) else [command.goto]
    if not all(isinstance(target, str | None) for target in targets):
        raise InvalidInput("A goto cannot bring its own state on this server. Give a step's name alone.")
    if command.resume is not None and not base.tasks:
        # LangGraph would drop it and report success.
        raise InvalidInput("The thread is not paused, so there is nothing to resume. Send a message.")
    update = command.update
    if isinstance(update, list) and all(isinstance(pair, tuple) for pair in update):
        update = dict(update)
    return replace(command, update=vetted_edit(update, base))


def vetted_edit(values: Any, base: StateSnapshot) -> Any:
    """What is left to write at the checkpoint `base`, once unchanged values are taken out."""
    if values is None:
        return None
    if isinstance(values, Command):
        return vetted_command(values, base)
    if not isinstance(values, dict):
        raise InvalidInput('A state edit must be an object, such as {"human_decision": "approve"}.')
    outputs = [task.result for task in base.tasks if isinstance(task.result, dict)]
    edit: Update = {}
    for key, value in values.items():
        if any(key in output and output[key] == value for output in outputs):
            edit[key] = value
        elif base.values.get(key) == value or (key, value) == ("project_context", _kept(base.values)):
            continue
        elif key in ("events", "artifacts") and isinstance(value, list):
            if added := [record for record in value if record not in base.values.get(key, [])]:
                edit[key] = [_feedback(key, record, base.values) for record in added]
        else:
            edit[key] = _checked(key, value)
    return edit


def _kept(state: Values) -> dict[str, Any]:
    """How `receive` writes the opening message."""
    return {"kept": state.get("project_context")}


def _checked(key: str, value: Any) -> Any:
    if key not in _EDITABLE:
        raise InvalidInput(
            f"{key[:80]!r} cannot be changed through the server. Decide with human_decision, "
            f"name sources in the run's context, or edit one of: {', '.join(_EDITABLE)}."
        )
    fits, wanted = _EDITABLE[key]
    if not (fits(value) and _is_plain(value)):
        raise InvalidInput(f"{key} must be {wanted}.")
    return value


def _feedback(key: str, record: Any, state: Values) -> Event:
    """Rebuilt from its two facts, since every later turn reads the events."""
    if not (key == "events" and isinstance(record, dict) and record.get("type") == "feedback"):
        raise InvalidInput(f"{key} cannot be changed through the server, except to add a feedback event.")
    data = record["data"] if isinstance(record.get("data"), dict) else {}
    if data.get("feedback") not in FEEDBACK:
        raise InvalidInput(f"The event's data.feedback must be one of: {', '.join(FEEDBACK)}.")
    for outcome in outcomes_in(state.get("events", [])):
        if outcome["id"] == data.get("suggestion_id"):
            facts = {"suggestion_id": outcome["id"], "feedback": data["feedback"]}
            event = new_event("feedback", state["turn"]["number"], outcome["agent"], **facts)
            return {**event, "id": record["id"]} if _is_text(record.get("id")) else event
    raise InvalidInput("The event's data.suggestion_id must be that of a suggestion or run on this thread.")
