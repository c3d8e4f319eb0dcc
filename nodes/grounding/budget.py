"""A run's limits on model calls, tokens and time."""

import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable

from ...models.usage import Meter, metered
from ...state.inquiry import Spent
from ..services import Services
from ..step import step

NOTHING: Spent = {"calls": 0, "tokens": 0, "seconds": 0.0}


@dataclass(frozen=True)
class Budget:
    calls: int = 8
    tokens: int = 60_000
    seconds: float = 300


EMBEDDED_BUDGET = Budget(calls=2, tokens=8_000, seconds=900)


def default_budget(services: Services) -> Budget:
    return EMBEDDED_BUDGET if services.llm.embedded else Budget()


class Allowance:
    """What is left during one step. Only working time counts, so a run can be resumed the next day."""

    def __init__(self, budget: Budget, before: Spent, meter: Meter) -> None:
        self._budget = budget
        self._before = before
        self._meter = meter
        self._started = time.monotonic()

    def charge(self, seconds: float) -> None:
        self._started -= seconds

    @property
    def spent(self) -> Spent:
        usage = self._meter.usage
        return {
            "calls": self._before["calls"] + usage["llm_calls"],
            "tokens": self._before["tokens"] + usage["input_tokens"] + usage["output_tokens"],
            "seconds": self._before["seconds"] + time.monotonic() - self._started,
        }

    @property
    def tokens_left(self) -> int:
        return self._budget.tokens - self.spent["tokens"]

    def exhausted(self, *, calls: int = 1, tokens: int = 0) -> str | None:
        """Why there is no room for this much more, as a sentence; None if there is."""
        if self.spent["seconds"] >= self._budget.seconds:
            return f"The budget of {self._budget.seconds:g} seconds was spent."
        if self.spent["calls"] + calls > self._budget.calls:
            return f"The budget of model calls ({self._budget.calls}) was spent."
        if tokens > self.tokens_left:
            return f"The budget of {self._budget.tokens:,} tokens was spent."
        return None


def budgeted(
    services: Services,
    budget: Budget | None,
    function: Callable[[Services, Any, Allowance], Coroutine[Any, Any, dict[str, Any]]],
    *,
    first: bool = False,
) -> Runnable[Any, Any]:
    """A node whose function is handed its allowance, and whose spending is added to the run's."""

    async def run(services: Services, state: Any) -> dict[str, Any]:
        with metered() as meter:
            before = NOTHING if first else state["spent"]
            allowance = Allowance(budget or default_budget(services), before, meter)
            return {**await function(services, state, allowance), "spent": allowance.spent}

    run.__name__ = function.__name__
    return step(services, run)
