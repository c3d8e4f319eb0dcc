"""A command for each specialist."""

from pathlib import Path
from typing import Annotated

import typer

from ..state.vocabulary import AGENTS, PURPOSE, Agent
from ..utils.errors import InvalidInput
from .conversation_commands import read_text
from .options import Json, Out, SourceOption, ThreadOption, Web, open_segue

app = typer.Typer()

EvidenceOnly = Annotated[bool, typer.Option("--evidence-only", help="Give the passages, with no model call.")]
Subject = Annotated[str, typer.Argument(help="The subject. A critique also takes a file.")]


@app.command(help=f"{PURPOSE['research'].capitalize()}.")
def research(
    text: Subject,
    thread: ThreadOption = None,
    source: SourceOption = None,
    web: Web = None,
    out: Out = None,
    as_json: Json = False,
    evidence_only: EvidenceOnly = False,
) -> None:
    _run("research", text, thread, source, web, out, as_json, evidence_only)


def _add_command(agent: Agent) -> None:
    @app.command(agent, help=f"{PURPOSE[agent].capitalize()}.")
    def command(
        text: Subject,
        thread: ThreadOption = None,
        source: SourceOption = None,
        web: Web = None,
        out: Out = None,
        as_json: Json = False,
    ) -> None:
        _run(agent, text, thread, source, web, out, as_json, False)


for _agent in AGENTS:
    if _agent != "research":
        _add_command(_agent)


def _run(
    agent: str,
    text: str,
    reference: str | None,
    sources: list[str] | None,
    web: bool | None,
    out: Path | None,
    as_json: bool,
    evidence_only: bool,
) -> None:
    from ..client.requests import checked_text, command_for
    from .activity import Activity
    from .console import write_json
    from .files import check_writable, save
    from .render import show_markdown
    from .single_turn import one_turn

    text = checked_text(read_text(text))
    if out:
        check_writable(out)
    with open_segue() as segue:
        if reference is None:
            turn = Activity().follow(
                segue.stream_run(agent, text, sources=sources, web=bool(web), evidence_only=evidence_only)
            )
        else:
            thread = segue.thread(reference)
            if thread.status == "awaiting_review":
                raise InvalidInput(
                    f"The thread's context awaits review. First: segue send -t {thread.handle} approve"
                )
            command = command_for(agent, text)
            turn = one_turn(
                thread, thread.stream(command, sources=sources, web=web, evidence_only=evidence_only)
            )
    if turn.artifact is None:
        raise InvalidInput(turn.reply)
    if as_json:
        write_json(turn.model_dump(mode="json"))
    else:
        show_markdown(turn.artifact.markdown)
    if out:
        save(out, turn.artifact.markdown)
