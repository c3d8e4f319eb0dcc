"""The gate. Whatever is not a clear approval of the current context leads back to the pause."""

from uuid import uuid4

from langchain_core.messages import AnyMessage, HumanMessage
from langgraph.types import interrupt

from ..state.messages import count_turns, marked, marks, problem_with
from ..state.thread import TurnState, Update, Values, context_of, has_context, is_approved
from ..utils.errors import SegueError
from .cards import review_pause
from .conversation import query_message
from .decisions import decision_in_state, read_decision, request_for
from .events import emit
from .services import Services

_UNREADABLE = "I couldn't tell whether that approves this or changes it."
_STALE = "That decision was for an earlier version. This is the current one."
_LEADS = {"reject": "What should I change?", "other": _UNREADABLE}


async def review_context(services: Services, state: Values) -> Update:
    """Takes a decision from the state or from a resume. Several things pass a static pause, but not this."""
    if is_approved(state) or not has_context(state):
        return {}
    decision = decision_in_state(state) or read_decision(interrupt(request_for(state)), state)
    used = {"human_decision": None, "context_feedback": None}
    if decision.reply is None or problem_with(decision.reply):
        return {**used, **_pause_again(state, state["turn"], _UNREADABLE)}
    message = HumanMessage(decision.reply, id=str(uuid4()))
    turn: TurnState = {"number": count_turns(state["messages"]) + 1, "query_id": str(message.id)}
    return {**used, **await _apply(services, state, turn, message, decision.version)}


async def read_review_reply(services: Services, state: Values) -> Update:
    """Takes a decision that was typed as a new message, which restarts the graph instead of resuming it."""
    if is_approved(state) or not has_context(state) or state["turn"].get("answered"):
        return {}
    message = query_message(state)
    return await _apply(services, state, state["turn"], message, marks(message).get("context_version"))


async def _apply(
    services: Services, state: Values, turn: TurnState, message: AnyMessage, version: object
) -> Update:
    if version is not None and str(version) != str(state["context_version"]):
        update = _pause_again(state, turn, _STALE)
    elif marks(message).get("crossed") or turn.get("several"):
        update = _pause_again(state, turn, "Please look at this context before you decide, in one message.")
    elif turn.get("run"):
        update = _pause_again(
            state, turn, "A specialist needs an approved context. Settle this, then ask again."
        )
    else:
        update = await _decide(services, state, turn, message)
    return {**update, "messages": [marked(message, "review"), *update.get("messages", [])]}


async def _decide(services: Services, state: Values, turn: TurnState, reply: AnyMessage) -> Update:
    try:
        reading = await services.review.adetect(reply.text, context_of(state))
    except SegueError as error:
        # A node that raises on a resume value is handed that value again for ever.
        return _pause_again(state, turn, str(error))
    if reading.kind == "approve":
        return _approve(state, turn)
    if reading.kind == "refine" and marks(reply).get("describes") and reading.detection_type != "rule":
        return _pause_again(
            state, turn, "This thread has its context already. To change it, say what to change."
        )
    if reading.kind in ("refine", "question"):
        return {"turn": {**turn, "review": reading.kind, "changes": reading.changes}}
    return _pause_again(state, turn, reading.problem or _LEADS.get(reading.kind, _UNREADABLE))


def _approve(state: Values, turn: TurnState) -> Update:
    opening, version, number = state["profile"]["opening"], state["context_version"], turn.get("number", 0)
    settings = {**opening.get("settings", {}), **turn.get("settings", {})}
    return {
        "approved_version": version,
        "context_review_prompt": "",
        "turn": {**opening, "number": number, "settings": settings, "review": "approve"},
        "events": [emit("context", number, context=context_of(state), version=version, approved=True)],
    }


def _pause_again(state: Values, turn: TurnState, lead: str) -> Update:
    return {**review_pause(context_of(state), lead), "turn": {**turn, "answered": True}}
