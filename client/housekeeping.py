"""What is done to a thread outside a turn."""

import re
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from ..state.listing import DEFAULT_SESSION_TYPE
from ..state.outcomes import outcomes_in
from ..state.records import new_event
from ..state.thread import Values, opening_of
from ..state.vocabulary import FEEDBACK
from ..utils.dual import blocking
from ..utils.errors import InvalidInput
from ..utils.thread_index import answers_to
from .engine import Engine
from .requests import Sources, checked_text, settings_of
from .runner import Runner

MAX_NAME_CHARS = 80
WORDS = ("thread_words",)
"""The Store namespace of the search index."""


def _set_in_profile(**fields: Any) -> Any:
    return lambda state: {"profile": {**state.get("profile", {}), **fields}}


async def rename(runner: Runner, name: str) -> None:
    name = " ".join(checked_text(name).split()) if name else ""
    if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
        raise InvalidInput(f"A name needs 1 to {MAX_NAME_CHARS} printable characters.")
    async with runner.engine.writing("names"):
        if await is_taken(runner.engine, name, runner.thread_id):
            raise InvalidInput(f"Another thread is already called {name!r}. Choose another name.")
        await runner.amend(_set_in_profile(name=name))


async def is_taken(engine: Engine, name: str, by_others_than: str = "") -> bool:
    return any(
        info.thread_id != by_others_than and answers_to(info, name) for info in await engine.index.list()
    )


async def pin_skills(runner: Runner, names: Sequence[str]) -> None:
    shelf = (await runner.engine.services()).shelf
    await runner.amend(_set_in_profile(skills=shelf.require([names] if isinstance(names, str) else names)))


async def add_sources(runner: Runner, sources: Sources) -> None:
    added = (await blocking(settings_of, sources, None)).get("sources", [])

    def extend(state: Values) -> dict[str, Any]:
        known = state.get("profile", {}).get("sources", [])
        return _set_in_profile(sources=list(dict.fromkeys([*known, *added])))(state)

    await runner.amend(extend)


async def give_feedback(runner: Runner, verdict: str) -> None:
    verdict = re.sub(r"[\s-]+", "_", verdict.strip().lower())
    if verdict not in FEEDBACK:
        raise InvalidInput(f"{verdict!r} is not a kind of feedback. Choose from: {', '.join(FEEDBACK)}.")

    def note(state: Values) -> dict[str, Any]:
        if not (outcomes := outcomes_in(state.get("events", []))):
            raise InvalidInput("There is nothing to give feedback on: no specialist was suggested or run.")
        latest = outcomes[-1]
        facts = {"suggestion_id": latest["id"], "feedback": verdict}
        return {"events": [new_event("feedback", state["turn"]["number"], latest["agent"], **facts)]}

    await runner.amend(note)
    await index_outcomes(runner)


async def index_outcomes(runner: Runner) -> None:
    with runner.engine.database.explaining():
        await runner.engine.outcomes.save(
            runner.thread_id, outcomes_in(runner.snapshot.values.get("events", []))
        )


async def create(engine: Engine, state: Values, thread_id: str | None = None) -> Runner:
    """A thread that starts from this state, and pauses wherever that state calls for."""
    runner = Runner(
        engine, thread_id or str(uuid4()), state["profile"].get("session_type", DEFAULT_SESSION_TYPE)
    )

    def fill(existing: Values) -> dict[str, Any]:
        if existing:
            raise InvalidInput(f"The thread {runner.thread_id} exists already.")
        turn, profile = _without_consent(state["turn"]), dict(state["profile"])
        if "opening" in profile:
            profile["opening"] = {**profile["opening"], "run": None}
        unused = {"human_decision": None, "run_settings": None}
        return {
            **state,
            **unused,
            "turn": turn,
            "profile": profile,
            "project_context": {"kept": opening_of(state)},
        }

    await runner.amend(fill)
    await index_outcomes(runner)
    return runner


def _without_consent(turn: Values) -> Values:
    """A yes is for one run in one thread. A copy, or a file from somebody else, must not start it again."""
    return {**turn, "run": None, "answered": True} if turn.get("run") else turn


async def delete(runner: Runner) -> None:
    engine, thread_id = runner.engine, runner.thread_id
    async with engine.writing(thread_id):
        await engine.database.store.adelete(WORDS, thread_id)
        await engine.outcomes.save(thread_id, [])
        await engine.database.saver.adelete_thread(thread_id)
        await engine.index.refresh(thread_id)
        await engine.database.scrub()
