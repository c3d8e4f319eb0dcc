"""Turns the public data and the model-labelled examples into rows for every head."""

import json
import random
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from composed import composed_openings, composed_refinements

from segue.detectors.history import Utterance, read_history
from segue.detectors.words import words
from segue.state.vocabulary import CONTEXT_VALUES

HERE = Path(__file__).parent
EXAMPLES = HERE / "examples"


@dataclass
class Row:
    text: str
    labels: dict[str, str]
    """The tasks that the row was labelled for."""
    origin: str
    """`written`, `composed`, `late` (written, but not for fine-tuning), or a folder of the public data."""
    group: str
    """Rows of one group stay on one side of the calibration split."""
    implied: dict[str, str] = field(default_factory=dict)
    """Labels that follow from the kind of row: a hotel booking is no correction. They weigh less."""
    history: list[Utterance] = field(default_factory=list)

    @property
    def calibrates(self) -> bool:
        return self.origin != "composed" and zlib.crc32(self.group.encode()) % 10 == 0


def read_rows(folder: Path, pattern: str) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob(pattern)):
        yield from (json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip())


def wording(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return " ".join(words(text)) or text.strip()


def load_corpus(data: Path, seed: int) -> list[Row]:
    reserved = {wording(line) for line in (HERE / "reserved.txt").read_text("utf-8").splitlines()}
    rows = [*_written(), *_composed(random.Random(seed)), *_public(data), *_late()]
    for row in rows:
        if "foreign" not in row.labels:
            row.implied["foreign"] = "no"
    return [row for row in rows if wording(row.text) not in reserved]


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"


def _fields(example: dict[str, Any]) -> dict[str, str]:
    """Which fields a reply sets, and their values. The values train the heads that opening messages do."""
    values = {name: example[name] for name in CONTEXT_VALUES if example.get(name)}
    return values | {f"sets_{name}": _yes_no(name in values) for name in CONTEXT_VALUES}


def _written() -> Iterator[Row]:
    def row(text: str, labels: dict[str, str], **implied: str) -> Row:
        return Row(text, labels, "written", wording(text), implied)

    for each in read_rows(EXAMPLES, "context*.jsonl"):
        yield row(each["text"], {name: each[name] for name in CONTEXT_VALUES}, correction="no")
    for each in read_rows(EXAMPLES, "confirmation*.jsonl"):
        yield row(each["reply"], {"confirmation": each["label"]}, correction="no")
    for each in read_rows(EXAMPLES, "review*.jsonl"):
        yield row(each["text"], {"review": each["kind"], **_fields(each)})
    for each in read_rows(EXAMPLES, "corrections*.jsonl"):
        if each["is_correction"]:
            implied = {"review": "refine", "inflection": "none", "confirmation": "ignore"}
            yield row(each["text"], {"correction": "yes", **_fields(each)}, **implied)
        else:
            yield row(each["text"], {"correction": "no"})
    for each in read_rows(EXAMPLES, "foreign*.jsonl"):
        yield row(each["text"], {"foreign": "yes"})
    for each in read_rows(EXAMPLES, "conversations*.jsonl"):
        history = read_history(each["history"])
        for text, is_follow_up, inflection in each["queries"]:
            labels, implied = {"inflection": inflection}, {"correction": "no"}
            if history:
                labels["follow_up"] = _yes_no(is_follow_up)
            if inflection == "none" and not is_follow_up:
                implied["confirmation"] = "ignore"
            yield Row(
                text, labels, "written", wording(history[0].text if history else text), implied, history
            )


def _late() -> Iterator[Row]:
    for each in read_rows(EXAMPLES, "late_confirmation.jsonl"):
        yield Row(each["reply"], {"confirmation": each["label"]}, "late", wording(each["reply"]))


def _composed(chance: random.Random) -> Iterator[Row]:
    for each in composed_refinements(chance):
        yield Row(each["text"], {"review": each["kind"], **_fields(each)}, "composed", each["text"])
    for each in composed_openings(read_rows(EXAMPLES, "subjects.jsonl"), chance):
        text = each.pop("text")
        yield Row(text, each, "composed", text, {"correction": "no"})


def _public(data: Path) -> Iterator[Row]:
    for each in read_rows(data, "follow_up/train.jsonl"):
        implied = {"correction": "no"} | ({"inflection": "none"} if each["source"] != "mtrag" else {})
        labels = {"follow_up": _yes_no(each["is_follow_up"])}
        yield Row(
            each["query"], labels, "follow_up", each["conversation"], implied, read_history(each["history"])
        )
    for each in read_rows(data, "confirmation/train.jsonl"):
        yield Row(each["reply"], {"confirmation": each["label"]}, "confirmation", wording(each["reply"]))
    for task in ("intent", "domain"):
        for each in read_rows(data, f"project_{task}/train.jsonl"):
            yield Row(each["text"], {task: each["label"]}, f"project_{task}", wording(each["text"]))
