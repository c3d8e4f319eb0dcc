"""Turns a job that reports to a listener into a stream of its updates."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from .runner import Listener
from .turn import StreamItem, Turn


async def updates_of(
    job: Callable[[Listener], Coroutine[Any, Any, Turn]],
) -> AsyncGenerator[StreamItem, None]:
    """The job's result comes last. Closing the stream cancels the job, and waits until it has let go."""
    updates: asyncio.Queue[StreamItem | None] = asyncio.Queue()
    task = asyncio.create_task(job(updates.put_nowait))
    task.add_done_callback(lambda _: updates.put_nowait(None))
    try:
        while update := await updates.get():
            yield update
        yield task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
