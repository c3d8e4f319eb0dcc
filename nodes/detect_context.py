"""Works out what the project is, once a thread."""

from ..state.text import clip
from ..state.thread import CONTEXT_KEYS, KEPT_OPENING_CHARS, Update, Values, has_context, opening_of
from .cards import review_pause
from .conversation import command_text, query_of
from .events import emit
from .services import Services


async def detect_context(services: Services, state: Values) -> Update:
    if has_context(state) or "query_id" not in state["turn"]:
        return {}
    turn = state["turn"]
    opening = opening_of(state).strip() or (turn.get("run") and command_text(state)) or query_of(state)
    detected = await services.context.adetect(opening)
    context = detected.model_dump(include=set(CONTEXT_KEYS))
    return {
        **{key: context[field] for field, key in CONTEXT_KEYS.items()},
        **review_pause(context, "Before we start, here is how I read your project."),
        "project_context": {"kept": clip(opening, KEPT_OPENING_CHARS)},
        "context_version": 1,
        "approved_version": None,
        "profile": {**state["profile"], "opening": turn},
        "turn": {**turn, "answered": True},
        "events": [emit("context", turn["number"], context=context, version=1, approved=False)],
    }
