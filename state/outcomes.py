"""What became of each suggestion, and how that moves a specialist's threshold."""

import math
from collections.abc import Iterable

from typing_extensions import TypedDict

from .records import Event
from .vocabulary import Agent

# Each outcome adds to a specialist's resistance, or takes from it.
_WEIGHT = {"declined": 1, "ignored": 0.25, "confirmed": -1.5, "requested": -1.5}
_FEEDBACK_WEIGHT = {"helpful": -0.5, "not_needed": 2, "wrong_agent": 2, "too_early": 1, "too_late": -1}
_LEAST_RESISTANCE, _MOST_RESISTANCE = -5, 12
_GRACE = 2
"""One or two refusals say little about a person, so they move nothing."""


class Outcome(TypedDict):
    id: str
    agent: Agent
    type: str
    confidence: float | None
    result: str
    """confirmed, declined, ignored or pending for a card; requested or auto_run for a run without one."""
    accepted: bool
    feedback: str | None
    at: str


def outcomes_in(events: Iterable[Event]) -> list[Outcome]:
    found: dict[str, Outcome] = {}
    for event in events:
        kind, data = event["type"], event["data"]
        known = found.get(data.get("suggestion_id", ""))
        if "agent" in event and (kind == "suggested" or (kind == "started" and not known)):
            unasked = "auto_run" if data.get("trigger") == "auto_run" else "requested"
            found[data["suggestion_id"]] = {
                "id": data["suggestion_id"],
                "agent": event["agent"],
                "type": data.get("inflection_type", unasked),
                "confidence": data.get("confidence"),
                "result": "pending" if kind == "suggested" else unasked,
                "accepted": kind == "started",
                "feedback": None,
                "at": event["at"],
            }
        elif known and kind in ("confirmed", "declined", "ignored"):
            known.update(result=kind, accepted=kind == "confirmed", at=event["at"])
        elif known and kind == "feedback":
            known["feedback"] = data["feedback"]
    return list(found.values())


def adapted_threshold(base: float, agent: Agent, outcomes: Iterable[Outcome]) -> float:
    """From 0.75 it can fall to 0.66 or rise to 0.999. It moves in log-odds, as confidences crowd near 1."""
    resistance = 0.0
    for outcome in sorted((each for each in outcomes if each["agent"] == agent), key=lambda each: each["at"]):
        resistance += _WEIGHT.get(outcome["result"], 0) + _FEEDBACK_WEIGHT.get(outcome["feedback"] or "", 0)
        resistance = min(max(resistance, _LEAST_RESISTANCE), _MOST_RESISTANCE)
    shift = 0.6 * max(resistance - _GRACE, 0) + 0.15 * min(resistance + _GRACE, 0)
    if not shift or base in (0, 1):
        return base
    odds = base / (1 - base) * math.exp(shift)
    return max(round(odds / (1 + odds), 3), min(base, 0.5))
