"""Brief: one step that writes a decision record from what the thread already holds."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..nodes.brief.write import write
from ..nodes.grounding.budget import Budget, budgeted
from ..nodes.services import Services
from ..state.assignment import SpecialistInput, SpecialistOutput
from ..state.inquiry import SpecialistState


def build_brief(services: Services, budget: Budget | None = None) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(SpecialistState, input_schema=SpecialistInput, output_schema=SpecialistOutput)
    graph.add_node("write", budgeted(services, budget, write, first=True))
    graph.add_edge(START, "write")
    graph.add_edge("write", END)
    return graph.compile(name="brief")
