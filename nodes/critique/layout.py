"""Checks a critique and lays it out."""

from collections.abc import Sequence
from pathlib import PurePath

from ...state.inquiry import CritiqueState
from ...state.records import Citation, Draft
from ...state.text import inline
from ..grounding.checker import Checker
from ..grounding.earlier import OWN_REASONING, given_in, unmarked
from ..grounding.extracts import bearing_on
from ..grounding.markdown import check_markdown, tidy
from ..grounding.report import check_notes, cited_in, compose, headline, renumber
from ..grounding.sentences import printable
from ..grounding.writing import UNUSABLE, Written
from ..research.coverage import coverage
from .schema import Critique, Point, Risk

_SEVERITIES = ("high", "medium", "low")
_MOST_EXTRACTS = 3


def lay_out(state: CritiqueState, evidence: list[Citation], critique: Critique, partial: str) -> Draft:
    checker = _checker(state, evidence)
    risks = sorted(critique.risks, key=lambda risk: _SEVERITIES.index(risk.severity))
    # Only the position cites the file: the rest is meant to disagree with it.
    position = _checker(state, state["target"]["passages"]).prose(critique.position, "reasoned")
    position = renumber(position, lambda number: number + len(evidence))
    lines = [
        *_points("Assumptions", critique.assumptions, checker),
        *_points("Risks, worst first", risks, checker),
        *_points("Counterarguments", critique.counterarguments, checker),
    ]
    worst = unmarked(_checker(state, evidence).prose(risk.point, "reasoned") for risk in risks)
    summary = f"Main risk: {worst}" if worst else "No risk passed the check."
    return _finish(state, evidence, checker, position, tidy(lines), summary, partial)


def lay_out_text(state: CritiqueState, evidence: list[Citation], text: Written[str], partial: str) -> Draft:
    checker = _checker(state, evidence)
    # A refusal or a stray remark has no sections.
    body = check_markdown(checker, text.value, "reasoned") if text.value and "\n" in text.value else ""
    if body:
        reason = text.problem or "The model did not keep to the form, so points may lack a rank or a test."
    else:
        reason = f"{text.problem or UNUSABLE} No critique was written."
    return _finish(
        state, evidence, checker, "", body, unmarked([body]) or reason, f"{reason} {partial}".strip()
    )


def _checker(state: CritiqueState, passages: Sequence[Citation]) -> Checker:
    given = [given_in(state["assignment"]), *(passage["quote"] for passage in state["target"]["passages"])]
    return Checker(passages, subject=state["assignment"]["question"], given="\n".join(given))


def _points(heading: str, points: Sequence[Point], checker: Checker) -> list[str]:
    lines, count = ["", f"## {heading}", ""], 0
    for point in points:
        if text := checker.prose(point.point, "reasoned"):
            count += 1
            lines.append(
                f"{count}. **{point.severity.title()}:** {text}" if isinstance(point, Risk) else f"- {text}"
            )
            if test := checker.prose(point.test, "proposed"):
                lines.append(f"   - **Test:** {test}")
    return lines


def _finish(
    state: CritiqueState,
    evidence: list[Citation],
    checker: Checker,
    position: str,
    body: str,
    summary: str,
    partial: str,
) -> Draft:
    question, path = state["assignment"]["question"], state["assignment"]["target_file"]
    subject = PurePath(path).name if path else headline(question)
    context = " ".join([body, *state["inquiry"]["subquestions"]])
    quoted = bearing_on(evidence, state["inquiry"]["question"], context, _MOST_EXTRACTS - len(cited_in(body)))
    position = position or inline(printable(headline(question, 600) or subject), 600)
    text = tidy(["## Position", "", position, "", body, "", "## What the sources say", "", quoted])
    notes = coverage(state)
    if notes and not state["evidence"]:
        notes.append("The search found nothing that bears on the position.")
    notes += [OWN_REASONING, *check_notes(checker)]
    passages = [*evidence, *state["target"]["passages"]]
    abstained = not (body or quoted)
    return compose(
        "critique",
        f"Critique: {subject}",
        summary,
        text,
        passages,
        notes=notes,
        partial=partial,
        abstained=abstained,
    )
