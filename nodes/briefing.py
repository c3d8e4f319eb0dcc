"""What every prompt is told about the thread: its context, skills, decisions and summary."""

from ..knowledge.skills import Skill
from ..state.text import clip, one_line
from ..state.thread import Values, context_of, opening_of
from .conversation import history_budget
from .services import Services

_RECENT_RUNS = 4


def active_skills(services: Services, state: Values) -> list[Skill]:
    return services.shelf.active_skills(state["profile"].get("skills", []), state.get("project_domain"))


def briefing(services: Services, state: Values, *, in_brief: bool = False) -> str:
    """Ordered from what changes least to what changes most, so that a server can reuse the prefix."""
    context, budget = context_of(state), history_budget(services.llm)
    short = in_brief or services.llm.embedded
    # Each change to its system prompt makes the embedded model read the whole history again.
    runs = 0 if services.llm.embedded and not in_brief else _RECENT_RUNS
    sections = {
        "Project": f"{one_line(opening_of(state), 300 if short else 2000)}\n"
        f"Domain: {context['domain']}. Intent: {context['intent']}. Complexity: {context['complexity']}. "
        f"Key terms: {', '.join(context['entities'] or []) or 'none'}.",
        "Skills": clip("\n\n".join(_skill(skill, short) for skill in active_skills(services, state)), budget),
        "Decisions and findings so far": _findings(state, budget // 4, runs),
        "Earlier in this conversation": "" if in_brief else (state.get("summary") or {}).get("text", ""),
    }
    return "\n\n".join(f"## {heading}\n{text}" for heading, text in sections.items() if text)


def _skill(skill: Skill, short: bool) -> str:
    return f"{skill.name}: {skill.description}" + ("" if short else f"\n{skill.instructions}")


def _findings(state: Values, budget: int, runs: int) -> str:
    """Decisions come first when room is short, since no summary is trusted to keep them."""
    revised = {artifact["revises"] for artifact in state["artifacts"]}
    current = [artifact for artifact in state["artifacts"] if artifact["id"] not in revised]
    decisions = [artifact for artifact in current if artifact["kind"] == "brief"]
    others = [artifact for artifact in current if artifact["kind"] != "brief"][::-1][:runs]
    lines: dict[int, str] = {}
    for artifact in (*reversed(decisions), *others):
        line = (
            f"- {artifact['kind']}, {one_line(artifact['title'], 90)}: {one_line(artifact['summary'], 240)}"
        )
        if (budget := budget - len(line)) < 0:
            break
        lines[artifact["turn"]] = line
    return "\n".join(line for _, line in sorted(lines.items()))
