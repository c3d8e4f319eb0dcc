"""Ends a turn with a reply, and with the hint or the card that the turn earned."""

from ..state.messages import Kind, say
from ..state.thread import Suggestion, Update, Values
from .cards import reminder_card, suggestion_card
from .offers import put_up


async def finish(
    state: Values, text: str, *, kind: Kind = "reply", id: str | None = None, offer: Suggestion | None = None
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
        message = say(text, kind, card=drawn, id=id, suggestion_id=card["id"])
    elif hint := turn.get("hint"):
        message = say(text, kind, card=hint, id=id, hint=True)
    else:
        message = say(text, kind, id=id)
    return {**update, "messages": [message]}
