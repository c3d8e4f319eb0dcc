"""Makes one coroutine into a node that serves both `invoke` and `ainvoke`."""

from collections.abc import Callable, Coroutine
from typing import Any

from langchain_core.runnables import Runnable, RunnableLambda

from ..utils.dual import run_sync
from .services import Services

Step = Callable[[Services, Any], Coroutine[Any, Any, Any]]


def step(
    services: Services, function: Step, subgraph: Runnable[Any, Any] | None = None
) -> Runnable[Any, Any]:
    """Name the `subgraph` that the function calls, so that Studio can draw it and show its state."""

    def run(state: Any) -> Any:
        return run_sync(function(services, state))

    async def arun(state: Any) -> Any:
        return await function(services, state)

    node = RunnableLambda(run, afunc=arun, name=function.__name__)
    # LangGraph looks for subgraphs in this cached property, which otherwise parses the function's source.
    vars(node)["deps"] = [subgraph] if subgraph else []
    return node
