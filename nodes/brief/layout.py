"""Checks a brief and lays it out as a decision record."""

from datetime import date

from ...state.assignment import Assignment
from ...state.records import Citation, Draft
from ...state.text import inline
from ..grounding.checker import Checker
from ..grounding.earlier import OWN_REASONING, given_in, merged, unmarked
from ..grounding.extracts import bearing_on
from ..grounding.markdown import check_markdown, tidy
from ..grounding.report import check_notes, compose, headline
from ..grounding.sentences import printable
from ..grounding.writing import UNUSABLE, Written
from .schema import Brief, Option


def lay_out(assignment: Assignment, evidence: list[Citation], brief: Brief) -> Draft:
    checker = _checker(assignment, evidence)
    decision = checker.prose(brief.decision, "reasoned")
    recommendation = checker.prose(brief.recommendation, "reasoned")
    reason = checker.prose(brief.reason, "reasoned", once=True)
    options = [line for option in brief.options for line in _option(option, checker)]
    questions = filter(None, (checker.prose(each, "proposed", once=True) for each in brief.open_questions))
    steps = filter(None, (checker.prose(each, "proposed") for each in dict.fromkeys(brief.next_steps)))
    basis = "" if checker.supported else " The choice rests on reasoning, not on a quoted source."
    sections = {
        "Recommendation": [
            recommendation,
            "",
            reason,
            "",
            f"**Confidence:** {brief.confidence}.{basis}",
        ],
        "Decision to make": [decision],
        "Options and trade-offs": options,
        "What the sources say": []
        if checker.supported
        else [bearing_on(evidence, brief.recommendation, reason, 2)],
        "Open questions": [f"- {question}" for question in questions],
        "Next steps": [f"{number}. {step}" for number, step in enumerate(steps, 1)],
    }
    body = tidy([line for heading, lines in sections.items() for line in ("", f"## {heading}", "", *lines)])
    summary = unmarked([recommendation]) or "The recommendation could not be verified."
    return _finish(assignment, evidence, checker, body, summary, "")


def lay_out_text(assignment: Assignment, evidence: list[Citation], text: Written[str]) -> Draft:
    checker = _checker(assignment, evidence)
    # A refusal or a stray remark has no sections.
    body = check_markdown(checker, text.value, "reasoned") if text.value and "\n" in text.value else ""
    if body:
        partial = text.problem or "The model did not keep to the form, so sections may be missing."
    else:
        partial = f"{text.problem or UNUSABLE} No recommendation was made."
    summary = unmarked([body.partition("## Recommendation")[2]]) or partial
    return _finish(assignment, evidence, checker, body, summary, partial)


def _checker(assignment: Assignment, evidence: list[Citation]) -> Checker:
    return Checker(evidence, subject=assignment["question"], given=given_in(assignment))


def _option(option: Option, checker: Checker) -> list[str]:
    sides = {"For": option.benefit, "Against": option.drawback}
    checked = {side: checker.prose(text, "reasoned") for side, text in sides.items()}
    name = checker.prose(option.name, "proposed")
    return (
        [f"- {name}", *(f"   - **{side}:** {text}" for side, text in checked.items() if text)] if name else []
    )


def _finish(
    assignment: Assignment, evidence: list[Citation], checker: Checker, body: str, summary: str, partial: str
) -> Draft:
    earlier = assignment["earlier"]
    status = f"**Status:** proposed, {date.today().isoformat()}" if body else ""
    basis = [
        f"- **{inline(printable(draft['title']))}:** {checker.prose(draft['summary'], 'proposed')}"
        for draft in earlier
    ]
    return compose(
        "brief",
        f"Decision: {headline(assignment['question'])}",
        summary,
        tidy([status, "", body, "", "## Builds on", "", *basis]),
        evidence,
        notes=[OWN_REASONING, *check_notes(checker)],
        partial=partial,
        abstained=not (body or earlier),
        keep=merged(*(draft["citations"] for draft in earlier)),
    )
