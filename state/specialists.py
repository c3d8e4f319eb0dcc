"""How each specialist is described to the user."""

from .vocabulary import Agent

PURPOSE: dict[Agent, str] = {
    "research": "search the sources, read the best of them in full, and write a report with checked quotes",
    "critique": "list the assumptions, rank the risks, argue the other side and suggest cheap tests",
    "brief": "weigh the options and write a decision record with a recommendation and next steps",
}
