"""The state of a specialist's run."""

import operator
from collections.abc import Sequence
from typing import Annotated, Any

from langgraph.channels.delta import DeltaChannel
from typing_extensions import TypedDict

from .assignment import Assignment
from .records import Citation, Draft
from .vocabulary import Agent


class Spent(TypedDict):
    calls: int
    tokens: int
    seconds: float


class Inquiry(TypedDict):
    """What is being looked for, and how far the looking has got."""

    agent: Agent
    question: str
    subquestions: list[str]
    places: list[str]
    searches: int
    gaps: list[str]
    """The subquestions that nothing read so far answers."""


class Lead(TypedDict):
    """A search hit without its snippet, which is never stored and so cannot reach a writer."""

    source: str
    title: str
    origin: str


class ReadTask(TypedDict):
    agent: Agent
    lead: Lead
    questions: list[str]
    sources: list[str]
    web: bool


class Reading(TypedDict):
    """One document's best passages, or why it gave none."""

    source: str
    title: str
    passages: list[dict[str, Any]]
    problem: str | None
    seconds: float


class Target(TypedDict):
    """The file under critique."""

    passages: list[Citation]
    whole: bool


def _latest(_old: Any, writes: Sequence[Any]) -> Any:
    return writes[-1]


def _gathered(old: list[Any], writes: Sequence[list[Any] | None]) -> list[Any]:
    """Appends. None starts afresh, for a second run on the same checkpoints."""
    for write in writes:
        old = [] if write is None else [*old, *write]
    return old


class SpecialistState(TypedDict):
    # A plain channel is stored again at every step. The large ones are deltas, stored once.
    assignment: Annotated[Assignment, DeltaChannel(_latest)]
    spent: Spent
    draft: Draft
    progress: Annotated[list[str], operator.add]


class InquiryState(SpecialistState):
    inquiry: Inquiry
    leads: list[Lead]
    readings: Annotated[list[Reading], DeltaChannel(_gathered)]
    evidence: Annotated[list[Citation], DeltaChannel(_latest)]


class CritiqueState(InquiryState):
    target: Annotated[Target, DeltaChannel(_latest)]


class Unchecked(TypedDict):
    text: str
    problem: str
    """Why the text is missing or incomplete."""


class ResearchState(InquiryState):
    written: Annotated[Unchecked, DeltaChannel(_latest)]
