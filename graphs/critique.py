"""Critique: frame the position, look for counter-evidence where there are sources, write."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..nodes.critique.frame import frame
from ..nodes.critique.write import write
from ..nodes.grounding.budget import Budget, budgeted
from ..nodes.research.read import READERS_AT_ONCE
from ..nodes.services import Services
from ..state.assignment import SpecialistInput, SpecialistOutput
from ..state.inquiry import CritiqueState
from .gathering import add_gathering


def build_critique(
    services: Services, budget: Budget | None = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(CritiqueState, input_schema=SpecialistInput, output_schema=SpecialistOutput)
    graph.add_node("frame", budgeted(services, budget, frame, first=True))
    graph.add_node("write", budgeted(services, budget, write))

    graph.add_edge(START, "frame")
    add_gathering(graph, services, budget, after="frame")
    graph.add_edge("write", END)
    return graph.compile(name="critique").with_config(max_concurrency=READERS_AT_ONCE)
