"""Critique: frame the position, look for counter-evidence where there are sources, write."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..nodes.critique.frame import frame
from ..nodes.critique.write import write
from ..nodes.grounding.budget import Budget, budgeted
from ..nodes.research.read import READERS_AT_ONCE, read
from ..nodes.research.search import search, to_readers
from ..nodes.research.select import after_plan, after_select, select
from ..nodes.services import Services
from ..nodes.step import step
from ..state.assignment import SpecialistInput, SpecialistOutput
from ..state.inquiry import CritiqueState


def build_critique(
    services: Services, budget: Budget | None = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(CritiqueState, input_schema=SpecialistInput, output_schema=SpecialistOutput)
    graph.add_node("frame", budgeted(services, budget, frame, first=True))
    graph.add_node("search", budgeted(services, budget, search))
    graph.add_node("read", step(services, read))
    graph.add_node("select", budgeted(services, budget, select))
    graph.add_node("write", budgeted(services, budget, write))

    graph.add_edge(START, "frame")
    graph.add_conditional_edges("frame", after_plan, ["search", "write"])
    graph.add_conditional_edges("search", to_readers, ["read", "select"])
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", after_select, ["search", "write"])
    graph.add_edge("write", END)
    return graph.compile(name="critique").with_config(max_concurrency=READERS_AT_ONCE)
