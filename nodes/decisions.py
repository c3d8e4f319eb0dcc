"""Reads a review decision in any of the shapes that callers and UIs send. It never raises."""

import re
from dataclasses import dataclass
from typing import Any

from ..state.thread import CONTEXT_KEYS, Values, context_of

_APPROVALS = ("approve", "accept")
_REFINEMENTS = ("refine", "edit", "reject", "response")


@dataclass(frozen=True)
class Decision:
    reply: str | None
    """The decision as a person would have typed it; None if it cannot be read."""
    version: Any = None


def request_for(state: Values) -> dict[str, Any]:
    """The interrupt's payload, in the form that Agent Chat UI (`args`) and Agent Inbox (`arguments`) draw."""
    context = context_of(state)
    fields = {**context, "entities": ", ".join(context["entities"] or [])}
    action = {"name": "review_context", "args": fields, "arguments": fields}
    return {
        "action_requests": [{**action, "description": state["context_review_prompt"]}],
        "review_configs": [
            {"action_name": "review_context", "allowed_decisions": ["approve", "edit", "reject"]}
        ],
        "context_version": state["context_version"],
    }


def decision_in_state(state: Values) -> Decision | None:
    """What an operator set by editing the state."""
    chosen = state.get("human_decision")
    if not chosen:
        return None
    fields = chosen if isinstance(chosen, dict) else {"decision": chosen}
    return read_decision({"context_feedback": state.get("context_feedback"), **fields}, state)


def read_decision(value: Any, state: Values) -> Decision:
    if isinstance(value, str):
        return Decision(value.strip() or None)
    if isinstance(value, list) and len(value) == 1:
        return read_decision(value[0], state)
    if not isinstance(value, dict):
        return Decision(None)
    version = value.get("context_version", value.get("version"))
    if "decisions" in value:
        inner = read_decision(value["decisions"], state)
        return Decision(inner.reply, inner.version if version is None else version)
    kind = str(_first(value, "human_decision", "decision", "type", "action")).strip().lower()
    if kind in _APPROVALS:
        return Decision("approve", version)
    if kind == "text":
        return Decision(read_decision(value.get("text"), state).reply, version)
    if kind not in _REFINEMENTS:
        return Decision(None, version)
    detail = _first(value, "edited_action", "args", "context_feedback", "feedback", "message") or value
    if isinstance(detail, dict):
        return Decision(f"refine: {edits}" if (edits := _edits(detail, state)) else "refine", version)
    words = read_decision(detail, state).reply or ""
    # Words sent with a refusal must not read as an approval, whatever they say.
    as_typed = kind == "response" or words.lower().startswith("refine")
    return Decision((words if as_typed else f"refine: {words}") or None, version)


def _first(value: dict[str, Any], *keys: str) -> Any:
    return next((value[key] for key in keys if value.get(key)), None)


def _edits(action: dict[str, Any], state: Values) -> str:
    """Both UIs send back every field, each as a string."""
    inner = _first(action, "args", "arguments")
    edited, current = inner if isinstance(inner, dict) else action, context_of(state)
    changes = []
    for field, key in CONTEXT_KEYS.items():
        value = edited.get(field, edited.get(key))
        if value is not None and _terms(value) != _terms(current[field]):
            changes.append(f"{field}={', '.join(_terms(value))}")
    return ", ".join(changes)


def _terms(value: Any) -> list[str]:
    return [
        term
        for part in str(value).split(",")
        if (term := re.sub(r"^[\s\[\"']+|[\s\]\"']+$", "", part).lower())
    ]
