"""What the workflow hands a specialist subgraph, and what it gets back."""

import operator
from typing import Annotated, Literal

from typing_extensions import TypedDict

from .records import Draft


class Line(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class Assignment(TypedDict):
    question: str
    """The topic to research, the position to critique or the decision to make."""
    rider: str | None
    briefing: str
    """The approved context, active skills and summary, as prompt text. Empty outside a thread."""
    conversation: list[Line]
    earlier: list[Draft]
    """The thread's latest research and critiques, oldest first."""
    sources: list[str]
    web: bool
    evidence_only: bool
    target_file: str | None
    """For a critique: a file that the user named, already checked as theirs to name."""


class SpecialistInput(TypedDict):
    assignment: Assignment


class SpecialistOutput(TypedDict):
    draft: Draft
    progress: Annotated[list[str], operator.add]
