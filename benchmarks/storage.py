"""How a thread's size and speed grow, beside a plain `add_messages` graph.

Each turn has two 600-character messages, and every 20th runs a specialist. The model answers at once.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from rig import ScriptedModel, prose, write_documents
from tables import table

from segue import Segue

AGENTS = ("research", "critique", "brief")
NEAR = 100
"""A turn's time is the median over this many turns before the mark, which spans a whole snapshot cycle."""

Measurements = dict[int, tuple[float, float]]


def measure(take_turn: Callable[[int], object], folder: Path, marks: list[int]) -> Measurements:
    """Megabytes, and milliseconds a turn, at each mark."""
    seconds, found = [], {}
    for turn in range(1, marks[-1] + 1):
        started = time.perf_counter()
        take_turn(turn)
        seconds.append(time.perf_counter() - started)
        if turn in marks:
            with SqliteSaver.from_conn_string(str(next(folder.glob("*.sqlite")))) as saver:
                (size,) = saver.conn.execute("SELECT * FROM pragma_page_count()").fetchone()
                (page,) = saver.conn.execute("PRAGMA page_size").fetchone()
            found[turn] = (size * page / 1e6, 1000 * statistics.median(seconds[-NEAR:]))
    return found


def segue(folder: Path, marks: list[int]) -> Measurements:
    words = random.Random(1)
    model = ScriptedModel(default=lambda _: prose(words, 600))
    with Segue(model, home=folder, cache_dir=folder, search="off", detectors="local") as app:
        thread = app.thread()
        thread.send("Build a RAG system for document search", sources=[write_documents(folder / "docs")])
        thread.approve()

        def take_turn(turn: int) -> None:
            model.prompts.clear()
            if turn % 20:
                thread.send(prose(words, 600))
            else:
                assert thread.run(AGENTS[turn // 20 % 3], "how the index stores each document").artifact

        found = measure(take_turn, folder, marks)
        assert len(thread.messages) == 2 * marks[-1] + 4
        return found


def plain(folder: Path, marks: list[int]) -> Measurements:
    """One node, and so fewer checkpoints a turn than any graph that routes."""
    words = random.Random(1)
    graph = StateGraph(MessagesState)
    graph.add_node("reply", lambda _: {"messages": [AIMessage(prose(words, 600))]}).add_edge(START, "reply")
    with SqliteSaver.from_conn_string(str(folder / "plain.sqlite")) as saver:
        saver.conn.execute("PRAGMA synchronous=NORMAL")
        compiled, config = graph.compile(saver), {"configurable": {"thread_id": "1"}}
        return measure(
            lambda _: compiled.invoke({"messages": [("user", prose(words, 600))]}, config, durability="sync"),
            folder,
            marks,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--no-baseline", action="store_true", help="The baseline writes 3 GB at 1,000 turns.")
    arguments = parser.parse_args()
    marks, rows = [100, arguments.turns], []
    for name, build in [("Segue", segue), ("one `add_messages` node", plain)][
        : 1 if arguments.no_baseline else 2
    ]:
        with tempfile.TemporaryDirectory() as folder:
            (early_size, early_time), (size, late_time) = build(Path(folder), marks).values()
        sizes = [f"{early_size:.1f}", f"{size:.1f}", f"{size / early_size:.1f}×"]
        rows.append([name, *sizes, f"{early_time:.0f}", f"{late_time:.0f}", f"{late_time / early_time:.1f}×"])
    early, late = (f"{mark:,}" for mark in marks)
    table(
        [
            "Graph",
            f"MB at {early}",
            f"MB at {late}",
            "Growth",
            f"ms a turn near {early}",
            f"near {late}",
            "Growth",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
