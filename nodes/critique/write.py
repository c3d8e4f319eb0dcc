"""Asks for the critique."""

from typing import Any

from ...state.inquiry import CritiqueState
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.earlier import findings, merged, recalled
from ..grounding.sentences import plain
from ..grounding.writing import MATERIAL_ONLY, clipped, latest, numbered, sections, write_data, write_text
from ..services import Services
from .layout import lay_out, lay_out_text
from .schema import Critique, ShortCritique

PROMPT = f"""You are a sharp, fair reviewer. Critique the position, or the file if there is one, for this very
project: use its details, and leave out advice that fits any project. State the position in a sentence. Give
up to four unstated assumptions, five risks and three counterarguments, each with a test that takes under a day.
State a fact from a passage in a sentence of its own, close to its wording. Invent no figures or links.
{MATERIAL_ONLY}"""

SHORT_PROMPT = """You are a sceptical engineer. The position may be a mistake. Reply in JSON:
assumptions: two things that must be true for the position to be safe.
risks: two bad things that could happen if we follow it.
counterarguments: the best reason to do otherwise.
Each has a point (one sentence) and a test (one quick experiment that would show whether the point is true)."""

AS_TEXT = """You are a sceptical engineer. Critique the position in Markdown, with short bullets under the headings
## Assumptions, ## Risks (worst first), ## Counterarguments and ## Cheap tests. Invent no figures or links."""


async def write(services: Services, state: CritiqueState, allowance: Allowance) -> dict[str, Any]:
    assignment, target, small = state["assignment"], state["target"]["passages"], services.llm.embedded
    progress = report_progress("critique", "Writing the critique")
    found = [each for each in state["evidence"] if each["source"] != assignment["target_file"]]
    evidence = merged(found, recalled(assignment["earlier"], assignment["question"]))
    file_text = "\n".join(plain(passage["quote"]) for passage in target)
    shown: list[str] = []

    def material(room: int) -> str:
        shown.append(
            sections(
                room * 2 // 3 if small and not target else room,
                ("Background", clipped(assignment["briefing"]), 3),
                ("Conversation", latest([] if small else assignment["conversation"]), 3),
                ("Earlier work", clipped("" if small else findings(assignment["earlier"])), 2),
                ("Facts" if small else "Passages", numbered(evidence, bare=small), 6),
                ("File", clipped(file_text), 12),
                ("Position", clipped(assignment["question"]), 3),
                ("The user adds", clipped(assignment["rider"]), 1),
            )
        )
        return shown[-1]

    def gaps() -> str:
        whole = state["target"]["whole"] and file_text in shown[-1]
        return "" if whole else "The model was given only part of the file."

    schema, instructions = (ShortCritique, SHORT_PROMPT) if small else (Critique, PROMPT)
    data = await write_data(services.llm, allowance, schema, lambda room: (instructions, material(room)), 420)
    if data.value and data.value.risks:
        draft = await blocking(lay_out, state, evidence, data.value, gaps())
    else:
        text = await write_text(services.llm, allowance, lambda room: (AS_TEXT, material(room)), 300)
        draft = await blocking(lay_out_text, state, evidence, text, gaps())
    return {"draft": draft, "progress": progress}
