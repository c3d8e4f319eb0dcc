"""The terminal's two streams. Whatever a user, a model or a document wrote is printed as text."""

import json
import re
import sys
from typing import Any

from rich.console import Console
from rich.text import Text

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
