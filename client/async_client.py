"""The application, for async callers."""

import logging
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args
from uuid import UUID, uuid4

from ..state.listing import DEFAULT_SESSION_TYPE, ThreadInfo
from ..state.vocabulary import CONTEXT_VALUES, Status
from ..utils.dual import blocking
from ..utils.errors import InvalidInput, SegueError
from ..utils.settings import load_settings
from ..utils.storage import open_database
from ..utils.thread_manager import check_session_type
from . import housekeeping, overview
from .async_thread import AsyncThread
from .engine import Engine
from .portable import read_export
from .requests import Sources
from .runner import Runner
from .standalone import run_alone
from .streaming import updates_of
from .turn import StreamItem, Turn

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from ..detectors import FollowUpDetector
    from ..sources import Source

log = logging.getLogger(__name__)


class AsyncSegue:
    """Use it with `async with`. `model` is a LangChain chat model or a name; keywords override settings."""

    def __init__(
        self,
        model: "BaseChatModel | str | None" = None,
        *,
        retrievers: "Sequence[Source]" = (),
        follow_up_detector: "FollowUpDetector | None" = None,
        **settings: Any,
    ) -> None:
        name, instance = (model, None) if isinstance(model, str) else (None, model)
        self._settings = load_settings(model=name, **settings)
        self._parts = {"model": instance, "retrievers": retrievers, "follow_up_detector": follow_up_detector}
        self._resources = AsyncExitStack()
        self._opened: Engine | None = None

    async def __aenter__(self) -> Self:
        database = await self._resources.enter_async_context(open_database(self._settings))
        self._opened = Engine(self._settings, database, self._parts)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._opened = None
        await self._resources.aclose()

    @property
    def _engine(self) -> Engine:
        if self._opened is None:
            raise SegueError("Segue is not open. Use it inside `with Segue()` or `async with AsyncSegue()`.")
        return self._opened

    async def thread(
        self, thread_id: str | UUID | None = None, *, session_type: str = DEFAULT_SESSION_TYPE
    ) -> AsyncThread:
        """A new thread, or the one with this id, handle or name."""
        engine = self._engine
        if thread_id is None:
            return AsyncThread(Runner(engine, str(uuid4()), check_session_type(session_type)))
        with engine.database.explaining():
            runner = Runner(engine, await engine.index.resolve(thread_id), DEFAULT_SESSION_TYPE)
        if (await runner.load()).pending:
            log.warning("The last turn of this thread is unfinished.")
        return AsyncThread(runner)

    async def threads(
        self,
        *,
        status: str | None = None,
        domain: str | None = None,
        search: str | None = None,
        limit: int | None = None,
    ) -> list[ThreadInfo]:
        """Latest first."""
        for value, valid in ((status, get_args(Status)), (domain, CONTEXT_VALUES["domain"])):
            if value is not None and value not in valid:
                raise InvalidInput(f"No thread can be {value!r}. Choose from: {', '.join(valid)}.")
        with self._engine.database.explaining():
            found = [
                info
                for info in await self._engine.index.list()
                if status in (None, info.status)
                and domain in (None, (info.context and info.context.domain) or "")
            ]
            return (await overview.search(self._engine, found, search) if search else found)[:limit]

    async def import_thread(self, source: str | Path) -> AsyncThread:
        """From an exported file, or its JSON text. It keeps its id and name unless they are taken."""
        engine = self._engine
        thread_id, state = await blocking(read_export, source)
        if sources := state["profile"].get("sources"):
            log.warning("The imported thread has these sources: %s", ", ".join(sources))
        async with engine.writing("names"):
            if (name := state["profile"].get("name")) and await housekeeping.is_taken(engine, name):
                state["profile"]["name"] = None
            if thread_id and await engine.index.exists(thread_id):
                log.warning("The thread %s exists already, so the import is a copy with a new id.", thread_id)
                thread_id = None
            return AsyncThread(await housekeeping.create(engine, state, thread_id))

    async def run(
        self,
        agent: str,
        text: str,
        *,
        sources: Sources = None,
        web: bool = False,
        evidence_only: bool = False,
    ) -> Turn:
        """A specialist outside any thread. The turn's `thread_id` is empty, and nothing is stored."""
        return await run_alone(self._engine, agent, text, sources, web, evidence_only)

    def stream_run(
        self,
        agent: str,
        text: str,
        *,
        sources: Sources = None,
        web: bool = False,
        evidence_only: bool = False,
    ) -> AsyncGenerator[StreamItem, None]:
        return updates_of(partial(run_alone, self._engine, agent, text, sources, web, evidence_only))

    async def stats(self) -> overview.Stats:
        with self._engine.database.explaining():
            return await overview.stats(self._engine)

    async def reset_thresholds(self) -> None:
        """Forgets what was learned from earlier cards. The outcomes themselves stay."""
        with self._engine.database.explaining():
            await self._engine.outcomes.reset()
