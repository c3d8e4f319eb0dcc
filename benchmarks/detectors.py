"""Scores the detectors' local step against a simple baseline: python benchmarks/detectors.py [--data FOLDER]

The baseline is a ridge classifier on the pretrained encoder; for follow-up, a threshold on the cosine between
the query and the last exchange. It is fitted to a sample of the matching training rows.
"""

import argparse
import json
import random
import statistics
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from langchain_core.language_models import FakeListChatModel

from segue import detectors
from segue.detectors.words import words
from segue.models.encoder import sentence_encoder

HELD_OUT = Path(__file__).parent / "heldout"
EXAMPLES = Path(__file__).parent.parent / "training" / "examples"
FIELDS = ("domain", "intent", "complexity")
OFFER = "I can run a specialist on this. Shall I?"
CARD = 0.75
BASELINE_ROWS = 1500
THRESHOLD_ROWS = 300

Row = dict[str, Any]
Guess = tuple[Any, float | None]


class Task(NamedTuple):
    name: str
    files: str
    truth: Callable[[Row], Any]
    guess: Callable[[Row], Guess]


def read(folder: Path, pattern: str) -> list[Row]:
    """Rows with their message under `text`. A conversation gives a row for each of its queries."""
    rows = []
    for path in sorted(folder.glob(pattern)):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            for text, is_follow_up, inflection in row.get("queries", []):
                rows.append({**row, "text": text, "is_follow_up": is_follow_up, "inflection": inflection})
            if "queries" not in row:
                rows.append({**row, "text": row.get("text") or row.get("reply") or row.get("query", "")})
    return rows


def context(field: str) -> Callable[[Row], Guess]:
    return lambda row: (getattr(detectors.ContextDetector().detect(row["text"]), field), None)


def domain_and_intent(row: Row) -> Guess:
    result = detectors.ContextDetector().detect(row["text"])
    return (result.domain, result.intent), result.confidence


def follow_up(row: Row) -> Guess:
    result = detectors.ChatFollowUpDetector().detect(row["history"], row["text"])
    return result.is_follow_up, result.confidence


def inflection(row: Row) -> Guess:
    result = detectors.InflectionDetector().detect(row["history"], row["text"])
    return result.inflection_type, result.confidence


def confirmation(row: Row) -> Guess:
    result = detectors.ConfirmationDetector().detect(row.get("offer", OFFER), row["text"])
    return result.intent, result.confidence


def review(row: Row) -> Guess:
    result = detectors.ReviewDetector().detect(row["text"])
    return with_fields(result.kind, result.changes), result.confidence


def correction(row: Row) -> Guess:
    result = detectors.CorrectionDetector().detect(row["text"])
    return with_fields(result.is_correction, result.changes), result.confidence


def with_fields(label: Any, values: Row) -> tuple[Any, ...]:
    return (label, *(values.get(field) for field in FIELDS))


OWN_TASKS = [
    *(Task(field, "context*", lambda row, field=field: row[field], context(field)) for field in FIELDS),
    Task("domain and intent", "context*", lambda row: (row["domain"], row["intent"]), domain_and_intent),
    Task("follow-up", "conversations*", lambda row: row["is_follow_up"], follow_up),
    Task("inflection", "conversations*", lambda row: row["inflection"], inflection),
    Task("confirmation", "confirmation*", lambda row: row["label"], confirmation),
    Task("review", "review*", lambda row: with_fields(row["kind"], row), review),
    Task("correction", "corrections*", lambda row: with_fields(row["is_correction"], row), correction),
]
PUBLIC_TASKS = [
    Task("follow-up", "follow_up", lambda row: row["is_follow_up"], follow_up),
    Task("confirmation", "confirmation", lambda row: row["label"], confirmation),
    Task("domain", "project_domain", lambda row: row["label"], context("domain")),
    Task("intent", "project_intent", lambda row: row["label"], context("intent")),
]


@cache
def embed(text: str) -> np.ndarray:
    return sentence_encoder().embed(text)


def baseline(task: Task, training: list[Row], rows: list[Row]) -> list[Any]:
    size = THRESHOLD_ROWS if task.name == "follow-up" else BASELINE_ROWS
    training = random.Random(0).sample(training, min(len(training), size))
    truths = [task.truth(row) for row in training]
    if task.name == "follow-up":

        def cosine(row: Row) -> float:
            return max(embed(row["text"]) @ embed(message["content"]) for message in row["history"][-2:])

        cosines = np.array([cosine(row) for row in training])
        threshold = max(cosines, key=lambda value: np.mean((cosines >= value) == truths))
        return [cosine(row) >= threshold for row in rows]
    labels = list(dict.fromkeys(truths))
    vectors = np.array([embed(row["text"]) for row in training])
    targets = np.eye(len(labels))[[labels.index(truth) for truth in truths]]
    weights = np.linalg.solve(vectors.T @ vectors + np.eye(vectors.shape[1]), vectors.T @ targets)
    return [labels[(embed(row["text"]) @ weights).argmax()] for row in rows]


