"""Makes one coroutine into a node that serves both `invoke` and `ainvoke`."""

from collections.abc import Callable, Coroutine
from typing import Any

from langchain_core.runnables import Runnable, RunnableLambda

from ..utils.dual import run_sync
from .services import Services

Step = Callable[[Services, Any], Coroutine[Any, Any, Any]]


def step(services: Services, function: Step) -> Runnable[Any, Any]:
    def run(state: Any) -> Any:
        return run_sync(function(services, state))

    async def arun(state: Any) -> Any:
        return await function(services, state)

    return RunnableLambda(run, afunc=arun, name=function.__name__)
