"""Lets sync callers use the async client, on an event loop in a thread of its own.

LangGraph's sync mode cannot stop a step midway; a task can be cancelled, so Ctrl-C is prompt.
"""

import asyncio
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..utils.errors import SegueError

P = ParamSpec("P")
T = TypeVar("T")
_DONE: Any = object()


class Bridge:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        # Threads that it starts are daemons too, so a client left open cannot keep the process alive.
        self._thread = threading.Thread(target=self._loop.run_forever, name="segue", daemon=True)
        self._thread.start()

    @property
    def is_open(self) -> bool:
        return not self._loop.is_closed()

    def wait(self, start: Callable[[], Awaitable[T]]) -> T:
        if not self.is_open:
            raise SegueError("Segue is closed. Use its threads inside the `with` block.")
        stopped = threading.Event()

        async def job() -> T:
            try:
                return await start()
            finally:
                stopped.set()

        future = asyncio.run_coroutine_threadsafe(job(), self._loop)
        try:
            return future.result()
        except KeyboardInterrupt:
            future.cancel()
            stopped.wait(10)  # Until the turn has released its lock.
            raise

    def iterate(self, stream: AsyncGenerator[T, None]) -> Generator[T, None, None]:
        try:
            while (item := self.wait(lambda: anext(stream, _DONE))) is not _DONE:
                yield item
        finally:
            if self.is_open and not getattr(stream, "ag_running", False):
                self.wait(stream.aclose)

    def close(self) -> None:
        self.wait(_cancel_other_tasks)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _cancel_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_asyncgens()


def awaited(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[Any, P], T]:
    """The sync twin of an async method, for a class with `_bridge` and the `_async` object that it wraps."""

    @wraps(method)
    def twin(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._bridge.wait(lambda: method(self._async, *args, **kwargs))

    return twin


def iterated(
    method: Callable[Concatenate[Any, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate[Any, P], Generator[T, None, None]]:
    @wraps(method)
    def twin(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        return self._bridge.iterate(method(self._async, *args, **kwargs))

    return twin
