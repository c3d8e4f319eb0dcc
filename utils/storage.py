"""Opens the database that the settings name."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any

from . import sqlite
from .database import Database
from .dual import blocking
from .errors import StorageError
from .settings import Settings, load_settings

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver


def open_database(settings: Settings) -> AbstractAsyncContextManager[Database]:
    return (_postgres() if settings.database_url else sqlite).open_database(settings)


def _postgres():  # noqa: ANN202 (a module, whose members the checker infers)
    try:
        from . import postgres
    except ImportError as error:
        raise StorageError(
            f"SEGUE_DATABASE_URL needs the postgres extra ({error.name or 'libpq'} is missing). "
            'In Segue\'s folder, run: pip install ".[postgres]"'
        ) from error
    return postgres


@asynccontextmanager
async def aopen_checkpointer(**settings: Any) -> AsyncIterator["BaseCheckpointSaver[Any]"]:
    """The CLI's checkpointer, for `ainvoke` and `astream`. Keywords override settings."""
    async with open_database(await blocking(load_settings, **settings)) as database:
        yield database.saver


@contextmanager
def open_checkpointer(**settings: Any) -> Iterator["BaseCheckpointSaver[Any]"]:
    """The CLI's checkpointer, for `invoke` and `stream`. Keywords override settings."""
    loaded = load_settings(**settings)
    with (_postgres() if loaded.database_url else sqlite).open_saver(loaded) as saver:
        yield saver
