"""Splits the user's question into the few that a full answer needs."""

from typing import Any

from pydantic import BaseModel

from ...state.assignment import Assignment
from ...state.inquiry import InquiryState
from ...state.text import one_line
from ...state.vocabulary import Agent
from ...utils.errors import InvalidInput
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.writing import clipped, latest, sections, write_data
from ..services import Services

PROMPT = """Plan research on the question. Give up to three subquestions that a full answer needs. Each is
also a search query: keep it short, name its subject, and leave out private details of the project."""

_MOST_SUBQUESTIONS = 3
_QUERY_CHARS = 400


class Plan(BaseModel):
    """What to look up."""

    subquestions: list[str]


async def plan(services: Services, state: InquiryState, allowance: Allowance) -> dict[str, Any]:
    assignment = state["assignment"]
    places = services.library(assignment["sources"], assignment["web"]).places
    return await open_inquiry(
        services, assignment, allowance, "research", PROMPT, question_of(assignment), places
    )


def question_of(assignment: Assignment) -> str:
    if not (question := assignment["question"].strip()):
        raise InvalidInput("The question is empty. Say what the specialist should work on.")
    return question


async def open_inquiry(
    services: Services,
    assignment: Assignment,
    allowance: Allowance,
    agent: Agent,
    instructions: str,
    question: str,
    places: list[str],
) -> dict[str, Any]:
    def prompt(room: int) -> tuple[str, str]:
        return instructions, sections(
            min(room, 6000),
            ("Background", clipped(assignment["briefing"]), 2),
            ("Conversation", latest(assignment["conversation"]), 2),
            ("Question", clipped(question), 3),
            ("The user adds", clipped(assignment["rider"]), 1),
        )

    query = one_line(question, _QUERY_CHARS)
    asked = [f"{query} {assignment['rider']}"] if assignment["rider"] else []
    # The embedded model's subquestions only restate the question. The last call is kept for writing.
    if places and not (assignment["evidence_only"] or services.llm.embedded or allowance.exhausted(calls=2)):
        planned = (await write_data(services.llm, allowance, Plan, prompt, 200)).value
        asked = planned.subquestions + asked if planned else asked
    distinct = dict.fromkeys(one_line(each, _QUERY_CHARS) for each in asked)
    subquestions = [each for each in distinct if each and each != query][:_MOST_SUBQUESTIONS]
    inquiry = {"agent": agent, "question": query, "subquestions": subquestions, "places": places}
    return {
        "inquiry": {**inquiry, "searches": 0, "gaps": []},
        "readings": None,
        "evidence": [],
        "progress": report_progress(agent, f"Subquestions planned: {len(subquestions)}")
        if subquestions
        else [],
    }
