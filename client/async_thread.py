"""One conversation, for async callers."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from functools import partial

from langchain_core.messages import HumanMessage

from ..state.thread import Values, has_context, is_approved
from ..utils.dual import blocking
from ..utils.errors import InvalidInput, SegueError
from . import housekeeping, portable
from .requests import Sources, command_for, message_of, refinement_of, settings_of
from .rewind import rewind
from .runner import Listener, Runner, Snapshot
from .streaming import updates_of
from .turn import SkillInfo, StreamItem, Turn
from .view import ThreadView


class AsyncThread(ThreadView):
    """Its properties are as of this object's last call; `refresh` picks up what others have written."""

    def __init__(self, runner: Runner) -> None:
        self.id = runner.thread_id
        self._runner = runner

    def _snapshot(self) -> Snapshot:
        return self._runner.snapshot

    async def refresh(self) -> None:
        await self._runner.load()

    async def send(
        self, text: str, *, sources: Sources = None, web: bool | None = None, message_id: str | None = None
    ) -> Turn:
        """One turn. The thread remembers `sources` and `web`. A `message_id` sent twice is answered once."""
        return await self._send(message_of(text, message_id), sources, web)

    def stream(
        self,
        text: str,
        *,
        sources: Sources = None,
        web: bool | None = None,
        message_id: str | None = None,
        evidence_only: bool = False,
    ) -> AsyncGenerator[StreamItem, None]:
        """As `send`: `Token`s and `Event`s as they come, and last the `Turn`."""
        return updates_of(partial(self._send, message_of(text, message_id), sources, web, evidence_only))

    async def run(
        self,
        agent: str,
        text: str = "",
        *,
        sources: Sources = None,
        web: bool | None = None,
        evidence_only: bool = False,
    ) -> Turn:
        """Runs a specialist without a card. Without `text` it takes the subject under discussion."""
        return await self._send(message_of(command_for(agent, text)), sources, web, evidence_only)

    async def approve(self) -> Turn:
        """Approves the context that this object last saw, and not one that has changed since."""
        seen = self._values.get("context_version")
        await self.refresh()
        if self.status != "awaiting_review":
            raise InvalidInput("There is no context to approve: the thread is not awaiting review.")
        return await self._send(message_of("approve", context_version=seen), None, None)

    async def refine(
        self,
        feedback: str | None = None,
        *,
        domain: str | None = None,
        intent: str | None = None,
        complexity: str | None = None,
        entities: Sequence[str] | None = None,
    ) -> Turn:
        """During review it pauses again; later it is a correction."""
        fields = {"domain": domain, "intent": intent, "complexity": complexity, "entities": entities}
        change = refinement_of(feedback, fields)
        await self.refresh()
        if not has_context(self._values):
            raise InvalidInput("There is no context to refine yet. Send the opening message first.")
        return await self.send(f"{'correction' if is_approved(self._values) else 'refine'}: {change}")

    async def retry(self) -> Turn:
        """Continues an unfinished turn from its last finished step."""
        return await self._runner.retry(None)

    def stream_retry(self) -> AsyncGenerator[StreamItem, None]:
        return updates_of(self._runner.retry)

    async def feedback(self, verdict: str) -> None:
        """On the latest suggestion or run: helpful, not_needed, wrong_agent, too_early or too_late."""
        await housekeeping.give_feedback(self._runner, verdict)

    async def skills(self) -> list[SkillInfo]:
        """Every skill that is installed, and whether this thread uses it."""
        shelf, state = (await self._runner.engine.services()).shelf, (await self._runner.load()).values
        active = shelf.active_skills(state.get("profile", {}).get("skills", []), state.get("project_domain"))
        return [
            SkillInfo(
                name=skill.name, description=skill.description, origin=skill.origin, active=skill in active
            )
            for skill in shelf.skills.values()
        ]

    async def pin_skills(self, names: Sequence[str]) -> None:
        """With no names, the thread goes back to the skills of its domain."""
        await housekeeping.pin_skills(self._runner, names)

    async def add_sources(self, sources: Sources) -> None:
        await housekeeping.add_sources(self._runner, sources)

    async def rename(self, name: str) -> None:
        await housekeeping.rename(self._runner, name)

    async def delete(self) -> None:
        await housekeeping.delete(self._runner)

    async def fork(self, turn: int | None = None) -> "AsyncThread":
        """A new thread that stands as this one did after that turn; turn 1 is the first message."""
        state = rewind(await self._stored(), turn)
        return AsyncThread(await housekeeping.create(self._runner.engine, state))

    async def export(self, format: str = "json") -> str:
        """As `json`, which `import_thread` reads, or as `markdown`."""
        if format not in ("json", "markdown"):
            raise InvalidInput(f"There is no export format {format!r}. Use json or markdown.")
        return (portable.to_json if format == "json" else portable.to_markdown)(self.id, await self._stored())

    async def _stored(self) -> Values:
        snapshot = await self._runner.load()
        if not snapshot.checkpoint_id:
            raise InvalidInput("The thread is empty. Send a message first.")
        if snapshot.holds_input:
            raise InvalidInput(
                "The thread holds a message that it has not taken in yet. Retry its turn first."
            )
        return snapshot.values

    async def _send(
        self,
        message: HumanMessage,
        sources: Sources,
        web: bool | None,
        evidence_only: bool = False,
        listener: Listener | None = None,
    ) -> Turn:
        settings = await blocking(settings_of, sources, web, evidence_only)
        try:
            return await self._runner.send(message, settings, listener)
        except SegueError:
            with suppress(SegueError):  # So that `unfinished` and `messages` are right after a failure.
                await self.refresh()
            raise
