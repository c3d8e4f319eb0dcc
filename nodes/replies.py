"""Ends a turn with a reply, and with the hint or the card that the turn earned."""

from typing import Any

from ..state.messages import Kind, say
from ..state.thread import Suggestion, Update, Values
from .cards import reminder_card, suggestion_card
from .offers import put_up


async def finish(
    state: Values,
    text: str,
    *,
    kind: Kind = "reply",
    id: str | None = None,
    offer: Suggestion | None = None,
    **marks: Any,
) -> Update:
    turn = {**state["turn"], "answered": True}
    earned: Suggestion | None = turn.pop("offer", None)
    update: Update = {"turn": turn}
    if card := offer or earned:
        update.update(await put_up(state, card))
    elif turn.get("confirmation") == "clarify":
        card = update["suggestion"] = state["suggestion"].copy()
        card["shown"] = turn["number"]
    if card:
        drawn = suggestion_card(card) if offer or earned else reminder_card(card)
        message = say(text, kind, card=drawn, id=id, suggestion_id=card["id"], **marks)
    elif hint := turn.get("hint"):
        message = say(text, kind, card=hint, id=id, hint=True, **marks)
    else:
        message = say(text, kind, id=id, **marks)
    return {**update, "messages": [message]}
