"""The part of the transcript that a step works from."""

from itertools import islice

from langchain_core.messages import AnyMessage

from ..models.llm import CHARS_PER_TOKEN, Llm
from ..state.assignment import Line
from ..state.messages import lines_backwards
from ..state.text import clip
from ..state.thread import Values

_EMBEDDED_HISTORY_CHARS = 2400
_MOST_HISTORY_CHARS = 40_000


def query_message(state: Values) -> AnyMessage:
    wanted = state["turn"]["query_id"]
    return next(message for message in reversed(state["messages"]) if message.id == wanted)


def query_of(state: Values) -> str:
    return query_message(state).text.strip()


def command_text(state: Values) -> str:
    """What follows the name in a query such as `/research TEXT`."""
    return "".join(query_of(state).split(maxsplit=1)[1:])


def recent_lines(state: Values, count: int) -> list[Line]:
    """The talk before the query, oldest first."""
    return list(islice(lines_backwards(state["messages"], without=state["turn"]["query_id"]), count))[::-1]


def history_budget(llm: Llm) -> int:
    """In characters. The rest of the window is for the system prompt, the query and the reply."""
    if llm.embedded:
        return _EMBEDDED_HISTORY_CHARS
    return min(llm.context_tokens * CHARS_PER_TOKEN // 3, _MOST_HISTORY_CHARS)


def line_limit(budget: int) -> int:
    """One long report must not push everything else out."""
    return budget // 3


def history_within(state: Values, budget: int) -> list[Line]:
    """The newest talk that the summary doesn't cover, as far as it fits, oldest first."""
    unsummarised = state["messages"][(state.get("summary") or {}).get("covers", 0) :]
    kept: list[Line] = []
    room = budget
    for line in lines_backwards(unsummarised, without=state["turn"]["query_id"]):
        content = clip(line["content"], max(line_limit(budget), 1))
        if (room := room - len(content)) < 0:
            break
        kept.append({"role": line["role"], "content": content})
    return kept[::-1]
