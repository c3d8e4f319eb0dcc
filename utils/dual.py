"""One implementation for sync and async callers.

Logic is written once, as a coroutine that awaits only the functions below and other
such coroutines. On an event loop those are truly async. Under `run_sync` they block instead of
suspending, so the coroutine finishes in one step and needs no loop.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable, RunnableConfig

P = ParamSpec("P")
T = TypeVar("T")

_is_sync: ContextVar[bool] = ContextVar("segue_is_sync", default=False)
_cancelled: ContextVar[threading.Event | None] = ContextVar("segue_cancelled", default=None)


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    token = _is_sync.set(True)
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value
    finally:
        coroutine.close()
        _is_sync.reset(token)
    raise RuntimeError("A coroutine under run_sync awaited something that needs an event loop.")


async def either(sync: Callable[..., T], on_loop: Callable[..., Any], *args: Any, **kwargs: Any) -> T:
    """Call whichever of a library's twin methods suits the caller, such as `get` or `aget`."""
    return sync(*args, **kwargs) if _is_sync.get() else await on_loop(*args, **kwargs)


async def call(
    runnable: "Runnable[Any, T]", value: Any, config: "RunnableConfig | None" = None, **kwargs: Any
) -> T:
    return await either(runnable.invoke, runnable.ainvoke, value, config, **kwargs)


async def blocking(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run file, network or CPU work without holding up an event loop."""
    if _is_sync.get():
        return function(*args, **kwargs)
    cancelled = threading.Event()
    token = _cancelled.set(cancelled)
    try:
        return await asyncio.to_thread(function, *args, **kwargs)
    except asyncio.CancelledError:
        cancelled.set()
        raise
    finally:
        _cancelled.reset(token)


def stop_if_cancelled() -> None:
    """For long work under `blocking`, since its thread runs on when the task that waits is cancelled."""
    if (cancelled := _cancelled.get()) and cancelled.is_set():
        raise asyncio.CancelledError
