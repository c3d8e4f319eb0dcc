"""Chooses what to read: first for the user's question, then for the gaps."""

from typing import Any

from langgraph.types import Send

from ...sources.evidence import DOCUMENTS_TO_READ, DOCUMENTS_TO_READ_PER_GAP
from ...state.inquiry import InquiryState, Lead, Reading, ReadTask
from ...utils.dual import blocking
from ..events import report_progress
from ..grounding.budget import Allowance
from ..services import Services

_MOST_LEADS = 32
_MOST_PROBLEMS = 50


async def search(services: Services, state: InquiryState, allowance: Allowance) -> dict[str, Any]:
    assignment, inquiry = state["assignment"], state["inquiry"]
    library = services.library(assignment["sources"], assignment["web"])
    again = inquiry["searches"] > 0
    progress = report_progress(
        inquiry["agent"], f"Searching {'again for the gaps' if again else ', '.join(inquiry['places'])}"
    )
    seen = {reading["source"] for reading in state["readings"]}
    leads: dict[str, Lead] = {}
    problems: dict[str, str] = {}
    for query in inquiry["gaps"] if again else [inquiry["question"]]:
        found = await blocking(library.search, query, DOCUMENTS_TO_READ)
        fresh = [hit for hit in found.hits if hit.source not in seen and hit.source not in leads]
        for hit in fresh[: DOCUMENTS_TO_READ_PER_GAP if again else None]:
            leads[hit.source] = {"source": hit.source, "title": hit.title[:200], "origin": hit.origin}
        problems |= {
            problem.source: problem.reason for problem in found.problems if problem.source not in seen
        }
    for source in list(leads)[_MOST_LEADS:]:
        problems[leads.pop(source)["source"]] = (
            f"One run reads {_MOST_LEADS} named sources. Name their folder."
        )
    return {
        "inquiry": {**inquiry, "searches": inquiry["searches"] + 1},
        "leads": list(leads.values()),
        "readings": _unread(problems),
        "progress": progress,
    }


def _unread(problems: dict[str, str]) -> list[Reading]:
    listed = list(problems.items())[:_MOST_PROBLEMS]
    if more := len(problems) - len(listed):
        listed.append((f"{more} more", "Too many to list."))
    return [
        {"source": source, "title": "", "passages": [], "problem": why, "seconds": 0}
        for source, why in listed
    ]


def to_readers(state: InquiryState) -> list[Send] | str:
    """One task a document, so each is stored as it is read and a resumed run reads only the rest."""
    assignment, inquiry = state["assignment"], state["inquiry"]
    tasks = [
        ReadTask(
            agent=inquiry["agent"],
            lead=lead,
            questions=[inquiry["question"], *inquiry["subquestions"]],
            sources=[lead["origin"]] if lead["origin"] in assignment["sources"] else [],
            web=assignment["web"],
        )
        for lead in state["leads"]
    ]
    return [Send("read", task) for task in tasks] or "select"
