"""Asks for the critique."""

from typing import Any

from ...state.assignment import Assignment
from ...state.inquiry import CritiqueState
from ...state.records import Citation
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.earlier import findings, merged, project_line, recalled
from ..grounding.sentences import plain
from ..grounding.writing import (
    MATERIAL_ONLY,
    clipped,
    copies,
    latest,
    numbered,
    sections,
    write_data,
    write_text,
)
from ..services import Services
from .layout import lay_out, lay_out_text
from .schema import Critique, ShortCritique

PROMPT = f"""You are a sharp, fair reviewer. Critique the position, or the file if there is one, for this very
project: use its details, and leave out advice that fits any project. State the position in a sentence.
Give up to four unstated assumptions, five risks and three counterarguments, each with a test that takes under
a day. State a fact from a passage in a sentence of its own, close to its wording. Invent no figures or links.
{MATERIAL_ONLY}"""

_EXAMPLE = ShortCritique(
    it_assumes_that="Nobody will ever need to know what the app did last week.",
    check_the_assumption_by="Count how many recent bugs were solved by reading old logs.",
    worst_thing_that_could_happen="A break-in goes unnoticed, because there is no record of it.",
    test_that_by="Stage a fake break-in and try to trace it.",
    another_risk="An outage lasts hours longer while we guess at its cause.",
    test_that_risk_by="Break a test server and time the diagnosis.",
    a_critic_would_say="Keeping logs costs far less than one long outage.",
    settle_it_by="Compare a month of log storage with the cost of an hour offline.",
)

SHORT_PROMPT = f"""You are a sceptical engineer. Argue against the position, in JSON. An example:

Project: An online shop
Position: we can turn off logging
{_EXAMPLE.model_dump_json()}"""

AS_TEXT = """You are a sceptical engineer. Critique the position in Markdown, with short bullets under the
headings ## Assumptions, ## Risks (worst first), ## Counterarguments and ## Cheap tests.
Invent no figures or links."""


async def write(services: Services, state: CritiqueState, allowance: Allowance) -> dict[str, Any]:
    assignment, llm, topic = state["assignment"], services.llm, state["inquiry"]["question"]
    progress = report_progress("critique", "Writing the critique")
    found = [each for each in state["evidence"] if each["source"] != assignment["target_file"]]
    evidence = merged(found, await blocking(recalled, assignment["earlier"], topic))
    file_text = "\n".join(plain(passage["quote"]) for passage in state["target"]["passages"])
    shown = ""

    def material(room: int) -> str:
        nonlocal shown
        shown = (
            _short_material(assignment, file_text, room)
            if llm.embedded
            else _material(assignment, evidence, file_text, room)
        )
        return shown

    def unseen() -> str:
        whole = state["target"]["whole"] and file_text in shown
        return "" if whole else "The model was given only part of the file."

    schema, instructions = (ShortCritique, SHORT_PROMPT) if llm.embedded else (Critique, PROMPT)
    data = (await write_data(llm, allowance, schema, lambda room: (instructions, material(room)), 360)).value
    critique = data.in_full() if isinstance(data, ShortCritique) else data
    if data and critique and critique.risks and not copies(data, _EXAMPLE):
        draft = await blocking(lay_out, state, evidence, critique, unseen())
    else:
        text = await write_text(llm, allowance, lambda room: (AS_TEXT, material(room)), 300)
        draft = await blocking(lay_out_text, state, evidence, text, unseen())
    return {"draft": draft, "progress": progress}


def _material(assignment: Assignment, evidence: list[Citation], file_text: str, room: int) -> str:
    return sections(
        room,
        ("Background", clipped(assignment["briefing"]), 3),
        ("Conversation", latest(assignment["conversation"]), 3),
        ("Earlier work", clipped(findings(assignment["earlier"])), 2),
        ("Passages", numbered(evidence), 6),
        ("File", clipped(file_text), 12),
        ("Position", clipped(assignment["question"]), 3),
        ("The user adds", clipped(assignment["rider"]), 1),
    )


def _short_material(assignment: Assignment, file_text: str, room: int) -> str:
    """Without passages, which the embedded model would summarise instead. Code quotes them afterwards."""
    return sections(
        room,
        ("Project", clipped(project_line(assignment["briefing"])), 1),
        ("File", clipped(file_text), 6),
        ("Position", clipped(assignment["question"]), 3),
        ("The user adds", clipped(assignment["rider"]), 1),
    )
