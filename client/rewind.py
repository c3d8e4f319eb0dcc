"""A thread's state as it stood after an earlier turn.

It is rebuilt from the transcript and the events, not from old checkpoints, which an imported or a forked
thread doesn't have.
"""

from typing import Any

from ..state.messages import count_turns, marks
from ..state.records import ANALYZED, Event
from ..state.thread import CONTEXT_KEYS, MUTED_TURNS, Suggestion, Values
from ..utils.errors import InvalidInput


def rewind(state: Values, turn: int | None) -> dict[str, Any]:
    starts = [index for index, message in enumerate(state["messages"]) if message.type == "human"]
    # The copy has spent nothing, and a name belongs to one thread.
    copy = {**state, "profile": {**state["profile"], "name": None}, "usage": {}}
    if turn is None or turn == len(starts):
        return copy
    if not (isinstance(turn, int) and 1 <= turn < len(starts)):
        raise InvalidInput(f"There is no turn {turn!r}. This thread has turns 1 to {len(starts)}.")
    messages = state["messages"][: starts[turn]]
    events = [event for event in state["events"] if event["turn"] <= turn]
    artifacts = [artifact for artifact in state["artifacts"] if artifact["turn"] <= turn]
    analyses = [event for event in events if event["type"] == ANALYZED]
    routes = [(each["turn"], each["data"]["route"]) for each in analyses]
    routes += [(each["turn"], each["kind"]) for each in artifacts]
    declined = [event for event in events if event["type"] == "declined"]
    return {
        **copy,
        **_context(events, messages),
        "messages": messages,
        "events": events,
        "artifacts": artifacts,
        "route": sorted(routes, key=lambda route: route[0])[-1][1] if routes else "chat",
        "suggestion": _pending_card(events, messages),
        "turn": {"number": turn, "answered": True},
        "counters": {
            "routed_turns": max(len(analyses) - 1, 0),
            "muted_through": {event.get("agent"): event["turn"] + MUTED_TURNS for event in declined},
        },
        "summary": state["summary"] if state["summary"].get("covers", 0) <= len(messages) else {},
        "human_decision": None,
    }


def _context(events: list[Event], messages: list[Any]) -> dict[str, Any]:
    changes = [event["data"] for event in events if event["type"] == "context"]
    if not changes:
        return {
            "context_version": 0,
            "approved_version": None,
            "context_refined": False,
            "project_context": "",
        }
    latest = changes[-1]
    prompts = [
        message for message in messages if message.type == "ai" and marks(message).get("kind") == "review"
    ]
    return {
        **{key: latest["context"][field] for field, key in CONTEXT_KEYS.items()},
        "context_version": latest["version"],
        "approved_version": latest["version"] if latest["approved"] else None,
        "context_refined": latest["version"] > 1,
        "context_review_prompt": "" if latest["approved"] else prompts[-1].content,
    }


def _pending_card(events: list[Event], messages: list[Any]) -> Suggestion | None:
    moves = [event for event in events if event["type"] in ("suggested", "confirmed", "declined", "ignored")]
    if not moves or moves[-1]["type"] != "suggested":
        return None
    card: Suggestion = moves[-1]["data"]["card"]
    showings = [
        index for index, message in enumerate(messages) if marks(message).get("suggestion_id") == card["id"]
    ]
    return {**card, "shown": count_turns(messages[: showings[-1]])}
