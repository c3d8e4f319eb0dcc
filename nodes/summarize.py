"""Folds older talk into a rolling summary, to fit the window. The transcript stays whole."""

from collections.abc import Sequence

from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage

from ..state.messages import gist, is_talk
from ..state.text import clip, one_line
from ..state.thread import Update, Values, is_approved
from ..utils.errors import ModelError
from .conversation import history_budget, line_limit
from .services import Services

PROMPT = """Update the summary of a conversation about a software project. Keep every decision, constraint,
number and open question; drop pleasantries and explanations. Write terse bullets, {words} words at most."""

_MOST_SUMMARY_CHARS = 2000


def _size(message: AnyMessage, budget: int) -> int:
    return min(len(gist(message)), line_limit(budget)) if is_talk(message) else 0


def needs_summary(services: Services, state: Values) -> bool:
    budget = history_budget(services.llm)
    unsummarised = state["messages"][state["summary"].get("covers", 0) :]
    return sum(_size(message, budget) for message in unsummarised) > budget


async def summarize(services: Services, state: Values) -> Update:
    if not (is_approved(state) and needs_summary(services, state)):
        return {}
    budget, messages = history_budget(services.llm), state["messages"]
    start, end = state["summary"].get("covers", 0), _keep_from(messages, budget)
    older = [message for message in messages[start:end] if is_talk(message)]
    earlier, limit = state["summary"].get("text", ""), min(budget // 4, _MOST_SUMMARY_CHARS)
    text = None if services.llm.embedded else await _written(services, earlier, older, limit)
    return {"summary": {"text": text or _extracted(earlier, older, limit), "covers": end}}


def _keep_from(messages: Sequence[AnyMessage], budget: int) -> int:
    """Where the verbatim part starts: about a third of the budget, and at least the last turn."""
    size, keep = 0, len(messages)
    for index in range(len(messages) - 1, -1, -1):
        size += _size(messages[index], budget)
        if size > budget // 3 and keep < len(messages):
            break
        if messages[index].type == "human":
            keep = index
    return keep


async def _written(services: Services, earlier: str, older: Sequence[AnyMessage], limit: int) -> str | None:
    budget = history_budget(services.llm)
    each = max(min(line_limit(budget), 2 * budget // max(len(older), 1)), 200)
    talk = "\n".join(f"{message.type}: {clip(gist(message), each)}" for message in older)[-2 * budget :]
    prompt = [
        SystemMessage(PROMPT.format(words=limit // 8)),
        HumanMessage(f"Summary:\n{earlier}\n\nSince:\n{talk}"),
    ]
    try:
        return clip(await services.llm.text(prompt), limit)
    except ModelError:
        return None  # The reply has been given; a failed summary must not fail the turn.


def _extracted(earlier: str, older: Sequence[AnyMessage], limit: int) -> str:
    """The user's own words. The embedded model would take a minute to write something less true."""
    said = [
        f"- The user said: {one_line(gist(message), 140)}" for message in older if message.type == "human"
    ]
    lines = [*earlier.splitlines(), *said]
    while sum(len(line) + 1 for line in lines) > limit:
        lines.pop(len(lines) // 2)
    return "\n".join(lines)
