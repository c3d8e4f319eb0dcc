"""The `segue` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import os
import sys

import typer

from ..utils.errors import InvalidInput, SegueError
from . import conversation_commands, insight_commands, serve_command, specialist_commands, thread_commands

INTERRUPTED = 130

app = typer.Typer(
    help="A thinking partner for a software project that lasts days. With no command, it starts a chat.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(conversation_commands.default)
app.add_typer(conversation_commands.app)
app.add_typer(specialist_commands.app)
app.add_typer(thread_commands.app, name="threads")
app.add_typer(insight_commands.app)
app.add_typer(serve_command.app)


def main() -> None:
    try:
        app(prog_name="segue")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            # The database is closed by now. An ordinary exit would wait for a download or a file scan.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
    except Exception as error:
        from .console import complain

        is_ours = isinstance(error, SegueError)
        if not is_ours and os.environ.get("SEGUE_DEBUG"):
            raise
        complain(error if is_ours else f"{type(error).__name__}: {error}. Set SEGUE_DEBUG=1 to see where.")
        sys.exit(2 if isinstance(error, InvalidInput) else 1)
