"""`segue detect`, `segue stats` and `segue doctor`."""

from enum import StrEnum
from typing import Annotated

import typer

from .options import Json, SourceOption, open_segue

app = typer.Typer()


class Task(StrEnum):
    CONTEXT = "context"
    FOLLOW_UP = "follow-up"
    INFLECTION = "inflection"
    CONFIRMATION = "confirmation"


@app.command()
def detect(task: Annotated[Task, typer.Argument(case_sensitive=False)]) -> None:
    """Run a detector on JSON Lines from stdin, and print one result a line."""
    from .detect import detect_rows

    raise typer.Exit(0 if detect_rows(task.value) else 1)


@app.command()
def stats(
    reset: Annotated[
        bool, typer.Option("--reset-thresholds", "--reset", help="Forget what was learned.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show how suggestions fared, the thresholds learned from that, and usage."""
    from .console import write_json
    from .stats import show_stats

    with open_segue() as segue:
        if reset:
            segue.reset_thresholds()
        found = segue.stats()
    if as_json:
        write_json(found.model_dump())
    else:
        show_stats(found)


@app.command()
def doctor(source: SourceOption = None, as_json: Json = False) -> None:
    """Check the settings, storage, detectors, model and sources."""
    from .doctor import examine

    raise typer.Exit(0 if examine(source or [], as_json) else 1)
