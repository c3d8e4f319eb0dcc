"""Outcomes, thresholds and usage, for reading."""

from ..client.overview import Stats
from ..state.listing import Usage
from .console import out, plain


def usage_line(usage: Usage) -> str:
    return f"{usage.llm_calls:,} model calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"


def show_stats(stats: Stats) -> None:
    out.print(f"{stats.threads:,} threads, {stats.turns:,} turns")
    out.print(usage_line(stats.usage))
    out.print(plain("\nSuggestions", "bold"))
    for kind, cards in stats.by_type.items():
        out.print(f"  {kind}: {cards.accepted} of {cards.suggested} accepted ({cards.acceptance_rate:.0%})")
        counts = {"declined": cards.declined, "ignored": cards.ignored, **cards.feedback}
        out.print(plain("    " + ", ".join(f"{count} {name}" for name, count in counts.items()), "dim"))
    if not stats.by_type:
        out.print("  none yet")
    out.print(plain("\nConfidence needed for a card", "bold"))
    for agent, threshold in stats.thresholds.items():
        learned = f" (learned; set at {stats.base_threshold:g})" if threshold != stats.base_threshold else ""
        out.print(f"  {agent}: {threshold:g}{learned}, {stats.runs[agent]} runs")
    if not stats.adapting:
        out.print(plain("Learning is off (AGENT_ADAPT_THRESHOLDS).", "dim"))
    elif set(stats.thresholds.values()) != {stats.base_threshold}:
        out.print(plain("Undo with --reset-thresholds; AGENT_ADAPT_THRESHOLDS=false stops it.", "dim"))
