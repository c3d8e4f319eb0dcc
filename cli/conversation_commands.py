"""`segue chat` and `segue send`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..utils.errors import InvalidInput, ThreadNotFound
from .options import Json, Latest, SourceOption, ThreadOption, Web, open_segue

if TYPE_CHECKING:
    from ..client.sync_client import Segue, Thread

app = typer.Typer()


def default(
    context: typer.Context,
    thread: ThreadOption = None,
    latest: Latest = False,
    source: SourceOption = None,
    web: Web = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib.metadata import version as installed

        print(f"segue {installed('segue')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        chat(thread, latest, source, web)
    elif thread or latest or source or web is not None:
        raise InvalidInput(f"Put the options after the command: segue {context.invoked_subcommand} OPTIONS.")


@app.command()
def chat(
    thread: ThreadOption = None, latest: Latest = False, source: SourceOption = None, web: Web = None
) -> None:
    """Chat. Piped input is one message a line."""
    from .chat import Chat

    with open_segue() as segue:
        all_went_well = Chat(segue, choose_thread(segue, thread, latest), source, web).run()
    raise typer.Exit(0 if all_went_well else 1)


@app.command()
def send(
    text: Annotated[str, typer.Argument(help="The message, or - to read it from stdin.")],
    thread: ThreadOption = None,
    latest: Latest = False,
    source: SourceOption = None,
    web: Web = None,
    message_id: Annotated[
        str | None, typer.Option(metavar="ID", help="An id sent twice is answered once.")
    ] = None,
    as_json: Json = False,
) -> None:
    """One turn, on a new thread unless one is named."""
    from .console import note, write_json
    from .render import show_replies
    from .single_turn import one_turn

    with open_segue() as segue:
        chosen = choose_thread(segue, thread, latest)
        turn = one_turn(
            chosen, chosen.stream(read_text(text), sources=source, web=web, message_id=message_id)
        )
        if as_json:
            write_json(turn.model_dump(mode="json"))
            return
        show_replies(turn)
        if not (thread or latest):
            note(f"Continue with: segue send -t {chosen.handle} TEXT")


def read_text(text: str) -> str:
    from ..state.messages import MAX_MESSAGE_CHARS

    return sys.stdin.read(MAX_MESSAGE_CHARS + 1) if text == "-" else text


def choose_thread(segue: "Segue", reference: str | None, latest: bool) -> "Thread":
    if reference is not None and latest:
        raise InvalidInput("Give either -t THREAD or -c, not both.")
    if not latest:
        return segue.thread(reference)
    if not (recent := segue.threads(limit=1)):
        raise ThreadNotFound("There is no thread to continue yet. Start one with `segue chat`.")
    return segue.thread(recent[0].thread_id)
