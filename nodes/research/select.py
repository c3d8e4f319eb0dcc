"""Picks the evidence from all that was read, and finds the subquestions that it leaves open."""

from typing import Any, cast

from ...sources.evidence import Passage, select_evidence
from ...state.inquiry import InquiryState
from ...state.records import Citation
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.budget import Allowance
from ..services import Services

_MOST_SEARCHES = 2


async def select(services: Services, state: InquiryState, allowance: Allowance) -> dict[str, Any]:
    inquiry, just_read = state["inquiry"], {lead["source"] for lead in state["leads"]}
    allowance.charge(
        max((each["seconds"] for each in state["readings"] if each["source"] in just_read), default=0)
    )
    candidates = [
        cast(Passage, {"source": reading["source"], "title": reading["title"], **passage})
        for reading in state["readings"]
        for passage in reading["passages"]
    ]
    selection = await blocking(
        select_evidence, inquiry["question"], candidates, subquestions=inquiry["subquestions"]
    )
    # Research must answer the user's own question. What speaks against a position often answers another.
    counters = inquiry["agent"] == "critique" and len(selection.gaps) < len(inquiry["subquestions"])
    evidence = [
        Citation(source=passage["source"], location=passage["location"], quote=passage["quote"])
        for passage in (selection.passages if selection.relevant or counters else [])
    ]
    finished = bool(allowance.exhausted(calls=0))
    return {
        "inquiry": {
            **inquiry,
            "gaps": selection.gaps,
            "searches": _MOST_SEARCHES if finished else inquiry["searches"],
        },
        "leads": [],
        "evidence": evidence,
        "progress": report_progress(inquiry["agent"], f"Passages that bear on the question: {len(evidence)}"),
    }


def after_select(state: InquiryState) -> str:
    inquiry = state["inquiry"]
    return "search" if inquiry["gaps"] and inquiry["searches"] < _MOST_SEARCHES else "write"


def after_plan(state: InquiryState) -> str:
    return "search" if state["inquiry"]["places"] else "write"
