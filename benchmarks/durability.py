"""Random kills and racing writers, on real processes, beside the plain graph with its defaults."""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

from rig import workers, write_documents
from tables import table

from segue import Segue, Thread, ThreadManager, build_workflow, open_checkpointer

LONGEST_LIFE = 0.6
"""Seconds from a worker's first message to its kill: several turns, or most of a research run."""


def opened(app: Segue, documents: Path) -> Thread:
    thread = app.thread()
    thread.send("Build a RAG system for document search", sources=[documents])
    thread.approve()
    return thread


def kill_once(thread: Thread, chance: random.Random) -> list[str]:
    """Kills a worker at a random moment, and returns the messages that it had begun to send."""
    texts = [
        chance.choice([f"Point {n}.", f"Point {n}?", f"/research how the index stores page {n}"])
        for n in range(99)
    ]
    heard, report = workers.channel()
    worker = workers.start(workers.send_all, thread.id, ["Warming up.", *texts], report)
    begun = [heard.recv(), heard.recv()]
    time.sleep(chance.uniform(0, LONGEST_LIFE))
    worker.kill()
    worker.join()
    while heard.poll():
        begun.append(heard.recv())
    return begun


def kills(app: Segue, documents: Path, count: int) -> list[object]:
    chance, original = random.Random(1), opened(app, documents)
    mid_turn, faults = 0, []
    for _ in range(count):
        thread = original.fork()
        begun = kill_once(thread, chance)
        if thread.unfinished:
            mid_turn += 1
            thread.retry()
        # Only the last message can have been killed before it was accepted, which is when it is stored.
        stored = {message.id for message in thread.messages}
        faults += workers.faults(thread, begun if begun[-1] in stored else begun[:-1])
    return [f"{count} random kills, {mid_turn} of them in mid-turn", len(faults), "; ".join(faults[:3])]


def send_without_lock(thread_id: str, texts: list[str]) -> None:
    config = ThreadManager(thread_id=thread_id).get_current_config()
    with open_checkpointer() as saver:
        graph = build_workflow(saver, model=workers.echo())
        for text in texts:
            graph.invoke({"messages": [{"role": "user", "content": text, "id": text}]}, config)


def race(app: Segue, documents: Path, locked: bool) -> list[object]:
    thread, batches = opened(app, documents), [[f"Point {side}{n}." for n in range(50)] for side in "ab"]
    racers = [
        workers.start(workers.send_all if locked else send_without_lock, thread.id, each) for each in batches
    ]
    for racer in racers:
        racer.join()
        assert racer.exitcode == 0
    faults = workers.faults(thread, [*batches[0], *batches[1]])
    return [
        f"two writers of 50 messages, {'the client' if locked else 'the plain graph'}",
        len(faults),
        faults[:1] or "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    count = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            SEGUE_HOME=folder, SEGUE_CACHE_DIR=folder, SEGUE_SEARCH="off", SEGUE_DETECTORS="local"
        )
        documents = write_documents(Path(folder) / "docs", 5)
        with Segue(workers.echo()) as app:
            rows = [kills(app, documents, count), race(app, documents, True), race(app, documents, False)]
    table(["Trial", "Lost or doubled", "For example"], rows)


if __name__ == "__main__":
    main()
