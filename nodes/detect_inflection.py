"""Looks at whether the turn needs a specialist."""

from ..detectors.revision import asks_for_revision
from ..state.records import ANALYZED
from ..state.text import one_line
from ..state.thread import Update, Values, amend_turn, has_findings, subject_of
from .briefing import briefing
from .conversation import query_of, recent_lines
from .events import emit
from .grounding.follow_ups import is_pleasantry
from .learning import threshold_for
from .offers import chosen, effect_of, new_suggestion
from .services import Services

_CHOICE_REACH = 40


async def detect_inflection(services: Services, state: Values) -> Update:
    settings, turn, query = services.settings, state["turn"], query_of(state)
    # The LLM reads only the last few. The rest is for "which one?", whose options can lie far back.
    reach = _CHOICE_REACH if "which" in query.lower() else 0
    history, follow_up = recent_lines(state, max(settings.analysis_messages, reach)), turn.get("follow_up")
    # The opening message has no history for the LLM to read, so it is not an eligible turn.
    eligible = state["counters"].get("routed_turns", 0) + bool(history)
    is_due = (
        eligible == 1 or eligible % settings.check_interval == 0 or not (follow_up or {}).get("is_follow_up")
    )
    wanted = chosen(settings, state, "auto_suggest") or chosen(settings, state, "auto_run")
    found = await services.inflection.adetect(
        history,
        query,
        briefing=briefing(services, state, in_brief=True),
        llm_due=bool(history and is_due and wanted),
    )
    agent = found.suggested_agent
    threshold = (
        await threshold_for(services, agent) if agent and found.needs_agent else settings.min_confidence
    )
    effect, reason = effect_of(found, threshold, settings, state)

    subject = subject_of(found.model_dump()) or one_line(query, 300)
    if effect in ("none", "hint") and has_findings(state) and await asks_for_revision(query):
        update, effect, reason = amend_turn(state, revises=True), "none", "it asks for a revision"
    elif effect == "card":
        update = amend_turn(state, offer=await new_suggestion(services, state, found))
    elif effect == "hint":
        update = amend_turn(
            state, hint=f"If it would help, try `/{agent} {one_line(subject, 120).replace('`', '')}`."
        )
    elif effect == "auto_run":
        update = amend_turn(state, run={"agent": agent, "question": subject, "trigger": "auto_run"})
    else:
        update = amend_turn(state, small_talk=True) if has_findings(state) and is_pleasantry(query) else {}
    analysis = emit(
        ANALYZED,
        turn["number"],
        agent,
        route=state["route"],
        follow_up=follow_up,
        inflection_type=found.inflection_type,
        confidence=round(found.confidence, 3),
        detection_type=found.detection_type,
        effect=effect,
        reason=reason,
    )
    return {**update, "counters": {**state["counters"], "routed_turns": eligible}, "events": [analysis]}
