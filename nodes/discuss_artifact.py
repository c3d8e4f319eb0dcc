"""A follow-up on a specialist's result: answered from it, or applied to it, without another run."""

from ..state.thread import Update, Values, has_findings
from .artifacts import as_draft, post
from .briefing import briefing
from .conversation import history_budget, history_within, query_of
from .grounding.follow_ups import answer_from, revise
from .replies import finish
from .services import Services


async def discuss_artifact(services: Services, state: Values) -> Update:
    if not has_findings(state):
        return {}
    artifact, query = state["artifacts"][-1], query_of(state)
    if state["turn"].get("revises"):
        return post(state, await revise(services, as_draft(artifact), query), revises=artifact)
    history = history_within(state, history_budget(services.llm) // 2)
    answer = await answer_from(services, as_draft(artifact), briefing(services, state), history, query)
    return await finish(state, answer, cites=True)
