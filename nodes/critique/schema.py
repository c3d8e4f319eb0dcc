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
    """A critique whose lists are bounded, since a small model does not stop by itself."""

    assumptions: list[Point] = Field(min_length=1, max_length=2)
    risks: list[Risk] = Field(min_length=1, max_length=2)
    counterarguments: list[Point] = Field(min_length=1, max_length=1)
