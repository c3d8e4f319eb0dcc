"""Reads the reply to a pending card, before anything else is done with the message."""

import re

from ..state.messages import body, is_talk, marks
from ..state.records import EventType
from ..state.thread import CARD_TURNS, MUTED_TURNS, Run, Suggestion, Update, Values, amend_turn, subject_of
from .conversation import query_message, query_of
from .learning import index_outcomes
from .offers import close_card
from .services import Services

_INVITES_A_REPLY = re.compile(
    r"[?？]|\b(let me know|tell me|confirm|if you|would you|want me|shall i|i can|i could|say the word)\b",
    re.I,
)
# "Ok" and "sounds good" agree with whatever was said last.
_MORE_THAN_A_NOD = re.compile(r"\b(yes|yeah|yep|go|run|start|proceed|do (it|that))\b", re.I)


async def confirmation(services: Services, state: Values) -> Update:
    card: Suggestion | None = state.get("suggestion")
    if not card:
        return {}
    agent, subject = card["inflection"]["suggested_agent"], subject_of(card["inflection"])
    reply, number = query_of(state), state["turn"]["number"]
    reading = await services.confirmation.adetect(f"Run the {agent} specialist on: {subject}?", reply)
    intent = reading.intent if _is_about(card, reading.intent, reply, state) else "ignore"
    update = amend_turn(state, confirmation=intent)
    if intent == "clarify" or (intent == "ignore" and number - card["shown"] < CARD_TURNS):
        return update

    if intent == "confirm":
        run: Run = {"agent": agent, "question": subject, "rider": reading.rider, "trigger": "card"}
        update["turn"]["run"] = {**run, "suggestion_id": card["id"]}
    elif intent == "decline":
        muted = {**state["counters"].get("muted_through", {}), agent: number + MUTED_TURNS}
        update["counters"] = {**state["counters"], "muted_through": muted}
        update["turn"]["declined"] = subject
    outcome: dict[str, EventType] = {"confirm": "confirmed", "decline": "declined", "ignore": "ignored"}
    events = [close_card(card, outcome[intent], number)]
    await index_outcomes(state, events)
    return {**update, "suggestion": None, "events": events}


def _is_about(card: Suggestion, intent: str, reply: str, state: Values) -> bool:
    """Once the talk has moved past a card, a yes or a no may be meant for something said since."""
    if marks(query_message(state)).get("crossed"):
        return False
    last = next(
        message for message in reversed(state["messages"]) if message.type == "ai" and is_talk(message)
    )
    if marks(last).get("suggestion_id") == card["id"]:
        return True
    named = rf"({card['inflection']['suggested_agent']}|specialist)\b"
    as_object = rf"\b(run|do|start|write|with|for)( the| that| this)? {named}"
    asked_for = rf"{as_object}|\b{named} (it|that|this|now|please)\b"
    if re.search(asked_for if intent == "confirm" else rf"\b{named}", reply, re.IGNORECASE):
        return True
    if intent == "clarify" or marks(last).get("hint") or _INVITES_A_REPLY.search(body(last)):
        return False
    return intent != "confirm" or bool(_MORE_THAN_A_NOD.search(reply))
