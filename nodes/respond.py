"""The ordinary reply."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, merge_message_runs
from pydantic import BaseModel, Field

from ..state.text import clip, one_line
from ..state.thread import Update, Values, amend_turn
from ..utils.dual import blocking
from ..utils.errors import ContextOverflow
from .briefing import briefing
from .cards import describe_offer
from .conversation import history_budget, history_within, query_of
from .offers import chosen, is_muted
from .places import thread_sources
from .replies import finish
from .services import Services

PROMPT = """You are Segue, a thinking partner for a software project. Answer the latest message directly and
concretely, in Markdown, and keep it short. When asked to build or fix something, give the first steps.
Never invent a source or a link."""

CLARIFY = "The user asks about your offer to run a specialist. Answer from these facts alone: {facts}"
DECLINED = (
    "The user declined a specialist on: {subject}. Help directly if they still need it; don't offer again."
)
OFFERING = "Give only a first take, in a few sentences; a closer look can follow."

MAX_SEARCHES = 3


class Search(BaseModel):
    """Find documents in the user's sources. Use it only when asked for facts that need looking up."""

    model_config = {"title": "search"}

    query: str = Field(description="What to look for")


async def respond(services: Services, state: Values) -> Update:
    llm, turn = services.llm, state["turn"]
    if llm.embedded and turn.get("confirmation") == "clarify":
        # The small model would garble what is simply known.
        return await finish(state, describe_offer(state["suggestion"]))
    tools = [Search] if await _may_search(services, state) else []
    reply = await _ask(services, state, tools)
    asked = [str(call["args"].get("query") or query_of(state)) for call in reply.tool_calls if tools]
    if asked:
        # Results never come back to this model, so it cannot write from snippets whatever it intends.
        searches = [one_line(query, 300) for query in dict.fromkeys(asked)]
        return amend_turn(state, searches=searches[:MAX_SEARCHES])
    return await finish(state, _whole_sentences(reply), id=_fresh_id(reply, state))


async def _ask(services: Services, state: Values, tools: list[type[Search]]) -> AIMessage:
    budget = history_budget(services.llm)
    max_tokens = 90 if state["turn"].get("offer") else 260
    # The window may be smaller than we were told, so give up history before giving up.
    *roomy, least = (budget, budget // 4, 0)
    for room in roomy:
        try:
            return await services.llm.reply(
                _prompt(services, state, room), tools=tools, max_tokens=max_tokens
            )
        except ContextOverflow:
            continue
    return await services.llm.reply(_prompt(services, state, least), max_tokens=max_tokens)


async def _may_search(services: Services, state: Values) -> bool:
    """A search can only end in a research card, so it is on offer only when that card could be shown."""
    turn = state["turn"]
    if turn.get("offer") or turn.get("confirmation") in ("clarify", "decline"):
        return False
    if is_muted(state, "research") or not chosen(services.settings, state, "auto_suggest"):
        return False
    sources = await blocking(thread_sources, services, state)
    return bool(services.library(sources, state["profile"].get("web", False)).places)


def _prompt(services: Services, state: Values, room: int) -> list[BaseMessage]:
    rails = clip("\n\n".join(services.shelf.guide_rails), history_budget(services.llm))
    about = briefing(services, state, in_brief=not room)
    history = [
        (HumanMessage if line["role"] == "user" else AIMessage)(line["content"])
        for line in history_within(state, room)
    ]
    # Some chat templates demand that the user speaks first and that the two sides alternate.
    while history and history[0].type == "ai":
        history.pop(0)
    system, query = f"{PROMPT}\n\n## Tool Knowledge\n{rails}\n\n{about}", query_of(state)
    if note := _note(state):
        # On the embedded model a changed system prompt means reading the whole history again.
        system, query = (
            (system, f"{query}\n\n({note})") if services.llm.embedded else (f"{system}\n\n{note}", query)
        )
    return merge_message_runs([SystemMessage(system), *history, HumanMessage(query)], chunk_separator="\n\n")


def _note(state: Values) -> str:
    turn = state["turn"]
    if turn.get("confirmation") == "clarify":
        return CLARIFY.format(facts=describe_offer(state["suggestion"]))
    if turn.get("confirmation") == "decline":
        return DECLINED.format(subject=turn["declined"])
    return OFFERING if turn.get("offer") else ""


def _whole_sentences(reply: AIMessage) -> str:
    """A reply that ran into its token limit ends at its last full sentence, and shows that it was cut."""
    text = reply.text.strip()
    if reply.response_metadata.get("finish_reason") != "length":
        return text
    end = max(text.rfind(". "), text.rfind(".\n")) + 1
    return f"{text[:end] if end > len(text) // 2 else text} […]"


def _fresh_id(reply: AIMessage, state: Values) -> str | None:
    """The id that the tokens were streamed under, unless the server gives every reply the same one."""
    return None if any(message.id == reply.id for message in state["messages"]) else reply.id
