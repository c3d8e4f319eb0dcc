"""Starts a specialist that the user has consented to. A step of its own, so that `started` is stored."""

from ..detectors.history import read_history
from ..detectors.subject import earlier_subject
from ..state.records import short_id
from ..state.text import clip, one_line
from ..state.thread import Run, Update, Values, amend_turn, opening_of, subject_of
from .conversation import command_text, recent_lines
from .events import emit
from .learning import index_outcomes
from .offers import close_card
from .services import Services

MAX_QUESTION_CHARS = 20_000


async def dispatch(_services: Services, state: Values) -> Update:
    if not state["turn"].get("run"):
        return {}
    run: Run = state["turn"]["run"].copy()
    agent, number, card = state["turn"]["run"]["agent"], state["turn"]["number"], state.get("suggestion")
    events = []
    if card:
        # `/research` on a research card accepts it; any other run leaves the card behind.
        accepts = card["inflection"]["suggested_agent"] == agent and run.get("trigger") == "command"
        events.append(close_card(card, "confirmed" if accepts else "ignored", number))
        if accepts:
            run["suggestion_id"] = card["id"]
    if not run.get("question"):
        offered = subject_of(card["inflection"]) if card and run.get("suggestion_id") == card["id"] else ""
        run["question"] = clip(command_text(state) or offered or _current_subject(state), MAX_QUESTION_CHARS)
    run["suggestion_id"] = run.get("suggestion_id") or short_id()
    facts = {"suggestion_id": run["suggestion_id"], "trigger": run.get("trigger")}
    events.append(emit("started", number, agent, subject=one_line(run.get("question", ""), 200), **facts))
    await index_outcomes(state, events)
    return {"suggestion": None, "events": events, **amend_turn(state, run=run)}


def _current_subject(state: Values) -> str:
    history = recent_lines(state, 8)
    return (earlier_subject(read_history(history)) if history else "") or opening_of(state)
