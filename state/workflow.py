"""The workflow's input, state and per-run settings. The state is the stored format."""

from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels.delta import DeltaChannel
from typing_extensions import TypedDict

from .records import Artifact, Event
from .reducers import append_messages, append_records, keep_opening, last_wins
from .thread import Counters, Profile, Spending, Suggestion, Summary, TurnState

# A delta channel stores each write once, and its whole value at every Nth write. A read replays back to
# the oldest channel's snapshot, so `receive` writes an empty list to the quiet ones each turn.
_Transcript = DeltaChannel(append_messages, snapshot_frequency=200)
_Events = DeltaChannel(append_records, snapshot_frequency=200)
_Artifacts = DeltaChannel(append_records, snapshot_frequency=100)


class Input(TypedDict, total=False):
    """All that a run can be given. Nothing here can approve a context or consent to a card."""

    messages: Annotated[list[AnyMessage], _Transcript]
    project_context: Annotated[str, keep_opening]
    run_settings: Annotated[dict[str, Any] | None, last_wins]


class State(TypedDict, total=False):
    schema_version: Annotated[int, last_wins]
    messages: Annotated[list[AnyMessage], _Transcript]
    events: Annotated[list[Event], _Events]
    artifacts: Annotated[list[Artifact], _Artifacts]

    # Every key below is stored again at every step, so each must stay small.
    project_context: Annotated[str, keep_opening]
    project_domain: Annotated[str, last_wins]
    project_intent: Annotated[str, last_wins]
    project_complexity: Annotated[str, last_wins]
    detected_entities: Annotated[list[str], last_wins]
    context_version: Annotated[int, last_wins]
    approved_version: Annotated[int | None, last_wins]
    context_refined: Annotated[bool, last_wins]
    context_review_prompt: Annotated[str, last_wins]
    human_decision: Annotated[str | dict[str, Any] | None, last_wins]
    context_feedback: Annotated[str | None, last_wins]

    route: Annotated[str, last_wins]
    suggestion: Annotated[Suggestion | None, last_wins]
    turn: Annotated[TurnState, last_wins]
    counters: Annotated[Counters, last_wins]
    profile: Annotated[Profile, last_wins]
    summary: Annotated[Summary, last_wins]
    usage: Annotated[Spending, last_wins]
    run_settings: Annotated[dict[str, Any] | None, last_wins]
