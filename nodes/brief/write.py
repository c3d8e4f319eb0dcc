"""Asks for the brief."""

from typing import Any

from ...sources.lexical import terms
from ...state.assignment import Assignment
from ...state.inquiry import SpecialistState
from ...state.records import Citation
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.earlier import findings, merged, project_line, recalled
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
from ..research.plan import question_of
from ..services import Services
from .layout import lay_out, lay_out_text
from .schema import Brief, Option, ShortBrief

PROMPT = f"""Write a decision brief for this very project, building on its conversation and earlier work.
Weigh two to four real options, commit to one, and say why. Set the confidence by the evidence. Give the open
questions that could change the decision, and concrete next steps. State a fact from a passage in a sentence
of its own, close to its wording. Invent no figures or links. {MATERIAL_ONLY}"""

_EXAMPLE = ShortBrief(
    one_option=Option(
        name="Turn logging off", benefit="It saves disk space.", drawback="Outages are hard to explain."
    ),
    a_different_option=Option(
        name="Keep logs for a month", benefit="Failures can be traced.", drawback="Storage costs money."
    ),
    we_should="Keep logs for a month.",
    because="One long outage costs more than the storage does.",
    we_do_not_know_yet="How much log data do we write in a day?",
    first_step="Measure a day of logs.",
    second_step="Set up automatic deletion of old logs.",
)

SHORT_PROMPT = f"""You are a careful engineer. Make the decision, in JSON. An example:

Project: An online shop
Decision: what to do about logging
{_EXAMPLE.model_dump_json()}"""

AS_TEXT = """Write a decision brief in Markdown, with short bullets under the headings ## Options,
## Recommendation, ## Confidence, ## Open questions and ## Next steps. Invent no figures or links."""


async def write(services: Services, state: SpecialistState, allowance: Allowance) -> dict[str, Any]:
    llm, earlier, question = services.llm, state["assignment"]["earlier"], question_of(state["assignment"])
    if earlier and not terms(question):  # "So what should we do?" is about what was just discussed.
        question = f"{question} ({earlier[-1]['title'].removeprefix('Critique: ')})"
    assignment: Assignment = {**state["assignment"], "question": question}
    progress = report_progress("brief", "Weighing the options")
    evidence = merged(await blocking(recalled, earlier, question), *(each["citations"] for each in earlier))

    def material(room: int) -> str:
        return _short_material(assignment, room) if llm.embedded else _material(assignment, evidence, room)

    schema, instructions = (ShortBrief, SHORT_PROMPT) if llm.embedded else (Brief, PROMPT)
    data = (await write_data(llm, allowance, schema, lambda room: (instructions, material(room)), 360)).value
    brief = data.in_full() if isinstance(data, ShortBrief) else data
    if data and brief and brief.recommendation.strip() and not copies(data, _EXAMPLE):
        draft = await blocking(lay_out, assignment, evidence, brief)
    else:
        text = await write_text(llm, allowance, lambda room: (AS_TEXT, material(room)), 300)
        draft = await blocking(lay_out_text, assignment, evidence, text)
    return {"draft": draft, "progress": progress}


def _material(assignment: Assignment, evidence: list[Citation], room: int) -> str:
    return sections(
        room,
        ("Background", clipped(assignment["briefing"]), 3),
        ("Conversation", latest(assignment["conversation"]), 3),
        ("Earlier work", clipped(findings(assignment["earlier"])), 5),
        ("Passages", numbered(evidence), 5),
        ("Decision", clipped(assignment["question"]), 2),
        ("The user adds", clipped(assignment["rider"]), 1),
    )


def _short_material(assignment: Assignment, room: int) -> str:
    last = assignment["earlier"][-1:]
    said = [line for line in assignment["conversation"] if line["role"] == "user"]
    return sections(
        room // 2,
        ("Project", clipped(project_line(assignment["briefing"])), 1),
        ("Known", clipped(f"{last[0]['title']}. {last[0]['summary']}") if last else latest(said[-2:]), 2),
        ("Decision", clipped(assignment["question"]), 2),
        ("The user adds", clipped(assignment["rider"]), 1),
    )
