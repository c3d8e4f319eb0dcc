"""Notices a later message that corrects the context."""

from ..state.messages import marked, say
from ..state.thread import Update, Values, amend_turn, context_of
from .conversation import query_message, query_of
from .services import Services


async def detect_correction(services: Services, state: Values) -> Update:
    found = await services.correction.adetect(query_of(state), context_of(state))
    if found.problem:
        said = [marked(query_message(state), "notice"), say(found.problem, "notice")]
        return {"messages": said, **amend_turn(state, answered=True)}
    return amend_turn(state, changes=found.changes) if found.is_correction and found.changes else {}
