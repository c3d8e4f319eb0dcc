"""What every step of the workflow has in common: the approval check, and the count of its model calls."""

from functools import wraps

from ..models.usage import metered
from ..state.records import add_usage
from ..state.thread import Update, Values, is_approved
from .services import Services
from .step import Step


def counted(function: Step) -> Step:
    @wraps(function)
    async def run(services: Services, state: Values) -> Update:
        with metered() as meter:
            update = await function(services, state)
        if not meter.usage["llm_calls"]:
            return update
        spent, number = state.get("usage") or {}, update.get("turn", state["turn"])["number"]
        latest = add_usage(spent.get("latest") if spent.get("turn") == number else None, meter.usage)
        total = add_usage(spent.get("total"), meter.usage)
        return {**update, "usage": {"turn": number, "latest": latest, "total": total}}

    return run


def after_approval(function: Step) -> Step:
    """`Command(goto=…)` can start any node, so each one checks for itself that it may run."""

    @wraps(function)
    async def run(services: Services, state: Values) -> Update:
        may_run = is_approved(state) and not state["turn"].get("answered")
        return await function(services, state) if may_run else {}

    return run
