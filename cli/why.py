"""Explains the last routing decision from the thread's events."""

from ..client.turn import Event
from ..state.records import ANALYZED

_DECIDERS = {"local": "the local model", "llm": "the chat model", "rule": "an exact rule"}
_EFFECTS = {
    "none": "No suggestion",
    "hint": "A tentative line",
    "card": "A card",
    "auto_run": "It ran unasked",
}
_TRIGGERS = {
    "card": "you confirmed its card",
    "command": "you gave the command",
    "auto_run": "auto-run is on",
}


def explain(events: list[Event]) -> list[str]:
    latest = [event for event in events if event.turn == events[-1].turn]
    lines = [line for event in latest for line in _lines(event)]
    return (
        [f"Turn {latest[0].turn}:", *(f"- {line}" for line in lines)]
        if lines
        else ["Nothing was routed yet."]
    )


def _by(detection_type: str, confidence: float) -> str:
    return f"{min(confidence, 0.99):.0%} sure, by {_DECIDERS.get(detection_type, detection_type)}"


def _lines(event: Event) -> list[str]:
    data = event.data
    if event.type == ANALYZED:
        follow_up = data["follow_up"]
        reading = "The opening message"
        if follow_up:
            kind = "A follow-up" if follow_up["is_follow_up"] else "A new topic"
            reading = f"{kind} ({_by(follow_up['detection_type'], follow_up['confidence'])})"
        return [
            f"{reading}, so the route was {data['route']}.",
            f"Need: {data['inflection_type']} ({_by(data['detection_type'], data['confidence'])}).",
            f"{_EFFECTS[data['effect']]}: {data['reason']}.",
        ]
    if event.type == "suggested":
        return [f"Offered {event.agent}. {data['card']['inflection']['reasoning']}"]
    if event.type == "started":
        return [f"Ran {event.agent}, as {_TRIGGERS[data['trigger']]}."]
    if event.type in ("declined", "ignored"):
        return [f"The {event.agent} card was {event.type}."]
    if event.type == "context":
        return [
            f"Context version {data['version']} {'is approved' if data['approved'] else 'awaits review'}."
        ]
    return []
