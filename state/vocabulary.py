"""The closed sets of values that the whole product shares."""

from typing import Literal, get_args

Domain = Literal["ai", "web", "api", "data", "mobile", "devops", "security", "game", "other"]
Intent = Literal["new_feature", "bug_fix", "refactor", "docs", "question", "other"]
Complexity = Literal["simple", "medium", "complex"]
Agent = Literal["research", "critique", "brief"]
Route = Literal["chat", "research", "critique", "brief"]
Status = Literal["awaiting_review", "awaiting_confirmation", "ready"]
Feedback = Literal["helpful", "not_needed", "wrong_agent", "too_early", "too_late"]
DetectorMode = Literal["auto", "local", "llm"]

AGENTS: tuple[Agent, ...] = get_args(Agent)
FEEDBACK: tuple[Feedback, ...] = get_args(Feedback)
CONTEXT_VALUES: dict[str, tuple[str, ...]] = {
    "domain": get_args(Domain),
    "intent": get_args(Intent),
    "complexity": get_args(Complexity),
}