def calibration_error(rows: Sequence[Row]) -> str:
    """Expected calibration error over ten bins of equal width."""
    if rows[0]["confidence"] is None:
        return ""
    gaps = np.zeros(10)
    for row in rows:
        gaps[min(int(row["confidence"] * 10), 9)] += row["right"] - row["confidence"]
    return f"{np.abs(gaps).sum() / len(rows):.3f}"


def score(task: Task, training: list[Row], rows: list[Row]) -> list[Row]:
    """Prints the task's lines of the table, and returns its rows with the detector's guesses."""
    training, rows = ([row for row in each if task.truth(row) is not None] for each in (training, rows))
    seen = {tuple(words(row["text"])) or row["text"] for row in training}
    for row, simple in zip(rows, baseline(task, training, rows), strict=True):
        row["guess"], row["confidence"] = task.guess(row)
        row["right"], row["baseline"] = row["guess"] == task.truth(row), simple == task.truth(row)
    parts = {"all": rows}
    for source in sorted({row["source"] for row in rows if "source" in row}):
        parts[source] = [row for row in rows if row["source"] == source]
    if len(parts) == 1:
        parts["new wording"] = [row for row in rows if (tuple(words(row["text"])) or row["text"]) not in seen]
    for name, part in parts.items():
        simple, right = (np.mean([row[key] for row in part]) for key in ("baseline", "right"))
        error = calibration_error(part) if name == "all" else ""
        print(f"| {task.name} | {name} | {len(part)} | {simple:.3f} | {right:.3f} | {error} |", flush=True)
    return rows


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({np.mean(flags):.1%})"


def misread(rows: list[Row], key: str, label: Any) -> str:
    """How often a row that doesn't have this label was given it."""
    guesses = [row["guess"] for row in rows if row[key] != label]
    return share([(guess[0] if isinstance(guess, tuple) else guess) == label for guess in guesses])


def route(row: Row, model: FakeListChatModel | None = None, turn: int = 0) -> None:
    detectors.CorrectionDetector(model).detect(row["text"])
    follows = detectors.ChatFollowUpDetector(model).detect(row["history"], row["text"]).is_follow_up
    due = turn % 3 == 0 or not follows
    detectors.InflectionDetector(model).detect(row["history"], row["text"], llm_due=due)


def cost_of_a_turn() -> dict[str, str]:
    turns = [row for row in read(HELD_OUT, "conversations*") if row["history"]]
    route(turns[-1])
    seconds = []
    # One query a history, so that no message of a timed turn has been encoded before.
    for row in {json.dumps(row["history"]): row for row in turns}.values():
        start = time.perf_counter()
        route(row)
        seconds.append(time.perf_counter() - start)
    # Its replies are unusable, so the local answers stand and it only counts the calls.
    counter = FakeListChatModel(responses=["?"] * (3 * len(turns) + 1))
    ordinary = [row for row in turns if row["inflection"] == "none"]
    for turn, row in enumerate(ordinary):
        route(row, counter, turn)
    return {
        "Routing for one turn, warm, median": f"{1000 * statistics.median(seconds):.0f} ms",
        "LLM calls an ordinary turn in `auto`, the answer included": f"{1 + counter.i / len(ordinary):.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the detectors' local step.")
    parser.add_argument("--data", type=Path, help="the folder of public data; without it, held-out rows only")
    data = parser.parse_args().data
    if data and not all((data / task.files / "dev.jsonl").is_file() for task in PUBLIC_TASKS):
        parser.error(f"{data} lacks a dev.jsonl in one of {', '.join(task.files for task in PUBLIC_TASKS)}")
    header = "| Rows | Count | Baseline | Segue | Calibration error |\n|---|---|---|---|---|---|"
    measures = cost_of_a_turn()

    print("| Held-out task", header)
    own = {
        task.name: score(task, read(EXAMPLES, task.files), read(HELD_OUT, task.files)) for task in OWN_TASKS
    }
    measures["Held-out replies wrongly read as `confirm`"] = misread(own["confirmation"], "label", "confirm")
    measures["Held-out replies wrongly read as `approve`"] = misread(own["review"], "kind", "approve")
    measures["Held-out look-alikes read as corrections"] = misread(own["correction"], "is_correction", True)
    measures["Held-out conversation turns read as corrections"] = share(
        [correction(row)[0][0] for row in own["inflection"]]
    )
    if data:
        print("\n| Public dev task", header)
        public = {
            task.name: score(
                task, read(data / task.files, "train.jsonl"), read(data / task.files, "dev.jsonl")
            )
            for task in PUBLIC_TASKS
        }
        measures["Dev replies wrongly read as `confirm`"] = misread(
            public["confirmation"], "label", "confirm"
        )
        talk = [inflection(row) for row in public["follow-up"] if row["source"] in ("sgd", "star")]
        cards = [kind != "none" and (confidence or 0) >= CARD for kind, confidence in talk]
        measures["Cards on ordinary task talk (sgd and star)"] = share(cards)

    print("\n| Measure | Result |\n|---|---|")
    for name, result in measures.items():
        print(f"| {name} | {result} |")


if __name__ == "__main__":
    main()
