"""Keeps a follow-up on the current route, and sends a new topic back to chat."""

from ..state.thread import Update, Values, amend_turn
from .conversation import query_of, recent_lines
from .services import Services


async def detect_follow_up(services: Services, state: Values) -> Update:
    history = recent_lines(state, services.settings.analysis_messages)
    if not history:
        return {}
    found = await services.follow_up.adetect(history, query_of(state))
    update = amend_turn(
        state, follow_up=found.model_dump(include={"is_follow_up", "confidence", "detection_type"})
    )
    return update if found.is_follow_up or state["route"] == "chat" else {**update, "route": "chat"}
