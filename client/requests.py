"""Checks what a caller asks for before any of it is stored, and puts it as the graph takes it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage

from ..state.messages import problem_with
from ..state.vocabulary import AGENTS, CONTEXT_VALUES
from ..utils.errors import InvalidInput

Sources = Iterable[str | Path] | str | Path | None


def checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise InvalidInput(f"A message must be text, not {type(text).__name__}.")
    if problem := problem_with(text):
        raise InvalidInput(problem)
    # Undecodable bytes in a shell argument arrive as lone surrogates, which no database or model takes.
    return text.encode(errors="replace").decode().replace("\0", "").removeprefix("\ufeff")


def message_of(text: str, message_id: str | None = None, **marks: Any) -> HumanMessage:
    extra = {"segue": marks} if marks else {}
    return HumanMessage(
        checked_text(text), id=str(message_id) if message_id else None, additional_kwargs=extra
    )


def check_agent(agent: str) -> None:
    if agent not in AGENTS:
        raise InvalidInput(f"There is no specialist {agent!r}. Choose from: {', '.join(AGENTS)}.")


def command_for(agent: str, text: str) -> str:
    check_agent(agent)
    return f"/{agent} {text}".strip()


def settings_of(sources: Sources, web: bool | None, evidence_only: bool = False) -> dict[str, Any]:
    from ..sources.library import resolve_sources

    if web not in (None, True, False):
        raise InvalidInput(f"web must be True or False, not {web!r}.")
    if isinstance(sources, str | Path):
        sources = [sources]
    chosen = {
        "sources": None if sources is None else resolve_sources(sources),
        "web": web,
        "evidence_only": evidence_only or None,
    }
    return {name: value for name, value in chosen.items() if value is not None}


def refinement_of(feedback: str | None, fields: dict[str, Any]) -> str:
    given = {field: value for field, value in fields.items() if value is not None}
    if bool(given) == bool(feedback):
        raise InvalidInput('Give either feedback in words or fields to set, such as domain="web".')
    for field, value in given.items():
        if field == "entities":
            given[field] = value if isinstance(value, str) else ", ".join(value)
        elif "_".join(str(value).lower().replace("-", " ").split()) not in CONTEXT_VALUES[field]:
            raise InvalidInput(
                f"{value!r} is not a valid {field}. Choose from: {', '.join(CONTEXT_VALUES[field])}."
            )
    return feedback or ", ".join(f"{field}={value}" for field, value in given.items())
