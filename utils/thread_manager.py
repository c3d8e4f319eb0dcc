"""Thread identity, for callers of the plain graph."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from ..state.listing import DEFAULT_SESSION_TYPE, handle_of
from .errors import InvalidInput
from .settings import Settings, load_settings
from .storage import open_database
from .thread_index import ThreadIndex

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig


def thread_config(thread_id: str, session_type: str) -> "RunnableConfig":
    return {"configurable": {"thread_id": thread_id, "session_type": session_type}}


def check_session_type(session_type: str) -> str:
    if not (isinstance(session_type, str) and re.fullmatch(r"[\w-]{1,40}", session_type)):
        raise InvalidInput(f"{session_type!r} is not a session type. Use up to 40 letters, digits, - or _.")
    return session_type


class ThreadManager:
    """Names a new thread, or finds a stored one by its id, handle or name. Keywords override settings."""

    def __init__(
        self, session_type: str = DEFAULT_SESSION_TYPE, thread_id: str | UUID | None = None, **settings: Any
    ) -> None:
        self.session_type = check_session_type(session_type)
        if thread_id is None:
            # A UUID, because LangGraph's server accepts no other id.
            self.thread_id = str(uuid4())
            return
        # In a thread of its own, since the caller may be inside an event loop.
        with ThreadPoolExecutor(1) as pool:
            lookup = pool.submit(asyncio.run, _find(load_settings(**settings), thread_id))
        self.thread_id, self.session_type = lookup.result()

    @property
    def handle(self) -> str:
        return handle_of(self.thread_id, self.session_type)

    def get_current_config(self) -> "RunnableConfig":
        return thread_config(self.thread_id, self.session_type)


async def _find(settings: Settings, reference: str | UUID) -> tuple[str, str]:
    async with open_database(settings) as database:
        with database.explaining():
            thread_id = await ThreadIndex(database).resolve(reference)
            latest = await database.saver.aget({"configurable": {"thread_id": thread_id}})
    profile = (latest["channel_values"].get("profile") if latest else None) or {}
    return thread_id, profile.get("session_type", DEFAULT_SESSION_TYPE)
