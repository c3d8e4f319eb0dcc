"""Wraps a specialist's subgraph: hands it what it needs, and keeps only what is new."""

from typing import Any

from langchain_core.runnables import Runnable

from ..state.assignment import Assignment
from ..state.records import Draft, new_event
from ..state.thread import Update, Values
from ..state.vocabulary import Agent
from ..utils.dual import blocking, call
from ..utils.errors import SegueError
from .artifacts import as_draft, post
from .briefing import briefing
from .conversation import history_budget, history_within
from .events import emit, relaying_progress
from .places import thread_sources
from .services import Services
from .step import Step

_EARLIER_ARTIFACTS = 4
_CONVERSATION_CHARS = 8000


def specialist(agent: Agent, subgraph: Runnable[Any, Any]) -> Step:
    async def run(services: Services, state: Values) -> Update:
        consent, number = state["turn"].get("run") or {}, state["turn"]["number"]
        if consent.get("agent") != agent or not consent.get("question"):
            return {}
        try:
            with relaying_progress():
                result = await call(subgraph, {"assignment": await _assignment(services, state, agent)})
        except SegueError as error:
            # Raising keeps the subgraph's finished steps for a retry, but stores no update.
            emit("failed", number, agent, error=str(error))
            raise
        lead = (
            f"I ran {agent} without asking, because auto-run is on."
            if consent["trigger"] == "auto_run"
            else ""
        )
        update = post(state, result["draft"], lead=lead)
        events = [new_event("progress", number, agent, text=text) for text in result.get("progress", [])]
        events.append(emit("completed", number, agent, artifact_id=update["artifacts"][0]["id"]))
        return {**update, "events": events}

    run.__name__ = agent
    return run


async def _assignment(services: Services, state: Values, agent: Agent) -> Assignment:
    consent = state["turn"]["run"]
    return {
        "question": consent["question"],
        "rider": consent.get("rider"),
        "briefing": briefing(services, state),
        "conversation": history_within(state, min(history_budget(services.llm), _CONVERSATION_CHARS)),
        "earlier": [] if agent == "research" else _earlier(state),
        "sources": await blocking(thread_sources, services, state),
        "web": state["profile"].get("web", False),
        "evidence_only": state["turn"].get("settings", {}).get("evidence_only", False),
        "target_file": consent.get("target_file"),
    }


def _earlier(state: Values) -> list[Draft]:
    """First versions, since a revision such as "shorter" may have dropped citations."""
    found = [each for each in state["artifacts"] if each["kind"] != "brief" and not each["revises"]]
    return [as_draft(each) for each in found if not each["abstained"]][-_EARLIER_ARTIFACTS:]
