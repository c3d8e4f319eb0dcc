"""Keeps a specialist's draft in the thread and posts it in the chat."""

from typing import Any, cast

from ..state.messages import say
from ..state.records import Artifact, Draft, short_id
from ..state.thread import Update, Values, amend_turn


def as_draft(artifact: Artifact) -> Draft:
    fields: dict[str, Any] = dict(artifact)
    return cast(Draft, {key: fields[key] for key in Draft.__annotations__})


def post(state: Values, draft: Draft, *, lead: str = "", revises: Artifact | None = None) -> Update:
    artifact: Artifact = {
        **draft,
        "id": short_id(),
        "turn": state["turn"]["number"],
        "version": revises["version"] + 1 if revises else 1,
        "revises": revises["id"] if revises else None,
    }
    text = f"{lead}\n\n{draft['markdown']}" if lead else draft["markdown"]
    return {
        "artifacts": [artifact],
        "messages": [say(text, "artifact", artifact_id=artifact["id"])],
        "route": draft["kind"],
        **amend_turn(state, answered=True),
    }
