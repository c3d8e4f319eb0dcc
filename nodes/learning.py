"""Connects a running graph to its user's outcomes. Without a Store, thresholds stay as they are set."""

from langgraph.config import get_config
from langgraph.runtime import get_runtime

from ..state.outcomes import adapted_threshold, outcomes_in
from ..state.records import Event
from ..state.thread import Values
from ..state.vocabulary import Agent
from ..utils.outcome_index import LOCAL_USER, OutcomeIndex
from .services import Services


def _index() -> OutcomeIndex | None:
    store = get_runtime().store
    user = get_config().get("configurable", {}).get("langgraph_auth_user_id")
    return OutcomeIndex(store, str(user or LOCAL_USER)) if store is not None else None


async def threshold_for(services: Services, agent: Agent) -> float:
    base, index = services.settings.min_confidence, _index()
    if not (index and services.settings.adapt_thresholds):
        return base
    return adapted_threshold(base, agent, await index.to_learn_from())


async def index_outcomes(state: Values, new_events: list[Event]) -> None:
    thread_id = get_config().get("configurable", {}).get("thread_id")
    if thread_id and (index := _index()):
        await index.save(str(thread_id), outcomes_in([*state["events"], *new_events]))
