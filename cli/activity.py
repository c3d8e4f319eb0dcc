"""What is shown while a turn runs: the reply as it streams, or a specialist's progress."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, ClassVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.segment import SegmentLines
from rich.spinner import Spinner

from .console import err, note, plain

if TYPE_CHECKING:
    from ..client.turn import Event, StreamItem, Turn


class Activity:
    """Drawn on stderr and wiped at the end, so stdout gets each result once, and whole."""

    _current: ClassVar["Activity | None"] = None

    def __init__(self) -> None:
        self._spinner = Spinner("dots", plain("Thinking", "dim"), style="cyan")
        self._message_id, self._text = "", ""
        self._live = Live(
            self,
            console=err,
            transient=True,
            refresh_per_second=8,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not self._text:
            yield self._spinner
            return
        from .markdown import markdown

        # Only lines that are still on the screen can be redrawn, so a long reply shows its end.
        lines = console.render_lines(markdown(self._text), options.update(height=None), pad=False)
        yield SegmentLines(lines[-max(console.height - 3, 1) :], new_lines=True)

    @classmethod
    @contextmanager
    def aside(cls, stay_hidden: bool) -> Iterator[None]:
        if current := cls._current:
            current._live.stop()
        yield
        if current and not stay_hidden:
            current._show()

    def follow(self, updates: "Generator[StreamItem, None, None]") -> "Turn":
        from ..client.turn import Token, Turn

        Activity._current = self
        try:
            with closing(updates):
                self._show()
                for update in updates:
                    if isinstance(update, Turn):
                        return update
                    if isinstance(update, Token):
                        so_far = self._text if update.message_id == self._message_id else ""
                        self._message_id, self._text = update.message_id, so_far + update.text
                    else:
                        self._report(update)
                    self._show()
        finally:
            Activity._current = None
            self._live.stop()
        raise RuntimeError("A turn's stream always ends with the turn.")

    def _show(self) -> None:
        if err.is_interactive:
            self._live.start()

    def _report(self, event: "Event") -> None:
        if event.type == "started":
            note(f"Running {event.agent}: {event.data['subject']}", "cyan")
        elif event.type == "progress":
            note(f"  {event.data['text']}")
            self._spinner.update(text=plain("Working (Ctrl-C cancels)", "dim"))
