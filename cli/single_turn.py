"""A turn for a command that exits afterwards."""

from collections.abc import Generator

from ..client.sync_client import Thread
from ..client.turn import StreamItem, Turn
from ..utils.errors import ModelError
from .activity import Activity


def one_turn(thread: Thread, updates: Generator[StreamItem, None, None]) -> Turn:
    try:
        return Activity().follow(updates)
    except ModelError as error:
        raise ModelError(
            f"{error} Your message is kept: `segue chat -t {thread.handle}` retries it."
        ) from None
