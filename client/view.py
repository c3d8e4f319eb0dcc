"""What can be read off a thread, the same for the sync and the async client."""

from abc import ABC, abstractmethod

from langchain_core.messages import AnyMessage

from ..state.detections import InflectionResult
from ..state.listing import Context, ThreadInfo, Usage
from ..state.reducers import append_records
from ..state.thread import Values, status_of
from ..state.vocabulary import Route, Status
from .runner import Snapshot
from .turn import Artifact, Event, suggestion_of


class ThreadView(ABC):
    id: str

    @abstractmethod
    def _snapshot(self) -> Snapshot: ...

    @property
    def _values(self) -> Values:
        return self._snapshot().values

    @property
    def _info(self) -> ThreadInfo:
        return ThreadInfo.of(self.id, self._values, "")

    @property
    def handle(self) -> str:
        return self._info.handle

    @property
    def name(self) -> str | None:
        return self._info.name

    @property
    def status(self) -> Status:
        return status_of(self._values)

    @property
    def context(self) -> Context | None:
        return Context.of(self._values)

    @property
    def route(self) -> Route:
        return self._values.get("route") or "chat"

    @property
    def suggestion(self) -> InflectionResult | None:
        return suggestion_of(self._values)

    @property
    def messages(self) -> list[AnyMessage]:
        return list(self._values.get("messages", []))

    @property
    def artifacts(self) -> list[Artifact]:
        return [Artifact.model_validate(artifact) for artifact in self._values.get("artifacts", [])]

    @property
    def events(self) -> list[Event]:
        snapshot = self._snapshot()
        stored = append_records(snapshot.values.get("events", []), [list(snapshot.failures)])
        return [Event.model_validate(event) for event in stored]

    @property
    def sources(self) -> list[str]:
        return list(self._values.get("profile", {}).get("sources", []))

    @property
    def usage(self) -> Usage:
        """The whole thread's."""
        return self._info.usage

    @property
    def unfinished(self) -> bool:
        """Whether the last turn was killed, cancelled or failed. `retry` completes it."""
        return bool(self._snapshot().pending)
