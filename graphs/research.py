"""Research: plan, search, read in full, select evidence, write, verify."""

from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..nodes.grounding.budget import Budget, budgeted
from ..nodes.research.plan import plan
from ..nodes.research.read import READERS_AT_ONCE
from ..nodes.research.verify import verify
from ..nodes.research.write import write
from ..nodes.services import Services
from ..nodes.step import step
from ..state.assignment import SpecialistInput, SpecialistOutput
from ..state.inquiry import ResearchState
from .gathering import add_gathering


def build_research(
    services: Services, budget: Budget | None = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    graph = StateGraph(ResearchState, input_schema=SpecialistInput, output_schema=SpecialistOutput)
    graph.add_node("plan", budgeted(services, budget, plan, first=True))
    graph.add_node("write", budgeted(services, budget, write))
    graph.add_node("verify", step(services, verify))

    graph.add_edge(START, "plan")
    add_gathering(graph, services, budget, after="plan")
    graph.add_edge("write", "verify")
    graph.add_edge("verify", END)
    return graph.compile(name="research").with_config(max_concurrency=READERS_AT_ONCE)
