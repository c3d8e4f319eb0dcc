"""A specialist on its own: no thread, no context to review, and nothing stored."""

from typing import Any

from ..models.usage import metered
from ..state.assignment import Assignment
from ..state.listing import Usage
from ..utils.dual import blocking
from .engine import Engine
from .requests import Sources, check_agent, checked_text, settings_of
from .runner import Listener
from .turn import Artifact, Event, Turn


async def run_alone(
    engine: Engine,
    agent: Any,
    text: str,
    sources: Sources,
    web: bool,
    evidence_only: bool,
    listener: Listener | None = None,
) -> Turn:
    from ..graphs.workflow import SPECIALISTS
    from ..nodes.places import named_file

    check_agent(agent)
    question, services = checked_text(text).strip(), await engine.services()
    named = [
        (await blocking(settings_of, each, None)).get("sources", [])
        for each in (sources, engine.settings.sources)
    ]
    assignment: Assignment = {
        "question": question,
        "rider": None,
        "briefing": "",
        "conversation": [],
        "earlier": [],
        "sources": list(dict.fromkeys(source for group in named for source in group)),
        "web": web,
        "evidence_only": evidence_only,
        "target_file": await blocking(named_file, services, question) if agent == "critique" else None,
    }
    result: Any = {}
    with metered() as meter:
        stream: Any = SPECIALISTS[agent](services).astream(
            {"assignment": assignment}, stream_mode=["values", "custom"]
        )
        async for mode, chunk in stream:
            if mode == "values":
                result = chunk
            elif listener:
                listener(Event.model_validate(chunk))
    artifact = Artifact.model_validate(result["draft"])
    return Turn(
        thread_id="",
        reply=artifact.markdown,
        status="ready",
        context=None,
        route=agent,
        artifact=artifact,
        usage=Usage(**meter.usage),
    )
