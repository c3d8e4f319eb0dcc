"""Counts the model calls made inside a block, those of nested subgraphs included."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..state.records import Usage, add_usage


class Meter:
    def __init__(self) -> None:
        self.usage = add_usage()


_meters: ContextVar[tuple[Meter, ...]] = ContextVar("segue_meters", default=())
_lock = threading.Lock()


@contextmanager
def metered() -> Iterator[Meter]:
    meter = Meter()
    token = _meters.set((*_meters.get(), meter))
    try:
        yield meter
    finally:
        _meters.reset(token)


def record(usage: Usage) -> None:
    with _lock:
        for meter in _meters.get():
            meter.usage = add_usage(meter.usage, usage)
