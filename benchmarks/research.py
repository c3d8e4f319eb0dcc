"""Evidence quality, abstention and speed of research, beside plain BM25 and search snippets.

python benchmarks/research.py --data DATA [--only quality|developers|speed]

DATA has research/dev.jsonl and research/corpus/. The questions are from COVID-QA (deepset and volunteer
experts, Apache-2.0); the documents are its papers (CC BY) and AWS's guides (CC BY-SA 4.0).
"""

import argparse
import json
import resource
import statistics
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from tables import table

from segue.models.reranker import load_reranker
from segue.sources import Document
from segue.sources.evidence import select_evidence
from segue.sources.passages import spans
from segue.state.assignment import Assignment
from segue.utils.settings import Settings

MAX_QUOTES, MAX_CHARS, CHUNK_CHARS, SNIPPETS = 8, 4800, 600, 5
TIMED_QUESTIONS = 16
SCALE = 10


class Evidence(NamedTuple):
    # Each is a file and a quote from it, as selected before any abstention.
    quotes: list[tuple[str, str]]
    abstained: bool = False


Method = Callable[[str], Evidence]


def segue(folder: Path, cache: Path) -> Method:
    """The research graph with `evidence_only`. Its citations are the quotes."""
    from langchain_core.language_models import GenericFakeChatModel

    from segue.graphs.research import build_research
    from segue.nodes.services import Services

    never_answers = GenericFakeChatModel(messages=iter([]))
    graph = build_research(
        Services.create(Settings(search="off", home=cache, cache_dir=cache), never_answers)
    )

    def ask(question: str) -> Evidence:
        assignment = Assignment(
            question=question,
            rider=None,
            briefing="",
            conversation=[],
            earlier=[],
            sources=[str(folder)],
            web=False,
            evidence_only=True,
            target_file=None,
        )
        updates = list(graph.stream({"assignment": assignment}, stream_mode="updates"))
        draft = updates[-1]["verify"]["draft"]
        cited = draft["citations"]
        if draft["abstained"]:  # An abstention cites nothing, so select again from what the run read.
            readings = [one for update in updates if "read" in update for one in update["read"]["readings"]]
            readings.sort(key=lambda one: _leads(updates).index(one["source"]))
            found = [one | passage for one in readings for passage in one["passages"]]
            cited = select_evidence(question, found).passages
        return Evidence([(one["source"], one["quote"]) for one in cited], draft["abstained"])

    return ask


def _leads(updates: list[dict[str, Any]]) -> list[str]:
    return [lead["source"] for update in updates if "search" in update for lead in update["search"]["leads"]]


def _bm25(pieces: list[tuple[str, str]], count: int) -> Method:
    import bm25s
    from Stemmer import Stemmer

    tokenize = partial(bm25s.tokenize, stemmer=Stemmer("english"), show_progress=False)
    index = bm25s.BM25()
    index.index(tokenize([text for _, text in pieces]), show_progress=False)

    def ask(question: str) -> Evidence:
        words = tokenize(question)
        best, scores = index.retrieve(words, k=min(count, len(pieces)), show_progress=False)
        quotes = [(pieces[row][0], pieces[row][1][:CHUNK_CHARS]) for row in best[0]]
        return Evidence(quotes, abstained=not scores.any())

    return ask


def _texts(folder: Path) -> list[tuple[str, str]]:
    return [(str(path), path.read_text(encoding="utf-8")) for path in sorted(folder.iterdir())]


def plain_bm25(folder: Path, _cache: Path) -> Method:
    """Stemmed words, over passages of whole sentences."""
    chunks = [
        (path, text[start:end])
        for path, text in _texts(folder)
        for start, end, _ in spans(Document(path, text), overlap=False)
    ]
    return _bm25(chunks, MAX_QUOTES)


def snippets(folder: Path, _cache: Path) -> Method:
    return _bm25(_texts(folder), SNIPPETS)


METHODS = {"Segue": segue, "BM25": plain_bm25, "Snippets": snippets}


def share(outcomes: Sequence[bool]) -> str:
    return f"{statistics.mean(outcomes):.3f} ({sum(outcomes)}/{len(outcomes)})"


