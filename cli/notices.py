"""Shows the package's log warnings to the user."""

import logging

from .console import note


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from .activity import Activity

        with Activity.aside(stay_hidden=getattr(record, "progress_follows", False)):
            note(record.getMessage(), "yellow")


def show_notices() -> None:
    ours = logging.getLogger("segue")
    ours.handlers, ours.propagate = [_Notices(logging.WARNING)], False
    # Libraries log failures with tracebacks, which Segue reports itself in one line.
    logging.getLogger().addHandler(logging.NullHandler())
