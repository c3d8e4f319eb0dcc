"""The review prompt and the suggestion card, as Markdown."""

from collections.abc import Mapping
from typing import Any

from ..state.messages import say
from ..state.text import inline
from ..state.thread import Suggestion, Update, subject_of
from ..state.vocabulary import PURPOSE


def describe_changes(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{field} is now {_value(value)}" for field, value in changes.items())


def _value(value: Any) -> str:
    return (inline(", ".join(value)) or "none") if isinstance(value, list) else inline(str(value))


def review_pause(context: Mapping[str, Any], lead: str) -> Update:
    """A static pause comes before `review_context` runs, so the step that leads there writes the prompt."""
    fields = "\n".join(f"- **{field.capitalize()}:** {_value(value)}" for field, value in context.items())
    ask = "Reply **approve**, or say what to change, in your own words or as `refine: domain=web`."
    message = say(lead, "review", card=f"{fields}\n\n{ask}")
    return {"context_review_prompt": message.content, "messages": [message]}


def suggestion_card(suggestion: Suggestion) -> str:
    inflection = suggestion["inflection"]
    agent = inflection["suggested_agent"]
    rows = {
        "It would": PURPOSE[agent],
        "Target" if agent == "critique" else "Topic": inline(subject_of(inflection)),
        "Looks in": inline(", ".join(suggestion["places"]), 600),
        "Skills": inline(", ".join(suggestion["skills"])) or "none",
        "Confidence": f"{min(inflection['confidence'], 0.99):.0%}",
        "Why": inline(inflection["reasoning"]),
    }
    fields = "\n".join(f"- **{label}:** {value}" for label, value in rows.items())
    ask = "Reply **yes** or **no**, ask about it, or just carry on."
    return f"**Run the {agent} specialist?**\n\n{fields}\n\n{ask}"


def reminder_card(suggestion: Suggestion) -> str:
    """After a question about the card, whose details have just been told."""
    inflection = suggestion["inflection"]
    subject = inline(subject_of(inflection))
    return f"**Run the {inflection['suggested_agent']} specialist?** On “{subject}”. Reply **yes** or **no**."


def describe_offer(suggestion: Suggestion) -> str:
    inflection = suggestion["inflection"]
    agent = inflection["suggested_agent"]
    return (
        f"The {agent} specialist would {PURPOSE[agent]}. "
        f"Its subject is “{inline(subject_of(inflection))}”, and it would look in: "
        f"{inline(', '.join(suggestion['places']), 600)}. It makes a few model calls, "
        "changes no file, and posts its result here. Nothing runs until you say yes."
    )
