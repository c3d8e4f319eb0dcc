"""A thread as a list shows it."""

from pydantic import BaseModel

from .records import add_usage
from .text import one_line
from .thread import Values, context_of, has_context, is_approved, opening_of, status_of
from .vocabulary import Status

DEFAULT_SESSION_TYPE = "development"


class Context(BaseModel):
    domain: str
    intent: str
    complexity: str
    entities: list[str]
    approved: bool

    @classmethod
    def of(cls, state: Values) -> "Context | None":
        return cls(**context_of(state), approved=is_approved(state)) if has_context(state) else None


class Usage(BaseModel):
    llm_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class ThreadInfo(BaseModel):
    thread_id: str
    handle: str
    name: str | None
    title: str
    status: Status
    context: Context | None
    turns: int
    last_used: str
    usage: Usage

    @classmethod
    def of(cls, thread_id: str, state: Values, last_used: str) -> "ThreadInfo":
        profile = state.get("profile") or {}
        return cls(
            thread_id=thread_id,
            handle=handle_of(thread_id, profile.get("session_type")),
            name=profile.get("name"),
            title=one_line(opening_of(state), 80),
            status=status_of(state),
            context=Context.of(state),
            turns=(state.get("turn") or {}).get("number", 0),
            last_used=last_used,
            usage=Usage(**add_usage((state.get("usage") or {}).get("total"))),
        )


def handle_of(thread_id: str, session_type: str | None) -> str:
    return f"{session_type or DEFAULT_SESSION_TYPE}_{thread_id[:8]}"
