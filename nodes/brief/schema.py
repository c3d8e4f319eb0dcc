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
    """A brief for a small model, which follows field names better than instructions."""

    one_option: Option
    a_different_option: Option
    we_should: str
    because: str
    we_do_not_know_yet: str
    first_step: str
    second_step: str

    def in_full(self) -> Brief:
        return Brief(
            decision="",
            options=[self.one_option, self.a_different_option],
            recommendation=self.we_should,
            reason=self.because,
            # A small model's own estimate means nothing.
            confidence="low",
            open_questions=[self.we_do_not_know_yet],
            next_steps=[self.first_step, self.second_step],
        )
