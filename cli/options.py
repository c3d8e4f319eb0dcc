"""Options that several commands share, and opening the application."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from ..client.sync_client import Segue

ThreadOption = Annotated[
    str | None, Option("--thread", "-t", metavar="THREAD", help="A thread's id, handle or name.")
]
ThreadArgument = Annotated[str, Argument(metavar="THREAD", help="A thread's id, handle or name.")]
Latest = Annotated[bool, Option("--continue", "-c", help="Use the latest thread.")]
SourceOption = Annotated[
    list[str] | None,
    Option("--source", "-s", metavar="PATH", help="A folder, file or URL to read. Repeatable."),
]
Web = Annotated[bool | None, Option("--web/--no-web", help="Search the web as well as the sources.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Out = Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="Write the result to this file.")]


def open_segue() -> "Segue":
    from ..client.sync_client import Segue
    from .notices import show_notices

    show_notices()
    return Segue()
