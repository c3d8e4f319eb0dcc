"""The application and its threads, for sync callers. Each method is its async twin, waited for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from uuid import UUID

from ..state.listing import DEFAULT_SESSION_TYPE
from .async_client import AsyncSegue
from .async_thread import AsyncThread
from .bridge import Bridge, awaited, iterated
from .runner import Snapshot
from .view import ThreadView

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from ..detectors import FollowUpDetector
    from ..sources import Source


class Thread(ThreadView):
    """One conversation. Its properties show what is stored now; once Segue is closed, what it last saw."""

    def __init__(self, thread: AsyncThread, bridge: Bridge) -> None:
        self.id = thread.id
        self._async = thread
        self._bridge = bridge

    def _snapshot(self) -> Snapshot:
        if self._bridge.is_open:
            self._bridge.wait(self._async.refresh)
        return self._async._snapshot()

    send = awaited(AsyncThread.send)
    stream = iterated(AsyncThread.stream)
    run = awaited(AsyncThread.run)
    approve = awaited(AsyncThread.approve)
    refine = awaited(AsyncThread.refine)
    retry = awaited(AsyncThread.retry)
    stream_retry = iterated(AsyncThread.stream_retry)
    feedback = awaited(AsyncThread.feedback)
    pin_skills = awaited(AsyncThread.pin_skills)
    skills = awaited(AsyncThread.skills)
    add_sources = awaited(AsyncThread.add_sources)
    rename = awaited(AsyncThread.rename)
    delete = awaited(AsyncThread.delete)
    export = awaited(AsyncThread.export)

    def fork(self, turn: int | None = None) -> "Thread":
        """A new thread that stands as this one did after that turn; turn 1 is the first message."""
        return Thread(self._bridge.wait(lambda: self._async.fork(turn)), self._bridge)


class Segue:
    """Use it with `with`. `model` is a LangChain chat model or a name; keywords override settings."""

    def __init__(
        self,
        model: "BaseChatModel | str | None" = None,
        *,
        retrievers: "Sequence[Source]" = (),
        follow_up_detector: "FollowUpDetector | None" = None,
        **settings: Any,
    ) -> None:
        self._async = AsyncSegue(
            model, retrievers=retrievers, follow_up_detector=follow_up_detector, **settings
        )
        self._bridge = Bridge()
        try:
            self._bridge.wait(self._async.__aenter__)
        except BaseException:
            self._bridge.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bridge.is_open:
            self._bridge.wait(self._async.__aexit__)
            self._bridge.close()

    def thread(
        self, thread_id: str | UUID | None = None, *, session_type: str = DEFAULT_SESSION_TYPE
    ) -> Thread:
        """A new thread, or the one with this id, handle or name."""
        return Thread(
            self._bridge.wait(lambda: self._async.thread(thread_id, session_type=session_type)), self._bridge
        )

    def import_thread(self, source: str | Path) -> Thread:
        """From an exported file, or its JSON text. It keeps its id and name unless they are taken."""
        return Thread(self._bridge.wait(lambda: self._async.import_thread(source)), self._bridge)

    threads = awaited(AsyncSegue.threads)
    run = awaited(AsyncSegue.run)
    stream_run = iterated(AsyncSegue.stream_run)
    stats = awaited(AsyncSegue.stats)
    reset_thresholds = awaited(AsyncSegue.reset_thresholds)
