"""The list of threads."""

from datetime import UTC, datetime

from ..state.listing import Context, ThreadInfo
from .console import note, out, plain, write

_STATUS_STYLES = {"awaiting_review": "yellow", "awaiting_confirmation": "cyan", "ready": "dim"}


def context_line(context: Context | None) -> str:
    return f"{context.domain} / {context.intent} / {context.complexity}" if context else "no context yet"


def ago(moment: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{int(seconds // size)} {unit} ago"
    return "just now"


def show_threads(threads: list[ThreadInfo], screenful: int | None) -> None:
    """A pipe gets every thread, tab-separated. A terminal gets two lines each, which fit any width."""
    if not threads:
        note("No threads found.")
    elif not out.is_terminal:
        rows = (
            (info.handle, info.status, context_line(info.context), info.last_used, info.name or info.title)
            for info in threads
        )
        write("\n".join("\t".join(row) for row in rows))
    else:
        for info in threads[:screenful]:
            title = f"{info.name}: {info.title}" if info.name else info.title
            out.print(
                plain(f"{info.handle}  ", "bold") + plain(title, "not bold"),
                no_wrap=True,
                overflow="ellipsis",
            )
            line = plain(f"  {info.status.replace('_', ' ')}", _STATUS_STYLES[info.status])
            out.print(line + plain(f" · {ago(info.last_used)} · {context_line(info.context)}", "dim default"))
        if screenful and len(threads) > screenful:
            note(f"{len(threads) - screenful} older ones: use --limit or --search.")
