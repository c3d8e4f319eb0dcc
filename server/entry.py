"""What `langgraph.json` names: the two graphs, the CLI's database, and the page with its guards."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore
from starlette.applications import Starlette
from starlette.middleware import Middleware

from ..client.engine import Engine
from ..utils.storage import open_database
from .access import AccessGuard
from .page_routes import page_routes
from .process import lifespan, services
from .request_guard import RequestGuard
from .shared_threads import SharedThreads
from .thread_rows import ThreadRows
from .workflow import served_workflow

_settings = services().settings
_engine: Engine
_rows: ThreadRows


@asynccontextmanager
async def checkpointer() -> AsyncIterator[BaseCheckpointSaver[Any]]:
    """The server opens this first and closes it last, so everything else here shares its database."""
    global _engine, _rows
    async with open_database(_settings) as database:
        _engine = Engine(_settings, database, {"confined": True})
        _rows = ThreadRows(database, segue)
        yield database.saver


def store() -> BaseStore:
    return _engine.database.store


def _lock(thread_id: str) -> AbstractAsyncContextManager[None]:
    return _engine.writing(thread_id)


def _saver() -> BaseCheckpointSaver[Any]:
    """The server's wrapper around it replays a transcript with a query for each checkpoint."""
    return _engine.database.saver


segue = served_workflow(services(), static_pause=True, lock=_lock, saver=_saver)
segue_chat = served_workflow(services(), static_pause=False, lock=_lock, saver=_saver)

app = Starlette(
    routes=page_routes(),
    middleware=[
        Middleware(AccessGuard, _settings),
        Middleware(RequestGuard),
        Middleware(SharedThreads, lambda: (_engine, _rows)),
    ],
    lifespan=lifespan,
)
