"""The chat's slash commands."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..state.vocabulary import AGENTS, FEEDBACK
from ..utils.errors import InvalidInput
from .console import note, out, plain
from .files import save
from .listing import show_threads
from .render import show_markdown, show_standing
from .stats import usage_line
from .why import explain

if TYPE_CHECKING:
    from .chat import Chat


@dataclass(frozen=True)
class Slash:
    arguments: str
    summary: str
    run: Callable[["Chat", str], None]


def _help(_chat: "Chat", _text: str) -> None:
    for name, command in COMMANDS.items():
        out.print(
            plain(f"/{name} {command.arguments}".ljust(22), "bold") + plain(command.summary, "not bold")
        )
    out.print(plain("Alt-Enter adds a line. Ctrl-C cancels an answer. Ctrl-D leaves.", "dim"))


def _specialist(agent: str) -> Callable[["Chat", str], None]:
    return lambda chat, text: chat.say(f"/{agent} {text}".strip())


def _artifacts(chat: "Chat", text: str) -> None:
    artifacts = chat.thread.artifacts
    if not artifacts:
        note("No artifacts yet. /research, /critique and /brief make them.")
    elif not text:
        for number, artifact in enumerate(artifacts, 1):
            version = f" (version {artifact.version})" if artifact.version > 1 else ""
            out.print(plain(f"{number}. {artifact.kind}: {artifact.title}{version}"))
    else:
        number, _, file = text.partition(" ")
        if not (number.isdecimal() and 1 <= int(number) <= len(artifacts)):
            raise InvalidInput(f"There is no artifact {number!r}. Give a number from 1 to {len(artifacts)}.")
        markdown = artifacts[int(number) - 1].markdown
        if not file:
            show_markdown(markdown)
        elif (path := Path(file.strip().strip("\"'"))).expanduser().exists():
            raise InvalidInput(f"{path} exists already. Name a new file.")
        else:
            save(path, markdown)


def _skills(chat: "Chat", text: str) -> None:
    names = [name for name in text.replace(",", " ").split() if name != "pin"]
    if names:
        chat.thread.pin_skills([] if names in (["auto"], ["unpin"]) else names)
    for skill in chat.thread.skills():
        label = plain(f"{'●' if skill.active else '○'} {skill.name} ", "bold" if skill.active else "")
        out.print(label + plain(f"({skill.origin}) {skill.description}", "dim not bold"))
    out.print(plain("● in use. /skills NAME… pins; /skills auto follows the domain.", "dim"))


def _source(chat: "Chat", text: str) -> None:
    if text:
        chat.thread.add_sources(text)
    out.print(plain("\n".join(chat.sources) or "No sources. /source PATH adds a folder, a file or a URL."))


def _why(chat: "Chat", _text: str) -> None:
    out.print(plain("\n".join(explain(chat.thread.events))))


def _feedback(chat: "Chat", text: str) -> None:
    if not text:
        raise InvalidInput(f"Say which: /feedback {' | '.join(FEEDBACK)}.")
    chat.thread.feedback(text)
    note("Noted.")


def _threads(chat: "Chat", text: str) -> None:
    if text:
        chat.switch_to(chat.segue.thread(text))
    else:
        show_threads(chat.segue.threads(limit=15), None)


def _rename(chat: "Chat", text: str) -> None:
    chat.thread.rename(text)
    note(f"This thread is now called {chat.thread.name}.")


def _quit(_chat: "Chat", _text: str) -> None:
    raise EOFError


COMMANDS = {
    "help": Slash("", "These commands", _help),
    "context": Slash("", "The project's context and sources", lambda chat, _: show_standing(chat.thread)),
    **{agent: Slash("[TEXT]", f"Run the {agent} specialist now", _specialist(agent)) for agent in AGENTS},
    "artifacts": Slash("[N [FILE]]", "List, open or save results", _artifacts),
    "source": Slash("[PATH]", "List sources, or add one", _source),
    "skills": Slash("[NAME…]", "List skills, or pin some", _skills),
    "why": Slash("", "Explain the last routing decision", _why),
    "feedback": Slash("VERDICT", "Rate the last suggestion or run", _feedback),
    "usage": Slash("", "This thread's model usage", lambda chat, _: out.print(usage_line(chat.thread.usage))),
    "retry": Slash("", "Continue a failed or cancelled turn", lambda chat, _: chat.retry()),
    "new": Slash("", "Start a new thread", lambda chat, _: chat.switch_to(chat.segue.thread())),
    "threads": Slash("[THREAD]", "List threads, or switch to one", _threads),
    "rename": Slash("NAME", "Name this thread", _rename),
    "quit": Slash("", "Leave; the thread is kept", _quit),
}