def has_answer(answers: list[str], evidence: Evidence) -> bool:
    quotes = [quote for _, quote in evidence.quotes]
    if len(quotes) > MAX_QUOTES or sum(map(len, quotes)) > MAX_CHARS:
        raise SystemExit("The evidence is over the limit that the methods are compared at.")
    return any(_plain(answer) in _plain(quote) for answer in answers for quote in quotes)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def quality(corpus: Path, questions: list[dict[str, Any]], scratch: Path) -> None:
    texts = dict(_texts(corpus))
    rows = []
    for name, method in METHODS.items():
        ask = method(corpus, scratch)
        results = [(question["answers"], ask(question["question"])) for question in questions]
        halves = {"tuning half": results[::2], "other half": results[1::2]} if method is segue else {}
        for part, some in {"all": results, **halves}.items():
            measures = (
                [has_answer(answers, found) for answers, found in some if answers],
                [quote in texts[source] for _, found in some for source, quote in found.quotes],
                [found.abstained for answers, found in some if not answers],
                [found.abstained for answers, found in some if answers],
            )
            rows.append([name, part, *map(share, measures)])
    header = "Answer in evidence", "Quotes verbatim", "Abstains, unanswerable", "Abstains, answerable"
    table(["Method", "Questions", *header], rows)


def developers(corpus: Path, _questions: list[dict[str, Any]], scratch: Path) -> None:
    asked = tomllib.loads(Path(__file__).with_name("research_questions.toml").read_text(encoding="utf-8"))
    notes = scratch / "notes"
    notes.mkdir()
    for name, text in asked["notes"]["files"].items():
        (notes / name).write_text(text, encoding="utf-8")
    rows = []
    for place, folder in ("corpus", corpus), ("notes", notes):
        for name in "Segue", "BM25":
            ask = METHODS[name](folder, scratch)
            kinds = [
                [ask(one).abstained for one in asked[place][kind]] for kind in ("unanswerable", "answerable")
            ]
            rows.append([name, place, *map(share, kinds)])
    table(["Method", "Developers' questions on", "Abstains, unanswerable", "Abstains, answerable"], rows)


def _time(name: str, folder: Path, cache: Path, questions: list[str]) -> list[float]:
    """Seconds for the first question, the median and the slowest of the later ones, and peak MB."""
    marks = [time.perf_counter()]
    ask = METHODS[name](folder, cache)
    for question in questions:
        ask(question)
        marks.append(time.perf_counter())
    first, *later = (end - start for start, end in pairwise(marks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return [first, statistics.median(later), max(later), peak]


def speed(corpus: Path, questions: list[dict[str, Any]], scratch: Path) -> None:
    larger = scratch / "larger"
    larger.mkdir()
    for path, text in _texts(corpus):
        for copy in range(SCALE):  # Each differs, since identical files would count once.
            (larger / f"{copy}-{Path(path).name}").write_text(f"{text}\n\nCopy {copy}.", encoding="utf-8")
    asked = [question["question"] for question in questions[:TIMED_QUESTIONS]]
    runs = [
        ("Segue", "new folder", corpus),
        ("Segue", "same folder, new process", corpus),
        ("Segue", f"{SCALE} times the corpus", larger),
        ("BM25", "new folder", corpus),
        ("BM25", f"{SCALE} times the corpus", larger),
    ]
    rows = []
    for name, case, folder in runs:
        # Forked from a bare server: a child that is spawned from here would inherit this one's peak memory.
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            *seconds, peak = process.submit(_time, name, folder, scratch / "timed", asked).result()
        rows.append([name, case, *(f"{value:.2f}" for value in seconds), f"{peak:.0f}"])
    table(["Method", "Case", "First question, s", "Later, median s", "Later, slowest s", "Peak MB"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (quality, developers, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    data = arguments.data.resolve() / "research"
    questions = [json.loads(line) for line in (data / "dev.jsonl").read_bytes().splitlines()]
    if not load_reranker():  # This also keeps its download out of the timings.
        print("The reranker is unavailable: these figures are for ranking by words alone.\n")
    with tempfile.TemporaryDirectory() as scratch:
        for name, part in parts.items():
            if arguments.only in (None, name):
                part(data / "corpus", questions, Path(scratch).resolve())


if __name__ == "__main__":
    main()
