"""Asks for the brief."""

from typing import Any

from ...state.inquiry import SpecialistState
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.earlier import findings, recalled
from ..grounding.writing import MATERIAL_ONLY, clipped, latest, numbered, sections, write_data, write_text
from ..research.plan import question_of
from ..services import Services
from .layout import lay_out, lay_out_text
from .schema import Brief, ShortBrief

PROMPT = f"""Write a decision brief for this very project, building on its conversation and earlier work. Weigh two
to four real options, commit to one, and say why. Set the confidence by the evidence. Give the open questions
that could change the decision, and concrete next steps. State a fact from a passage in a sentence of its own,
close to its wording. Invent no figures or links. {MATERIAL_ONLY}"""

SHORT_PROMPT = """You are a careful engineer who must make the decision. Reply in JSON, one short sentence a field:
options: two different things that we could do, each with a name, a benefit and a drawback.
recommendation: which one we should do. reason: why. confidence: low, medium or high.
open_questions: what we still need to find out. next_steps: what to do first."""

AS_TEXT = """Write a decision brief in Markdown, with short bullets under the headings ## Options,
## Recommendation, ## Confidence, ## Open questions and ## Next steps. Invent no figures or links."""


async def write(services: Services, state: SpecialistState, allowance: Allowance) -> dict[str, Any]:
    assignment, small = state["assignment"], services.llm.embedded
    question, earlier = question_of(assignment), assignment["earlier"]
    progress = report_progress("brief", "Weighing the options")
    evidence = await blocking(recalled, earlier, question, everything=True)

    def material(room: int) -> str:
        return sections(
            room * 2 // 3 if small else room,
            ("Background", clipped(assignment["briefing"]), 3),
            ("Conversation", latest([] if small and earlier else assignment["conversation"]), 3),
            ("Earlier work", clipped("" if small else findings(earlier)), 5),
            ("Facts" if small else "Passages", numbered(evidence, bare=small), 5),
            ("Decision", clipped(question), 2),
            ("The user adds", clipped(assignment["rider"]), 1),
        )

    schema, instructions = (ShortBrief, SHORT_PROMPT) if small else (Brief, PROMPT)
    data = await write_data(services.llm, allowance, schema, lambda room: (instructions, material(room)), 420)
    if data.value and data.value.recommendation.strip():
        draft = await blocking(lay_out, assignment, evidence, data.value)
    else:
        text = await write_text(services.llm, allowance, lambda room: (AS_TEXT, material(room)), 300)
        draft = await blocking(lay_out_text, assignment, evidence, text)
    return {"draft": draft, "progress": progress}
