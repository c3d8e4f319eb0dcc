"""What looks across all threads: search, and statistics."""

import re
from collections import Counter

from pydantic import BaseModel

from ..state.listing import DEFAULT_SESSION_TYPE, ThreadInfo, Usage
from ..state.outcomes import Outcome, adapted_threshold
from ..state.vocabulary import AGENTS
from ..utils.errors import StorageError
from ..utils.thread_index import EVERYTHING
from .engine import Engine
from .housekeeping import WORDS, index_outcomes
from .runner import Runner


class Acceptance(BaseModel):
    suggested: int
    accepted: int
    declined: int
    ignored: int
    acceptance_rate: float
    feedback: dict[str, int]


class Stats(BaseModel):
    threads: int
    turns: int
    usage: Usage
    by_type: dict[str, Acceptance]
    """Cards, by inflection type."""
    runs: dict[str, int]
    base_threshold: float
    thresholds: dict[str, float]
    adapting: bool


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


async def _index_contents(engine: Engine, threads: list[ThreadInfo]) -> dict[str, str]:
    """Each thread's distinct words. Threads that have changed are read again, outcomes included."""
    store = engine.database.store
    indexed = {item.key: item.value for item in await store.asearch(WORDS, limit=EVERYTHING)}
    for info in threads:
        if indexed.get(info.thread_id, {}).get("as_of") != info.last_used:
            runner = Runner(engine, info.thread_id, DEFAULT_SESSION_TYPE)
            try:
                messages = (await runner.load()).values.get("messages", [])
            except StorageError:
                continue
            words = {word for message in messages for word in _words(message.text)}
            indexed[info.thread_id] = {"as_of": info.last_used, "words": " ".join(sorted(words))}
            await index_outcomes(runner)
            await store.aput(WORDS, info.thread_id, indexed[info.thread_id])
    return {thread_id: entry["words"] for thread_id, entry in indexed.items()}


async def search(engine: Engine, threads: list[ThreadInfo], query: str) -> list[ThreadInfo]:
    """Those whose name or messages hold every word of the query, also as part of a longer word."""
    contents, wanted = await _index_contents(engine, threads), _words(query) or [query]

    def holds_all(info: ThreadInfo) -> bool:
        text = f"{info.name or ''} {info.handle} {contents.get(info.thread_id, '')}".casefold()
        return all(word in text for word in wanted)

    return [info for info in threads if holds_all(info)]


async def stats(engine: Engine) -> Stats:
    threads, settings = await engine.index.list(), engine.settings
    await _index_contents(engine, threads)
    outcomes = await engine.outcomes.everything()
    lessons = await engine.outcomes.to_learn_from() if settings.adapt_thresholds else []
    cards = [outcome for outcome in outcomes if outcome["result"] not in ("requested", "auto_run")]
    return Stats(
        threads=len(threads),
        turns=sum(info.turns for info in threads),
        usage=Usage(
            **{field: sum(getattr(info.usage, field) for info in threads) for field in Usage.model_fields}
        ),
        by_type={
            kind: _acceptance([card for card in cards if card["type"] == kind])
            for kind in sorted({card["type"] for card in cards})
        },
        runs={
            agent: sum(each["accepted"] and each["agent"] == agent for each in outcomes) for agent in AGENTS
        },
        base_threshold=settings.min_confidence,
        thresholds={agent: adapted_threshold(settings.min_confidence, agent, lessons) for agent in AGENTS},
        adapting=settings.adapt_thresholds,
    )


def _acceptance(cards: list[Outcome]) -> Acceptance:
    results = Counter(card["result"] for card in cards)
    return Acceptance(
        suggested=len(cards),
        accepted=results["confirmed"],
        declined=results["declined"],
        ignored=results["ignored"],
        acceptance_rate=round(results["confirmed"] / len(cards), 3),
        feedback=dict(Counter(card["feedback"] for card in cards if card["feedback"])),
    )
