"""The graphs, the authentication and the middleware that Aegra is given."""

import os
from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import Any

from langgraph_sdk import Auth
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from ...client.engine import Engine
from ...nodes.services import Services
from ...utils.errors import InvalidSetting, SegueError
from ...utils.outcome_index import OutcomeIndex
from ...utils.settings import Settings, load_settings
from ...utils.storage import open_database
from ..request_guard import RequestGuard
from ..workflow import served_workflow
from .tokens import Tokens
from .workflow import TeamWorkflow

LOCK_TIMEOUT = 600
"""A second run on a thread queues behind the first, which may be research."""


def _team_settings() -> Settings:
    """Aegra deletes a thread's checkpoints from its own database, so they must be there."""
    if not (url := os.environ.get("DATABASE_URL")):
        raise InvalidSetting("A team's server needs DATABASE_URL. Set it to a postgresql:// URL.")
    settings = load_settings(database_url=url)
    if "lock_timeout" not in settings.model_fields_set:
        settings.lock_timeout = LOCK_TIMEOUT
    return settings


_settings = _team_settings()
# Read on import: Aegra serves everybody if only its authentication fails to load, but stops if its app does.
_tokens = Tokens(_settings.tokens)
_services = Services.create(_settings, confined=True)
_engine: Engine


def _graph(*, static_pause: bool) -> TeamWorkflow:
    served = served_workflow(
        _services,
        static_pause=static_pause,
        lock=lambda thread_id: _engine.writing(thread_id),
        # Unlike Aegra's own checkpointer, this one cannot write once the thread's lock is lost.
        saver=lambda: _engine.database.saver,
    )
    # Aegra's Store can take half a minute to get over a restart of Postgres.
    return TeamWorkflow(own_store=lambda: _engine.database.store, **vars(served))


segue, segue_chat = _graph(static_pause=True), _graph(static_pause=False)

auth = Auth()


@auth.authenticate
async def _authenticate(headers: Mapping[str, str]) -> Auth.types.MinimalUserDict:
    return {"identity": _tokens.user_of(headers)}


@auth.on.threads.delete
async def _forget_outcomes(ctx: Auth.types.AuthContext, value: Any) -> None:
    """The index is the caller's own, so naming somebody else's thread removes nothing."""
    if value.get("thread_id") and not value.get("run_id"):
        await OutcomeIndex(_engine.database.store, ctx.user.identity).save(str(value["thread_id"]), [])


class _WithDatabase:
    """Around Aegra's lifespan. An app's own lies inside it, where workers run before and after."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        global _engine
        async with AsyncExitStack() as resources:
            if scope["type"] == "lifespan":
                try:
                    database = await resources.enter_async_context(open_database(_settings))
                except SegueError as error:
                    # Uvicorn takes an exception for an app that has no lifespan, and carries on.
                    return await send({"type": "lifespan.startup.failed", "message": str(error)})
                _engine = Engine(_settings, database, {})
            return await self._app(scope, receive, send)


middleware = [Middleware(_WithDatabase), Middleware(RequestGuard)]
