"""The workflow: one turn of a conversation."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore

from ..detectors import FollowUpDetector
from ..nodes.confirmation import confirmation
from ..nodes.delegate_search import delegate_search
from ..nodes.detect_context import detect_context
from ..nodes.detect_correction import detect_correction
from ..nodes.detect_follow_up import detect_follow_up
from ..nodes.detect_inflection import detect_inflection
from ..nodes.discuss_artifact import discuss_artifact
from ..nodes.dispatch import dispatch
from ..nodes.explain_context import explain_context
from ..nodes.guards import after_approval, counted
from ..nodes.receive import receive
from ..nodes.refine_context import refine_context
from ..nodes.respond import respond
from ..nodes.review_context import read_review_reply, review_context
from ..nodes.services import Services
from ..nodes.specialist import specialist
from ..nodes.step import step
from ..nodes.summarize import needs_summary, summarize
from ..sources import Source
from ..state.run_settings import RunSettings
from ..state.thread import Values
from ..state.vocabulary import Agent
from ..state.workflow import Input, State
from ..utils.settings import load_settings
from . import routing
from .brief import build_brief
from .critique import build_critique
from .research import build_research

Workflow = CompiledStateGraph[Any, Any, Any, Any]

SPECIALISTS: dict[Agent, Callable[[Services], Workflow]] = {
    "research": build_research,
    "critique": build_critique,
    "brief": build_brief,
}


def build_workflow(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    model: BaseChatModel | None = None,
    store: BaseStore | None = None,
    retrievers: Sequence[Source] = (),
    follow_up_detector: FollowUpDetector | None = None,
    **settings: Any,
) -> Workflow:
    """A plain compiled graph. It takes no lock; pass `durability="sync"` so that a kill loses no input.

    With a `store`, suggestion thresholds adapt across threads. Other keywords override settings.
    """
    services = Services.create(
        load_settings(**settings), model, retrievers=retrievers, follow_up_detector=follow_up_detector
    )
    return compile_workflow(services, checkpointer, store)


def compile_workflow(
    services: Services,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    store: BaseStore | None = None,
    *,
    static_pause: bool = True,
) -> Workflow:
    """Without `static_pause` the graph pauses by `interrupt()` alone, which chat UIs can draw."""
    graph = StateGraph(State, context_schema=RunSettings, input_schema=Input)

    for node in (
        receive,
        detect_context,
        review_context,
        read_review_reply,
        refine_context,
        explain_context,
        summarize,
    ):
        graph.add_node(node.__name__, step(services, counted(node)))
    for node in (
        confirmation, detect_correction, detect_follow_up, detect_inflection,
        respond, delegate_search, discuss_artifact, dispatch,
    ):  # fmt: skip
        graph.add_node(node.__name__, step(services, counted(after_approval(node))))
    for agent, build in SPECIALISTS.items():
        subgraph = build(services)
        graph.add_node(agent, step(services, counted(after_approval(specialist(agent, subgraph))), subgraph))

    def after_reply(state: Values) -> str:
        if state["turn"].get("searches") and not state["turn"].get("answered"):
            return "delegate_search"
        return "summarize" if needs_summary(services, state) else END

    graph.add_edge(START, "receive")
    graph.add_conditional_edges("receive", routing.after_receive)

    graph.add_edge("detect_context", "review_context")
    graph.add_conditional_edges("review_context", routing.after_review)
    graph.add_conditional_edges("read_review_reply", routing.after_review)
    graph.add_conditional_edges("refine_context", routing.after_refine)
    graph.add_edge("explain_context", "review_context")

    graph.add_conditional_edges("confirmation", routing.after_confirmation)
    graph.add_conditional_edges("detect_correction", routing.after_correction)
    graph.add_edge("detect_follow_up", "detect_inflection")
    graph.add_conditional_edges("detect_inflection", routing.after_inflection)
    graph.add_conditional_edges("dispatch", routing.after_dispatch, [*SPECIALISTS, END])

    graph.add_conditional_edges("respond", after_reply, ["delegate_search", "summarize", END])
    for writer in ("delegate_search", "discuss_artifact", *SPECIALISTS):
        graph.add_conditional_edges(writer, after_reply, ["summarize", END])
    graph.add_edge("summarize", END)

    pauses = ["review_context"] if static_pause else []
    return graph.compile(checkpointer, store=store, interrupt_before=pauses, name="segue")
