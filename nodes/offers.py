"""From an inflection to what the user sees: nothing, a hint, a card or a run."""

from collections.abc import Mapping
from typing import Any, Literal

from ..state.detections import InflectionResult
from ..state.records import Event, EventType, short_id
from ..state.text import clip
from ..state.thread import Suggestion, Update, Values, has_findings, subject_of
from ..state.vocabulary import Agent
from ..utils.dual import blocking
from ..utils.settings import Settings
from .briefing import active_skills
from .events import emit
from .grounding.follow_ups import absent_from
from .learning import index_outcomes
from .places import thread_sources
from .services import Services

HINT_CONFIDENCE = 0.5

Effect = Literal["none", "hint", "card", "auto_run"]


def chosen(settings: Settings, state: Values, name: Literal["auto_suggest", "auto_run"]) -> bool:
    return state["turn"].get("settings", {}).get(name, getattr(settings, name))


def is_muted(state: Values, agent: Agent) -> bool:
    return state["turn"]["number"] <= state["counters"].get("muted_through", {}).get(agent, 0)


def effect_of(
    found: InflectionResult, threshold: float, settings: Settings, state: Values
) -> tuple[Effect, str]:
    """The effect, and the reason that `/why` gives for it."""
    agent, confidence = found.suggested_agent, found.confidence
    if not (agent and found.needs_agent):
        return "none", "no specialist is needed"
    if is_muted(state, agent):
        return "none", f"{agent} is muted since you declined it"
    if agent == state["route"] and _is_covered(subject_of(found.model_dump()), state):
        hinted = confidence >= threshold and chosen(settings, state, "auto_suggest")
        return "hint" if hinted else "none", f"it follows up on the {agent} already done"
    if chosen(settings, state, "auto_run") and confidence > max(settings.auto_run_confidence, threshold):
        return "auto_run", f"auto-run is on, and the confidence is over {settings.auto_run_confidence:g}"
    if not chosen(settings, state, "auto_suggest"):
        return "none", "suggestions are switched off"
    if confidence >= threshold:
        return "card", f"the confidence reaches the {agent} threshold of {threshold:g}"
    # A threshold that refusals have raised takes the hints with it, or they would nag in the cards' place.
    hinted = threshold <= settings.min_confidence or confidence >= 1 - 2 * (1 - threshold)
    effect = "hint" if hinted and confidence >= HINT_CONFIDENCE else "none"
    return effect, f"the confidence is under the {agent} threshold of {threshold:g}"


def _is_covered(subject: str, state: Values) -> bool:
    return has_findings(state) and not absent_from(subject, state["artifacts"][-1])


async def new_suggestion(services: Services, state: Values, found: InflectionResult) -> Suggestion:
    inflection = {key: clip(value, 400) if isinstance(value, str) else value for key, value in found}
    return {
        "id": short_id(),
        "inflection": inflection,
        "places": await _places(services, state, found.suggested_agent),
        "skills": [skill.name for skill in active_skills(services, state)],
        "shown": state["turn"]["number"],
    }


async def _places(services: Services, state: Values, agent: Agent | None) -> list[str]:
    sources, web = await blocking(thread_sources, services, state), state["profile"].get("web", False)
    places = services.library(sources, web).places
    if agent == "research":
        return places or ["nowhere yet: name a source, or turn web search on"]
    if agent == "critique" and (sources or web or services.retrievers):
        return ["this conversation", *places]
    return ["this conversation and its reports"]


async def put_up(state: Values, card: Suggestion) -> Update:
    """Makes the card the pending one, in place of any older."""
    number, inflection = state["turn"]["number"], card["inflection"]
    events = [close_card(older, "ignored", number)] if (older := state.get("suggestion")) else []
    events.append(
        emit(
            "suggested",
            number,
            inflection["suggested_agent"],
            card=card,
            **suggestion_facts(card["id"], inflection),
        )
    )
    await index_outcomes(state, events)
    return {"suggestion": card, "events": events}


def close_card(card: Suggestion, outcome: EventType, number: int) -> Event:
    return emit(outcome, number, card["inflection"]["suggested_agent"], suggestion_id=card["id"])


def suggestion_facts(suggestion_id: str, inflection: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "suggestion_id": suggestion_id,
        "inflection_type": inflection["inflection_type"],
        "confidence": inflection["confidence"],
        "subject": subject_of(inflection),
    }
