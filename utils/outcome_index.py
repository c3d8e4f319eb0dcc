"""Each user's outcomes across threads, in the Store. The threads' own events are the record."""

from datetime import UTC, datetime, timedelta

from langgraph.store.base import BaseStore

from ..state.outcomes import Outcome
from ..state.records import timestamp
from .dual import either

LOCAL_USER = "local"
MEMORY = timedelta(days=60)
_RECENT_THREADS = 200


class OutcomeIndex:
    def __init__(self, store: BaseStore, user: str = LOCAL_USER) -> None:
        self._store = store
        # The Store matches namespaces by prefix and forbids dots; hex keeps one user out of another's.
        owner = f"{user.encode().hex()}-"
        self._outcomes, self._learning = ("outcomes", owner), ("learning", owner)

    async def save(self, thread_id: str, outcomes: list[Outcome]) -> None:
        """With no outcomes, the thread's entry is removed."""
        store = self._store
        if outcomes:
            await either(store.put, store.aput, self._outcomes, thread_id, {"outcomes": outcomes})
        else:
            await either(store.delete, store.adelete, self._outcomes, thread_id)

    async def everything(self, threads: int = 1_000_000) -> list[Outcome]:
        items = await either(self._store.search, self._store.asearch, self._outcomes, limit=threads)
        # A fork repeats its parent's outcomes; the latest word on each one counts.
        found = sorted(
            (each for item in items for each in item.value["outcomes"]), key=lambda each: each["at"]
        )
        return list({outcome["id"]: outcome for outcome in found}.values())

    async def to_learn_from(self) -> list[Outcome]:
        reset = await either(self._store.get, self._store.aget, self._learning, "reset")
        since = max((datetime.now(UTC) - MEMORY).isoformat(), reset.value["at"] if reset else "")
        return [outcome for outcome in await self.everything(_RECENT_THREADS) if outcome["at"] > since]

    async def reset(self) -> None:
        await either(self._store.put, self._store.aput, self._learning, "reset", {"at": timestamp()})
