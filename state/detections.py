"""What the detectors return. State holds these as plain JSON data."""

from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

from .vocabulary import Agent, Complexity, Domain, Intent


class Detection(BaseModel):
    confidence: float = Field(ge=0, le=1)
    detection_type: str
    """The step that decided: a callback, an exact rule, `local` or `llm`."""


class ContextResult(Detection):
    domain: Domain
    intent: Intent
    complexity: Complexity
    entities: list[str]


class ReviewResult(Detection):
    kind: Literal["approve", "refine", "reject", "question", "invalid", "other"]
    changes: dict[str, Any] = {}
    """For `refine`: only the fields mentioned, out of domain, intent, complexity and entities."""
    problem: str | None = None
    """For `invalid`: a sentence that names the unknown value and lists the valid ones."""


class CorrectionResult(Detection):
    is_correction: bool
    changes: dict[str, Any] = {}
    problem: str | None = None
    """Set when the message is plainly a correction but names no valid value."""


class FollowUpResult(Detection):
    is_follow_up: bool

    @computed_field
    @property
    def metadata(self) -> dict[str, str]:
        """Where users of agent-lifecycle-toolkit look for the detection type."""
        return {"detection_type": self.detection_type}


class InflectionResult(Detection):
    needs_agent: bool
    suggested_agent: Agent | None
    inflection_type: str
    reasoning: str
    suggested_topic: str | None = None
    suggested_target: str | None = None
    context_summary: str = ""


class ConfirmationResult(Detection):
    intent: Literal["confirm", "decline", "clarify", "ignore"]
    rider: str | None = None
    """What came with a yes: "focus on cost" in "yes, but focus on cost"."""
