"""A critique as the model returns it."""

from typing import Literal

from pydantic import BaseModel, Field


class Point(BaseModel):
    point: str
    test: str = Field(description="A cheap way to find out whether the point holds.")


class Risk(Point):
    severity: Literal["high", "medium", "low"]


class Critique(BaseModel):
    """A critique of one position."""

    position: str
    assumptions: list[Point]
    risks: list[Risk]
    counterarguments: list[Point]


class ShortCritique(BaseModel):
    """A critique for a small model, which follows field names better than instructions."""

    it_assumes_that: str
    check_the_assumption_by: str
    worst_thing_that_could_happen: str
    test_that_by: str
    another_risk: str
    test_that_risk_by: str
    a_critic_would_say: str
    settle_it_by: str

    def in_full(self) -> Critique:
        return Critique(
            position="",
            assumptions=[Point(point=self.it_assumes_that, test=self.check_the_assumption_by)],
            risks=[
                Risk(point=self.worst_thing_that_could_happen, test=self.test_that_by, severity="high"),
                Risk(point=self.another_risk, test=self.test_that_risk_by, severity="medium"),
            ],
            counterarguments=[Point(point=self.a_critic_would_say, test=self.settle_it_by)],
        )
