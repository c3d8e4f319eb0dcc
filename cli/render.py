"""Messages, cards and the recap. A terminal gets them drawn; a pipe gets their Markdown."""

from langchain_core.messages import AnyMessage
from rich.panel import Panel

from ..client.sync_client import Thread
from ..client.turn import Turn
from ..state.messages import body, count_turns, gist, is_talk, marks
from ..state.text import one_line
from .console import out, plain, write
from .listing import context_line
from .markdown import markdown

PREVIEW_LINES = 40


def show_markdown(text: str) -> None:
    if out.is_terminal:
        out.print(markdown(text))
    else:
        write(text)


def show_card(text: str, title: str, colour: str) -> None:
    if out.is_terminal:
        out.print(
            Panel(
                markdown(text),
                title=title,
                title_align="left",
                border_style=colour,
                width=min(out.width, 100),
            )
        )
    else:
        write(text)


def show_message(message: AnyMessage, *, preview_of: int | None = None) -> None:
    """With `preview_of`, an artifact's number, a long artifact is cut short."""
    if message.type == "human":
        out.print(plain(f"› {message.text}", "bold"), soft_wrap=True)
        return
    text, found = body(message), marks(message)
    lines = text.splitlines()
    if found.get("kind") == "artifact" and preview_of and out.is_terminal:
        show_card("\n".join(lines[:PREVIEW_LINES]), f"Artifact {preview_of}", "green")
        more = f"{len(lines) - PREVIEW_LINES} more lines. " if len(lines) > PREVIEW_LINES else ""
        out.print(
            plain(f"{more}/artifacts {preview_of} opens it, /artifacts {preview_of} FILE saves it.", "dim")
        )
    elif text:
        show_markdown(text)
    if "card_at" in found:
        _show_card_of(message)


def _show_card_of(message: AnyMessage) -> None:
    card, found = message.text[len(body(message)) :].strip(), marks(message)
    out.print()
    if found.get("hint"):
        show_markdown(card)
    elif found.get("kind") == "review":
        show_card(card, "Project context", "yellow")
    else:
        show_card(card, "Suggestion", "cyan")


def show_replies(turn: Turn, *, preview_of: int | None = None) -> None:
    for message in turn._replies:
        show_message(message, preview_of=preview_of)


def show_standing(thread: Thread) -> None:
    context, artifacts = thread.context, thread.artifacts
    out.print(plain(f"{thread.name or thread.handle}: {count_turns(thread.messages)} turns", "bold"))
    rows = {
        "Context": context_line(context)
        + (f", {'approved' if context.approved else 'awaiting review'}" if context else ""),
        "Key terms": ", ".join(context.entities) if context else "",
        "Sources": ", ".join(thread.sources),
        "Route": thread.route,
        "Artifacts": f"{len(artifacts)}, latest: {one_line(artifacts[-1].title, 70)}" if artifacts else "",
    }
    for label, value in rows.items():
        if value:
            out.print(plain(f"{label}: ", "dim") + plain(value, "not dim"), soft_wrap=True)


def show_recap(thread: Thread) -> None:
    """Where things stood, and whatever still awaits an answer."""
    show_standing(thread)
    messages = thread.messages
    for message in [each for each in messages if is_talk(each)][-2:]:
        speaker = "You" if message.type == "human" else "Segue"
        text = thread.artifacts[-1].summary if marks(message).get("kind") == "artifact" else gist(message)
        out.print(plain(f"{speaker}: ", "dim") + plain(one_line(text, 240), "not dim"))
    if thread.status != "ready" and not thread.unfinished:
        latest = next(
            each for each in reversed(messages) if "card_at" in marks(each) and not marks(each).get("hint")
        )
        _show_card_of(latest)
