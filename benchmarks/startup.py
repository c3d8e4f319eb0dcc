"""How long commands take to start, and how much memory a conversation needs with a remote model."""

import argparse
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from rig import FakeOpenAI, workers, write_documents
from tables import table

from segue import Segue, open_checkpointer

SEGUE = str(Path(sys.executable).with_name("segue"))
CONVERSATION = [
    "Build a RAG system",
    "approve",
    "why?",
    "/research how the index stores each document",
    "shorter",
]


def seconds(action: Callable[[], object], runs: int = 7) -> str:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.2f} s"


def command(*arguments: str) -> Callable[[], bytes]:
    return lambda: subprocess.check_output(arguments)


def fill(home: Path, threads: int) -> None:
    """One real thread of two turns, with its rows copied under other ids."""
    with Segue(workers.echo()) as app:
        original = app.thread()
        original.send(CONVERSATION[0])
        original.approve()
    with closing(sqlite3.connect(home / "segue.sqlite")) as database, database:
        for name in ("checkpoints", "writes"):
            database.execute(f"CREATE TEMP TABLE first_{name} AS SELECT * FROM {name}")
        for _ in range(threads - 1):
            thread_id = str(uuid4())
            for name in ("checkpoints", "writes"):
                database.execute(f"UPDATE first_{name} SET thread_id = ?", (thread_id,))
                database.execute(f"INSERT INTO {name} SELECT * FROM first_{name}")


def scan_checkpointer() -> int:
    with open_checkpointer() as saver:
        return len({each.config["configurable"]["thread_id"] for each in saver.list(None)})


def peak_megabytes(arguments: list[str], lines: list[str], environment: dict[str, str]) -> str:
    # Measured by a small parent, since a child's peak starts at the size of the process that forked it.
    meter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output(
        [sys.executable, "-c", meter, *arguments],
        input="\n".join(lines),
        text=True,
        env={**os.environ, **environment},
    )
    return f"{int(peak) * 1024 / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=5000)
    threads = parser.parse_args().threads
    with tempfile.TemporaryDirectory() as folder, FakeOpenAI() as fake:
        os.environ.update(SEGUE_HOME=folder, SEGUE_CACHE_DIR=folder, SEGUE_SEARCH="off")
        fill(Path(folder), threads)
        listing, imports = (
            command(SEGUE, "threads", "list"),
            [sys.executable, "-c", "import langgraph.graph, langchain_openai"],
        )
        chat = [SEGUE, "chat", "--source", str(write_documents(Path(folder) / "docs"))]
        first_listing = seconds(listing, 1)
        assert listing().count(b"\n") == threads
        bare = f"importing LangGraph and langchain-openai: {peak_megabytes(imports, [], {})}"
        rows = [
            [
                "`segue --help`",
                seconds(command(SEGUE, "--help")),
                f"importing LangGraph and langchain-openai: {seconds(command(*imports), 3)}",
            ],
            [
                f"`threads list`, {threads:,} threads",
                seconds(listing),
                f"a checkpointer scan: {seconds(scan_checkpointer, 1)}",
            ],
            ["the same, when none is indexed yet", first_listing, ""],
            ["peak memory, chat", peak_megabytes(chat, CONVERSATION[:3], fake.environment), bare],
            ["peak memory, chat and research", peak_megabytes(chat, CONVERSATION, fake.environment), ""],
        ]
    table(["Measure", "Segue", "Baseline"], rows)


if __name__ == "__main__":
    main()
