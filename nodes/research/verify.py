"""Checks the report against its evidence, and falls back on what is true when it doesn't hold."""

from typing import Any

from ...state.inquiry import ResearchState
from ...state.records import Draft
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.checker import Checker
from ..grounding.extracts import extracts, key_sentences
from ..grounding.markdown import check_markdown
from ..grounding.report import check_notes, cited_in, compose, headline
from ..services import Services
from .coverage import coverage

_MOST_EXTRACTS = 3


async def verify(services: Services, state: ResearchState) -> dict[str, Any]:
    if not state["evidence"]:
        return {"draft": _abstention(state), "progress": report_progress("research", "Found no evidence")}
    draft = await blocking(_report, state, services.llm.embedded)
    return {
        "draft": draft,
        "progress": report_progress("research", f"Checked {len(draft['citations'])} citations"),
    }


def _abstention(state: ResearchState) -> Draft:
    summary = "I found no evidence that bears on this question, so I wrote no report."
    looked = coverage(state) or ["There was nowhere to look: no source is set, and web search is off."]
    advice = "Name other files, folders or URLs as sources, allow the web, or ask in the sources' own terms."
    body = "\n\n".join([summary, "\n".join(f"- {line}" for line in looked), advice])
    title, partial = headline(state["assignment"]["question"]), state["written"]["problem"]
    return compose("research", title, summary, body, partial=partial, abstained=True)


def _report(state: ResearchState, small: bool) -> Draft:
    question, evidence, written = state["assignment"]["question"], state["evidence"], state["written"]
    checker = Checker(evidence, subject=question, verbatim=small)
    body, partial = check_markdown(checker, written["text"], "sourced"), written["problem"]
    notes = coverage(state) + _gaps(state, checker)
    numbers = range(1, len(evidence) + 1)
    if not checker.supported:
        if not state["assignment"]["evidence_only"]:
            reason = partial or "Nothing that the model wrote was supported by the passages."
            partial = f"{reason} This is the evidence alone."
        summary, body = key_sentences(evidence[0], question)[0], extracts(evidence, question, numbers)
        return compose("research", headline(question), summary, body, evidence, notes=notes, partial=partial)
    # The embedded model uses few of its passages.
    if small and (unused := [number for number in numbers if number not in cited_in(body)]):
        body += f"\n\n## Also in the sources\n\n{extracts(evidence, question, unused[:_MOST_EXTRACTS], body)}"
    summary, notes = " ".join(checker.supported[:2]), notes + check_notes(checker)
    return compose("research", headline(question), summary, body, evidence, notes=notes, partial=partial)


def _gaps(state: ResearchState, checker: Checker) -> list[str]:
    """Subquestions are a model's words too, so they get the same check as a heading."""
    gaps = filter(None, map(checker.label, state["inquiry"]["gaps"]))
    return [f"Found nothing on: {gap}" for gap in gaps]
