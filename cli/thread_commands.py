"""`segue threads`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..utils.errors import InvalidInput
from .options import Json, Out, ThreadArgument, open_segue

if TYPE_CHECKING:
    from ..client.sync_client import Thread

app = typer.Typer(help="List, show, rename, fork, export, import and delete threads.", no_args_is_help=True)

SCREENFUL = 20


@app.command("list")
def list_threads(
    status: Annotated[
        str | None, typer.Option(help="awaiting_review, awaiting_confirmation or ready.")
    ] = None,
    domain: Annotated[str | None, typer.Option(help="Such as web or data.")] = None,
    search: Annotated[str | None, typer.Option(help="Words in the thread's name or messages.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many.")] = None,
    as_json: Json = False,
) -> None:
    """List threads, latest first."""
    from .console import write_json
    from .listing import show_threads

    with open_segue() as segue:
        threads = segue.threads(status=status, domain=domain, search=search, limit=limit)
    if as_json:
        write_json([info.model_dump() for info in threads])
    else:
        show_threads(threads, limit or SCREENFUL)


@app.command()
def show(thread: ThreadArgument, as_json: Json = False) -> None:
    """Print a thread's context and whole transcript."""
    from .console import out, plain, write_json
    from .render import show_message, show_standing

    with open_segue() as segue:
        found = segue.thread(thread)
    if as_json:
        write_json(_in_full(found))
        return
    show_standing(found)
    turn = 0
    for message in found.messages:
        out.print()
        if message.type == "human":
            turn += 1
            out.print(plain(f"Turn {turn}", "dim"))
        show_message(message)


@app.command()
def rename(thread: ThreadArgument, name: str, as_json: Json = False) -> None:
    """Give a thread a name, by which it can be opened."""
    with open_segue() as segue:
        found = segue.thread(thread)
        found.rename(name)
        _announce(found, f"{found.handle} is now called {found.name}.", as_json)


@app.command()
def fork(
    thread: ThreadArgument,
    turn: Annotated[int | None, typer.Option(help="Fork after this turn, as `show` numbers them.")] = None,
    as_json: Json = False,
) -> None:
    """Copy a thread, up to any turn, and print the copy's id."""
    with open_segue() as segue:
        copy = segue.thread(thread).fork(turn)
        _announce(copy, f"Continue with: segue chat -t {copy.handle}", as_json)


@app.command()
def export(
    thread: ThreadArgument,
    format: Annotated[str | None, typer.Option(help="markdown, or json to import elsewhere.")] = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Write a thread as Markdown, or as JSON with --json or an --out that ends in .json."""
    from .console import write
    from .files import save

    wants_json = as_json or bool(out and out.suffix.lower() == ".json")
    chosen = (format or ("json" if wants_json else "markdown")).lower().replace("md", "markdown")
    with open_segue() as segue:
        text = segue.thread(thread).export(chosen)
    if out:
        save(out, text)
    elif chosen == "json":
        print(text)
    else:
        write(text)


@app.command("import")
def import_thread(
    file: Annotated[str, typer.Argument(help="An exported JSON file, or - for stdin.")], as_json: Json = False
) -> None:
    """Add an exported thread, and print its id."""
    from ..client.portable import MAX_IMPORT_BYTES

    source = sys.stdin.read(MAX_IMPORT_BYTES + 1) if file == "-" else Path(file)
    if isinstance(source, str) and not source.lstrip("\ufeff \t\r\n").startswith("{"):
        raise InvalidInput("Standard input is not an exported thread. Pipe in `segue threads export --json`.")
    with open_segue() as segue:
        added = segue.import_thread(source)
        _announce(added, f"Continue with: segue chat -t {added.handle}", as_json)


@app.command()
def delete(
    thread: ThreadArgument,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask. Only a terminal is asked.")] = False,
    as_json: Json = False,
) -> None:
    """Remove a thread and its text for good."""
    from .console import note, safe, write_json

    with open_segue() as segue:
        found = segue.thread(thread)
        label = found.name or found.handle
        if not yes and sys.stdin.isatty():
            typer.confirm(f"Delete {safe(label)} for good?", abort=True, err=True)
        found.delete()
    note(f"Deleted {label}.")
    if as_json:
        write_json({"thread_id": found.id, "deleted": True})


def _identity(thread: "Thread") -> dict[str, object]:
    return {"thread_id": thread.id, "handle": thread.handle, "name": thread.name, "status": thread.status}


def _announce(thread: "Thread", remark: str, as_json: bool) -> None:
    from .console import note, write, write_json

    if as_json:
        write_json(_identity(thread))
    else:
        write(thread.id)
        note(remark)


def _in_full(thread: "Thread") -> object:
    from pydantic_core import to_jsonable_python

    roles = {"human": "user", "ai": "assistant"}
    messages = [
        {"id": message.id, "role": roles.get(message.type, message.type), "content": str(message.text)}
        for message in thread.messages
    ]
    fields = ("context", "route", "suggestion", "unfinished", "sources", "usage", "artifacts", "events")
    return to_jsonable_python(
        {**_identity(thread), **{field: getattr(thread, field) for field in fields}, "messages": messages}
    )
