"""The search, read and select loop that research and critique share."""

from typing import Any

from langgraph.graph import StateGraph

from ..nodes.grounding.budget import Budget, budgeted
from ..nodes.research.read import read
from ..nodes.research.search import search, to_readers
from ..nodes.research.select import after_plan, after_select, select
from ..nodes.services import Services
from ..nodes.step import step


def add_gathering(
    graph: StateGraph[Any, Any, Any, Any], services: Services, budget: Budget | None, *, after: str
) -> None:
    """Leads from the step `after` to the graph's `write` step."""
    graph.add_node("search", budgeted(services, budget, search))
    graph.add_node("read", step(services, read))
    graph.add_node("select", budgeted(services, budget, select))

    graph.add_conditional_edges(after, after_plan, ["search", "write"])
    graph.add_conditional_edges("search", to_readers, ["read", "select"])
    graph.add_edge("read", "select")
    graph.add_conditional_edges("select", after_select, ["search", "write"])
