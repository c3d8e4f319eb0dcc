"""What all of a client's threads share: the settings, the database and the compiled graph."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from ..utils.database import Database
from ..utils.dual import blocking
from ..utils.outcome_index import OutcomeIndex
from ..utils.settings import Settings
from ..utils.thread_index import ThreadIndex

if TYPE_CHECKING:
    from ..graphs.workflow import Workflow
    from ..nodes.services import Services


class Engine:
    def __init__(self, settings: Settings, database: Database, parts: dict[str, Any]) -> None:
        self.settings = settings
        self.database = database
        self.index = ThreadIndex(database)
        self.outcomes = OutcomeIndex(database.store)
        self._parts = parts
        self._built: tuple[Services, Workflow] | None = None
        self._building = asyncio.Lock()

    async def services(self) -> "Services":
        return (await self._build())[0]

    async def graph(self) -> "Workflow":
        return (await self._build())[1]

    @asynccontextmanager
    async def writing(self, thread_id: str) -> AsyncIterator[None]:
        with self.database.explaining():
            async with self.database.lock(thread_id):
                yield

    async def _build(self) -> tuple["Services", "Workflow"]:
        """On first use, since listing threads needs no graph and the imports take a second."""
        async with self._building:
            self._built = self._built or await blocking(self._compile)
        return self._built

    def _compile(self) -> tuple["Services", "Workflow"]:
        from ..graphs.workflow import compile_workflow
        from ..nodes.services import Services

        services = Services.create(self.settings, **self._parts)
        return services, compile_workflow(services, self.database.saver, self.database.store)
