"""Works out what the project is, once a thread."""

from ..state.text import clip
from ..state.thread import CONTEXT_KEYS, Update, Values, has_context
from .cards import review_pause
from .conversation import query_of
from .events import emit
from .services import Services

_KEPT_OPENING_CHARS = 2000


async def detect_context(services: Services, state: Values) -> Update:
    if has_context(state) or "query_id" not in state["turn"]:
        return {}
    opening, turn = query_of(state), state["turn"]
    detected = await services.context.adetect(opening)
    context = detected.model_dump(include=set(CONTEXT_KEYS))
    return {
        **{key: context[field] for field, key in CONTEXT_KEYS.items()},
        **review_pause(context, "Before we start, here is how I read your project."),
        "project_context": {"kept": clip(opening, _KEPT_OPENING_CHARS)},
        "context_version": 1,
        "approved_version": None,
        "profile": {**state["profile"], "opening": turn},
        "turn": {**turn, "answered": True},
        "events": [emit("context", turn["number"], context=context, version=1, approved=False)],
    }
