"""Opens the database that the settings name."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any

from . import sqlite
from .database import Database
from .dual import blocking
from .settings import Settings, load_settings

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver


def open_database(settings: Settings) -> AbstractAsyncContextManager[Database]:
    return sqlite.open_database(settings)


@asynccontextmanager
async def aopen_checkpointer(**settings: Any) -> AsyncIterator["BaseCheckpointSaver[Any]"]:
    """The CLI's checkpointer, for `ainvoke` and `astream`. Keywords override settings."""
    async with open_database(await blocking(load_settings, **settings)) as database:
        yield database.saver


@contextmanager
def open_checkpointer(**settings: Any) -> Iterator["BaseCheckpointSaver[Any]"]:
    """The CLI's checkpointer, for `invoke` and `stream`. Keywords override settings."""
    with sqlite.open_saver(load_settings(**settings)) as saver:
        yield saver
