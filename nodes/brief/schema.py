"""A decision brief as the model returns it."""

from typing import Literal

from pydantic import BaseModel, Field

Confidence = Literal["low", "medium", "high"]


class Option(BaseModel):
    name: str
    benefit: str
    drawback: str


class Brief(BaseModel):
    """A record of one decision."""

    decision: str = Field(description="What has to be decided, and what constrains it.")
    options: list[Option]
    recommendation: str = Field(description="The option to take, in one sentence.")
    reason: str
    confidence: Confidence
    open_questions: list[str]
    next_steps: list[str]


class ShortBrief(BaseModel):
    """A brief whose lists are bounded, since a small model does not stop by itself."""

    options: list[Option] = Field(min_length=2, max_length=2)
    recommendation: str
    reason: str
    confidence: Confidence
    open_questions: list[str] = Field(min_length=1, max_length=2)
    next_steps: list[str] = Field(min_length=1, max_length=3)
