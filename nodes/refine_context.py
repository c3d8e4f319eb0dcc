"""Applies the changes that the human asked for."""

from ..state.messages import marked, say
from ..state.thread import CONTEXT_KEYS, Update, Values, amend_turn, context_of, is_approved
from .cards import describe_changes, review_pause
from .conversation import query_message
from .events import emit
from .services import Services


async def refine_context(_services: Services, state: Values) -> Update:
    """During review it leads back to the pause. Later it is the human's own word, and needs no approval."""
    changes = state["turn"].get("changes")
    if not changes or state["turn"].get("answered"):
        return {}
    context = {**context_of(state), **changes}
    version, approved = state["context_version"] + 1, is_approved(state)
    echo = f"Updated: {describe_changes(changes)}."
    if approved:
        said = [marked(query_message(state), "correction"), say(echo, "correction")]
        outcome = {"approved_version": version, "messages": said}
    else:
        outcome = review_pause(context, echo)
    return {
        **{CONTEXT_KEYS[field]: value for field, value in changes.items()},
        **outcome,
        **amend_turn(state, answered=True),
        "context_version": version,
        "context_refined": True,
        "events": [
            emit("context", state["turn"]["number"], context=context, version=version, approved=approved)
        ],
    }
