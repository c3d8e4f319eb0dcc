"""The closed sets of values that the whole product shares."""

from typing import Literal, get_args

Domain = Literal["ai", "web", "api", "data", "mobile", "devops", "security", "game", "other"]
Intent = Literal["new_feature", "bug_fix", "refactor", "docs", "question", "other"]
Complexity = Literal["simple", "medium", "complex"]
Status = Literal["awaiting_review", "awaiting_confirmation", "ready"]
Feedback = Literal["helpful", "not_needed", "wrong_agent", "too_early", "too_late"]
DetectorMode = Literal["auto", "local", "llm"]

Agent = Literal["research", "critique", "brief"]
PURPOSE: dict[Agent, str] = {
    "research": "search the sources, read the best of them in full, and write a report with checked quotes",
    "critique": "list the assumptions, rank the risks, argue the other side and suggest cheap tests",
    "brief": "weigh the options and write a decision record with a recommendation and next steps",
}
AGENTS: tuple[Agent, ...] = get_args(Agent)
Route = Literal["chat"] | Agent

FEEDBACK: tuple[Feedback, ...] = get_args(Feedback)
CONTEXT_VALUES: dict[str, tuple[str, ...]] = {
    "domain": get_args(Domain),
    "intent": get_args(Intent),
    "complexity": get_args(Complexity),
}
