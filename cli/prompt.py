"""Reading messages: an editor at a terminal, and one message a line from a pipe."""

import io
import sys
from collections.abc import Callable, Iterable

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.output import create_output

from ..state.vocabulary import FEEDBACK
from .slash import COMMANDS

Reader = Callable[[], str]
"""Raises EOFError at the end."""


class SlashCompleter(Completer):
    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        name, space, rest = document.text_before_cursor.partition(" ")
        if name.startswith("/") and not space:
            for known, command in COMMANDS.items():
                if known.startswith(name[1:]):
                    yield Completion(f"/{known}", -len(name), display_meta=command.summary)
        elif name == "/feedback":
            yield from (Completion(verdict, -len(rest)) for verdict in FEEDBACK if verdict.startswith(rest))
        elif name in ("/source", "/critique") and complete_event.completion_requested:
            yield from PathCompleter(expanduser=True).get_completions(Document(rest), complete_event)


def terminal_reader(earlier: list[str]) -> Reader:
    """History comes from the thread itself, so deleting a thread leaves no copy of its text in a file."""
    keys = KeyBindings()
    keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
    session: PromptSession[str] = PromptSession(
        [("bold", "› ")],
        history=InMemoryHistory(earlier),
        completer=SlashCompleter(),
        key_bindings=keys,
        prompt_continuation="  ",
        reserve_space_for_menu=4,
        output=create_output(always_prefer_tty=True),
    )
    return session.prompt


def pipe_reader() -> Reader:
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace")

    def read() -> str:
        if not (line := lines.readline()):
            raise EOFError
        return line

    return read
