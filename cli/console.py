"""The terminal's two streams. Whatever a user, a model or a document wrote is printed as text."""

import json
import logging
import re
import sys
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from ..utils.errors import InvalidInput

for _stream in (sys.stdout, sys.stderr):
    if reconfigure := getattr(_stream, "reconfigure", None):
        reconfigure(errors="backslashreplace")

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

# Escape sequences, carriage returns and direction overrides can rewrite what is on the screen.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    return Text(safe(text), style)


def write(text: str) -> None:
    print(safe(text), flush=True)


def write_json(data: Any) -> None:
    print(json.dumps(data), flush=True)


def note(text: str, style: str = "dim") -> None:
    err.print(plain(text, style), soft_wrap=not err.is_terminal)


def complain(problem: object) -> None:
    note(f"Error: {' '.join(str(problem).split())}", "red")


def check_writable(path: Path) -> Path:
    """Before any work is done, so that a result is not lost to a typo."""
    path = path.expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InvalidInput(f"Cannot write {path}. Name a file in a folder that exists.")
    return path


def save(path: Path, text: str) -> None:
    try:
        check_writable(path).write_text(text.rstrip("\n") + "\n", encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}. Name another file.") from None
    note(f"Saved {path}")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from .activity import Activity

        message = record.getMessage()
        # The hub's client draws its own progress bar after this notice.
        with Activity.aside(stay_hidden=message.startswith("Downloading")):
            note(message, "yellow")


def show_notices() -> None:
    ours = logging.getLogger("segue")
    ours.handlers, ours.propagate = [_Notices(logging.WARNING)], False
    # Libraries log failures with tracebacks, which Segue reports itself in one line.
    logging.getLogger().addHandler(logging.NullHandler())
