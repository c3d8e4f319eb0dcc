"""Writes the report from the evidence alone."""

from typing import Any

from ...state.inquiry import ResearchState
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.extracts import digest
from ..grounding.writing import MATERIAL_ONLY, clipped, numbered, sections, write_text
from ..services import Services

PROMPT = f"""Write a short research report in Markdown that answers the question from the numbered passages.
Open with the answer in two or three sentences. Then give the details as bullets under a few ## headings.
A program checks each sentence against the passages: make it one fact, in their language and close to their
wording, with their exact numbers and names, and end it with its passage's number, like [2].
Use the background only to choose what matters. Write no title, links or list of sources.
{MATERIAL_ONLY}"""

SHORT_PROMPT = """Answer the question in one paragraph of five sentences, using only the facts given.
Start with the fact that answers it most directly. Keep the facts' wording, numbers and names."""


async def write(services: Services, state: ResearchState, allowance: Allowance) -> dict[str, Any]:
    assignment, evidence, small = state["assignment"], state["evidence"], services.llm.embedded
    if assignment["evidence_only"] or not evidence:
        unsearched = allowance.exhausted(calls=0) if state["inquiry"]["gaps"] else None
        return {"written": {"text": "", "problem": unsearched or ""}}
    question = assignment["question"]
    progress = report_progress("research", "Writing the report")

    def prompt(room: int) -> tuple[str, str]:
        return SHORT_PROMPT if small else PROMPT, sections(
            room,
            ("Background", clipped("" if small else assignment["briefing"]), 2),
            ("Facts", digest(evidence[:5], question, 3), 12)
            if small
            else ("Passages", numbered(evidence), 12),
            ("Question", clipped(question), 2),
            ("The user adds", clipped(assignment["rider"]), 1),
        )

    written = await write_text(services.llm, allowance, prompt, 320)
    return {"written": {"text": written.value or "", "problem": written.problem}, "progress": progress}
