"""The chat loop."""

import re
import sys
from collections.abc import Callable, Generator
from difflib import get_close_matches

from ..client.sync_client import Segue, Thread
from ..client.turn import StreamItem
from ..sources.library import resolve_sources
from ..utils.errors import InvalidInput, ModelError, SegueError
from .activity import Activity
from .console import complain, note, out
from .prompt import pipe_reader, terminal_reader
from .render import show_recap, show_replies
from .slash import COMMANDS

# "/etc/hosts is wrong" is a message, not a command.
_SLASH = re.compile(r"/([a-z]+)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_ALIASES = {"exit": "quit", "q": "quit", "sources": "source"}
_REVIEW_REPLIES = ("approve", "refine")


class Chat:
    def __init__(self, segue: Segue, thread: Thread, sources: list[str] | None, web: bool | None) -> None:
        self.segue = segue
        self.thread = thread
        self._named_sources = resolve_sources(sources or [])
        self._web = web
        self._interactive = sys.stdin.isatty()
        self._read = terminal_reader([]) if self._interactive else pipe_reader()
        self._failed = False

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*self.thread.sources, *self._named_sources]))

    def run(self) -> bool:
        """False if piped input met an error. At a terminal the person has seen it and gone on."""
        self._attempt(lambda: self.switch_to(self.thread))
        while True:
            try:
                if line := self._read().strip():
                    self._attempt(lambda line=line: self._handle(line))
            except KeyboardInterrupt:
                if not self._interactive:
                    raise
                note("Ctrl-D or /quit leaves.")
            except EOFError:
                break
        self._attempt(self._say_goodbye)
        return self._interactive or not self._failed

    def switch_to(self, thread: Thread) -> None:
        if thread is not self.thread and thread.messages:
            self._named_sources, self._web = [], None  # A stored thread has its own.
        self.thread = thread
        if self._interactive:
            self._read = terminal_reader([str(each.text) for each in thread.messages if each.type == "human"])
        if thread.messages:
            show_recap(thread)
        elif self._interactive and not thread.unfinished:
            note("Tell Segue what you are working on. /help lists the commands.")
        if thread.unfinished:
            note("Completing it now.", "yellow")
            self.retry()

    def say(self, text: str) -> None:
        new = [source for source in self._named_sources if source not in self.thread.sources]
        self._show(self.thread.stream(text, sources=new or None, web=self._web))

    def retry(self) -> None:
        self._show(self.thread.stream_retry())

    def _show(self, updates: Generator[StreamItem, None, None]) -> None:
        if self._interactive:
            out.print()
        turn = Activity().follow(updates)
        show_replies(turn, preview_of=len(self.thread.artifacts) if turn.artifact else None)

    def _handle(self, line: str) -> None:
        slash = _SLASH.fullmatch(line)
        name = _ALIASES.get(slash[1].lower(), slash[1].lower()) if slash else ""
        if not slash or name in _REVIEW_REPLIES:
            self.say(line)
        elif name in COMMANDS:
            if slash[2] and not COMMANDS[name].arguments:
                raise InvalidInput(f"/{name} takes no text. To send this as a message, leave out the slash.")
            COMMANDS[name].run(self, (slash[2] or "").strip())
        elif (close := get_close_matches(name, COMMANDS, 1, 0.75)) or not slash[2]:
            raise InvalidInput(f"There is no command /{name}. Try /{close[0] if close else 'help'}.")
        else:
            self.say(line)

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except SegueError as error:
            self._failed = True
            complain(f"{error} /retry continues." if isinstance(error, ModelError) else error)
        except KeyboardInterrupt:
            if not self._interactive:
                raise
            note("Cancelled. /retry continues, or just carry on.", "yellow")
        out.print()

    def _say_goodbye(self) -> None:
        if self.thread.messages:
            note(f"Continue with: segue chat -t {self.thread.handle}")
