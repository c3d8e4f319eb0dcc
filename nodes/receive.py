"""Opens a turn: finds the new message, whichever way it came, and applies the run's settings."""

import re
from typing import Any
from uuid import uuid4

from langchain_core.messages import AnyMessage, HumanMessage
from langgraph.config import get_config
from langgraph.runtime import get_runtime
from pydantic import ValidationError

from ..state.messages import count_turns, marked, problem_with, say
from ..state.records import Event, new_event
from ..state.run_settings import RunSettings
from ..state.text import clip
from ..state.thread import (
    KEPT_OPENING_CHARS,
    SCHEMA_VERSION,
    Profile,
    Run,
    TurnState,
    Update,
    Values,
    has_context,
)
from ..state.vocabulary import AGENTS
from ..utils.dual import blocking
from ..utils.errors import InvalidInput
from ..utils.format import require_readable
from .places import named_file, named_sources
from .services import Services

_COMMAND = re.compile(rf"/({'|'.join(AGENTS)})(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)


async def receive(services: Services, state: Values) -> Update:
    require_readable(state)
    update: Update = {"events": [], "artifacts": [], **_housekeeping(state)}
    messages: list[AnyMessage] = state["messages"]
    if isinstance(state.get("project_context"), dict):
        update.update(_take_project_context(state))
    messages = [*messages, *update.get("messages", [])]
    if not (message := _unanswered(messages)):
        return {**update, "turn": {"number": 0, **state["turn"], "answered": True}}

    turn: TurnState = {"number": count_turns(messages), "query_id": str(message.id)}
    if turn["number"] == state["turn"].get("number") and not state["turn"].get("answered"):
        return update  # The same message again, after a failure: carry on with what is known.
    update["events"] = _abandoned_run(state)
    if turn["number"] > state["turn"].get("number", 0) + 1:
        turn["several"] = True
    try:
        if problem := problem_with(message.text):
            raise InvalidInput(problem)
        chosen = _run_settings(state)
        if (profile := await _profile(services, state, chosen)) != state["profile"]:
            update["profile"] = profile
        turn["settings"] = chosen.model_dump(
            include={"evidence_only", "auto_suggest", "auto_run"}, exclude_none=True
        )
        turn["run"] = await _command(services, message.text.strip())
    except InvalidInput as error:
        # Raising would leave the thread on this step, and so off its pause.
        update["messages"] = [marked(message, "notice"), say(str(error), "notice")]
        turn["answered"] = True
    return {**update, "turn": turn}


def _unanswered(messages: list[AnyMessage]) -> AnyMessage | None:
    last = next((message for message in reversed(messages) if message.type in ("human", "ai")), None)
    return last if last and last.type == "human" else None


def _take_project_context(state: Values) -> Update:
    """On its own it is a message. Beside one, it describes the project, which only the first input can do."""
    kept, text = state["project_context"]["kept"], state["project_context"]["incoming"]
    if not isinstance(text, str):
        return {"project_context": {"kept": kept}}
    if _unanswered(state["messages"]) and count_turns(state["messages"]) > state["turn"].get("number", 0):
        return {"project_context": {"kept": kept if has_context(state) else clip(text, KEPT_OPENING_CHARS)}}
    message = HumanMessage(text, id=str(uuid4()), additional_kwargs={"segue": {"describes": True}})
    return {"project_context": {"kept": kept}, "messages": [message]}


def _housekeeping(state: Values) -> Update:
    update: Update = {
        key: None for key in ("run_settings", "human_decision", "context_feedback") if state.get(key)
    }
    if not state.get("schema_version"):
        update.update(schema_version=SCHEMA_VERSION, route="chat")
    return update


def _abandoned_run(state: Values) -> list[Event]:
    turn = state["turn"]
    if not turn.get("run") or turn.get("answered") or not turn["run"].get("suggestion_id"):
        return []
    return [
        new_event(
            "failed", turn["number"], turn["run"]["agent"], error="A new message came before it finished."
        )
    ]


def _run_settings(state: Values) -> RunSettings:
    """The context is not checkpointed, so the client sends the same settings as input, to survive a kill."""
    context: Any = get_runtime().context
    given = context.model_dump(exclude_none=True) if isinstance(context, RunSettings) else {}
    try:
        return RunSettings.model_validate({**given, **(state.get("run_settings") or {})})
    except (ValidationError, TypeError):
        raise InvalidInput(
            f"The run's settings are not valid. They take: {', '.join(RunSettings.model_fields)}."
        ) from None


async def _profile(services: Services, state: Values, chosen: RunSettings) -> Profile:
    profile: Profile = state["profile"].copy()
    if session_type := get_config().get("configurable", {}).get("session_type"):
        profile.setdefault("session_type", str(session_type))
    if chosen.sources is not None:
        added = await blocking(named_sources, services, chosen.sources)
        profile["sources"] = list(dict.fromkeys([*profile.get("sources", []), *added])) if added else []
    if chosen.web is not None:
        profile["web"] = chosen.web
    if chosen.skills is not None:
        profile["skills"] = services.shelf.require(chosen.skills)
    return profile


async def _command(services: Services, text: str) -> Run | None:
    if not (command := _COMMAND.fullmatch(text)):
        return None
    agent: Any = command[1].lower()
    question = (command[2] or "").strip()
    target = await blocking(named_file, services, question) if agent == "critique" and question else None
    # The question stays in its message: it can be long, and the turn is stored at every step.
    return {"agent": agent, "trigger": "command", "target_file": target}
