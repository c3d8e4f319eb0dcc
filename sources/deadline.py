"""A limit on the whole of a network call."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ..utils.errors import SourceError

T = TypeVar("T")


def within(seconds: float, name: str, work: Callable[[], T]) -> T:
    """A client's own timeouts cover neither the name lookup nor a server that sends a byte at a time."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    # A daemon, so that an abandoned call doesn't hold up the exit.
    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    worker.join(seconds)
    if not outcome.done():
        raise SourceError(f"{name} did not answer within {seconds:g} seconds. Try again later.")
    return outcome.result()
