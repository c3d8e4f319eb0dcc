"""Whole turns through the graph: model calls in each detector mode, and the wait on the embedded model.

Each held-out history is put into an approved thread, and each of its next messages is sent to a fork.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langchain_core.messages import convert_to_messages
from rig import FakeOpenAI
from tables import table

from segue import Event, Segue, Thread, Token
from segue.state.records import ANALYZED

HELD_OUT = Path(__file__).parent / "heldout" / "conversations.jsonl"


@dataclass
class Case:
    history: list[dict[str, str]]
    query: str
    is_follow_up: bool
    inflection: str


def cases() -> Iterator[Case]:
    for line in HELD_OUT.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        yield from (Case(row["history"], *query) for query in row["queries"] if row["history"])


def staged(app: Segue, case: Case, routed_turns: int) -> Thread:
    """An approved thread that holds the history, made without a model call."""
    thread = app.thread()
    state: dict[str, Any] = {
        "messages": convert_to_messages(case.history),
        "project_context": {"kept": case.history[0]["content"]},
        "project_domain": "other",
        "project_intent": "other",
        "project_complexity": "medium",
        "context_version": 1,
        "approved_version": 1,
        "counters": {"routed_turns": routed_turns},
    }
    app._bridge.wait(lambda: thread._async._runner.amend(lambda _: state))
    return thread


def calls_a_turn(mode: str, home: str) -> list[object]:
    """The fake model is told the true follow-up label, since that decides whether an LLM check is due."""
    ordinary, calls = [case for case in cases() if case.inflection == "none"], []
    with (
        FakeOpenAI() as fake,
        Segue("openai:fake", openai_base_url=fake.url, detectors=mode, home=home, search="off") as app,
    ):
        for number, case in enumerate(ordinary):
            fake.structured["FollowUpVerdict"] = {"is_follow_up": case.is_follow_up, "confidence": 0.9}
            calls.append(staged(app, case, 1 + number % 3).send(case.query).usage.llm_calls)
    return [f"`{mode}`", len(calls), f"{statistics.mean(calls):.2f}"]


def until_first_token(thread: Thread, query: str) -> tuple[float, dict[str, Any]]:
    started, analysis = time.perf_counter(), {}
    for update in thread.stream(query):
        if isinstance(update, Event) and update.type == ANALYZED:
            analysis = update.data
        elif isinstance(update, Token):
            break
    return time.perf_counter() - started, analysis


def on_embedded(mode: str, sample: list[Case], home: str) -> list[object]:
    """Each history is first read once, unmeasured, as in a real thread: the server keeps that prefix."""
    waits, follow_ups, inflections = [], [], []
    with Segue("embedded", detectors=mode, home=home, search="off") as app:
        for case in sample:
            with Segue("embedded", detectors="local", home=home, search="off") as warm_up:
                until_first_token(staged(warm_up, case, 0), "Go on.")
            wait, analysis = until_first_token(staged(app, case, 0), case.query)
            waits.append(wait)
            follow_ups.append((analysis.get("follow_up") or {}).get("is_follow_up") == case.is_follow_up)
            inflections.append(analysis.get("inflection_type") == case.inflection)
    scores = (f"{statistics.mean(right):.2f}" for right in (follow_ups, inflections))
    return [f"`{mode}`", len(sample), f"{statistics.median(waits):.1f} s", *scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--embedded", type=int, default=0, metavar="N", help="Also time N turns on the embedded model."
    )
    count = parser.parse_args().embedded
    with tempfile.TemporaryDirectory() as home:
        rows = [calls_a_turn(mode, home) for mode in ("local", "auto", "llm")]
        table(["Detectors", "Ordinary turns", "Model calls a turn"], rows)
        if count:
            sample = random.Random(1).sample(list(cases()), count)
            header = ["Detectors", "Turns", "To first token, median", "Follow-up right", "Inflection right"]
            table(header, [on_embedded(mode, sample, home) for mode in ("local", "llm")])


if __name__ == "__main__":
    main()
