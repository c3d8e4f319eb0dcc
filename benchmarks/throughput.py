"""Turns a second on Postgres and through Aegra, beside a one-node LangGraph chat graph.

python benchmarks/throughput.py [--only client|aegra] [--threads N]

It starts its own Postgres, Redis and Aegra with deploy/local.py, and a loopback model that takes 500 ms.
Threads are opened and approved before the clock starts, so every timed turn is one that the model answers.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import re
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from functools import partial
from itertools import cycle, pairwise
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph_sdk import get_client
from one_node_chat import chat_graph
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool
from rig import FakeOpenAI, prose
from tables import table
from team_stack import DEPLOY, Stack, team_stack

from segue import AsyncSegue

LATENCY, REPLY_CHARS = 0.5, 400
THREADS = {"client": 200, "aegra": 50}
OPENING = "Build a RAG system for document search, for ticket {}"
QUESTIONS = (
    "What chunk size is usual for the manuals in ticket {}?",
    "How do I store the embeddings for ticket {}?",
    "Write a function name for the loader in ticket {}",
    "What does top-k mean in ticket {}?",
    "Which HTTP status should ticket {} return for an empty query?",
)
_TICKET = re.compile(r"T-\d+")


class Chat(NamedTuple):
    send: Callable[[str], Awaitable[object]]
    transcript: Callable[[], Awaitable[list[str]]]


NewChat = Callable[[], Awaitable[Chat]]


def reply_to(request: dict[str, Any]) -> str:
    """Names every ticket in the prompt, so text from another thread shows in the stored reply."""
    tickets = sorted(set(_TICKET.findall(json.dumps(request["messages"]))))
    return f"For {' and '.join(tickets)}. {prose(random.Random(str(request['messages'])), REPLY_CHARS)}"


def serve_model(pipe: Connection) -> None:
    with FakeOpenAI(reply_to, latency=LATENCY) as fake:
        pipe.send(fake.environment)
        pipe.recv()


@contextmanager
def model_process() -> Iterator[dict[str, str]]:
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve_model, args=(theirs,), daemon=True).start()
    yield ours.recv()
    ours.send("stop")


@asynccontextmanager
async def segue_client(stack: Stack) -> AsyncIterator[NewChat]:
    async def new_chat() -> Chat:
        thread = await app.thread()

        async def transcript() -> list[str]:
            return [message.text for message in (await app.thread(thread.id)).messages]

        return Chat(thread.send, transcript)

    async with AsyncSegue(database_url=stack.postgres_url) as app:
        yield new_chat


@asynccontextmanager
async def plain_graph(stack: Stack) -> AsyncIterator[NewChat]:
    """As LangGraph's docs set it up, with its default durability and no lock."""

    async def new_chat() -> Chat:
        config: Any = {"configurable": {"thread_id": str(uuid4())}}

        async def transcript() -> list[str]:
            return [message.text for message in (await graph.aget_state(config)).values["messages"]]

        return Chat(lambda text: graph.ainvoke({"messages": [("user", text)]}, config), transcript)

    options = {"autocommit": True, "row_factory": dict_row, "prepare_threshold": 0}
    async with AsyncConnectionPool(stack.postgres_url, kwargs=options, open=False) as pool:
        saver = AsyncPostgresSaver(pool)
        await saver.setup()
        graph = chat_graph().copy({"checkpointer": saver})
        yield new_chat


@asynccontextmanager
async def through_aegra(stack: Stack, graph: str) -> AsyncIterator[NewChat]:
    async def new_chat() -> Chat:
        client = next(instances)
        thread = (await client.threads.create())["thread_id"]

        async def send(text: str) -> None:
            # Streamed, since `runs.wait` looks for the result only every two seconds.
            given = {"messages": [{"role": "user", "content": text}]}
            async for part in client.runs.stream(thread, graph, input=given, stream_mode="updates"):
                if part.event == "error":
                    raise RuntimeError(part.data)

        async def transcript() -> list[str]:
            state: Any = await client.threads.get_state(thread)
            return [message["content"] for message in state["values"]["messages"]]

        return Chat(send, transcript)

    one, two = (get_client(url=url, api_key=stack.tokens["user1"]) for url in stack.urls)
    async with one, two:
        instances = cycle((one, two))
        yield new_chat


class Result(NamedTuple):
    rate: float
    latencies: list[float]
    errors: int
    lost: int
    crossed: int


async def measure(system: AbstractAsyncContextManager[NewChat], threads: int) -> Result:
    latencies: list[float] = []

    async def opened(ticket: str) -> Chat:
        chat = await new_chat()
        await chat.send(OPENING.format(ticket))
        await chat.send("approve")
        return chat

    async def talk(ticket: str, chat: Chat) -> None:
        for question in QUESTIONS:
            began = time.perf_counter()
            try:
                await chat.send(question.format(ticket))
                latencies.append(time.perf_counter() - began)
            except Exception as error:
                print(f"{ticket}: {error!r}", file=sys.stderr)

    async with system as new_chat:
        tickets = [f"T-{1000 + number}" for number in range(threads)]
        chats = await asyncio.gather(*map(opened, tickets))
        began = time.perf_counter()
        await asyncio.gather(*map(talk, tickets, chats))
        rate = len(latencies) / (time.perf_counter() - began)
        stored = [await chat.transcript() for chat in chats]
    lost = sum(map(unanswered, tickets, stored))
    crossed = sum(
        set(_TICKET.findall(" ".join(texts))) != {ticket}
        for ticket, texts in zip(tickets, stored, strict=True)
    )
    return Result(rate, latencies, threads * len(QUESTIONS) - len(latencies), lost, crossed)


def unanswered(ticket: str, texts: list[str]) -> int:
    """Each question must be stored once, with the model's reply right after it."""
    replies = dict(pairwise(texts))
    asked = [question.format(ticket) for question in QUESTIONS]
    return sum(texts.count(each) != 1 or not replies.get(each, "").startswith("For T-") for each in asked)


def rows(name: str, threads: int, ours: Result, baseline: Result) -> Iterator[list[object]]:
    for graph, result in (("Segue", ours), ("One node", baseline)):
        cuts = statistics.quantiles(result.latencies, n=20)
        speed = (
            f"{result.rate:.1f}",
            f"{result.rate / baseline.rate:.2f}",
            f"{cuts[9]:.2f}",
            f"{cuts[18]:.2f}",
        )
        yield [name, graph, threads, *speed, result.errors, result.lost, result.crossed]


def config_with_baseline(folder: Path) -> str:
    config = json.loads((DEPLOY / "aegra.json").read_text().replace('"./', f'"{DEPLOY}/'))
    config["graphs"]["one_node"] = f"{Path(__file__).resolve().with_name('one_node_chat.py')}:chat_graph"
    (folder / "aegra.json").write_text(json.dumps(config))
    return str(folder / "aegra.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=THREADS)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    found: list[list[object]] = []
    with (
        model_process() as model,
        TemporaryDirectory() as folder,
        asyncio.Runner() as loop,
        team_stack("postgres", **model, AEGRA_CONFIG=config_with_baseline(Path(folder))) as stack,
    ):
        os.environ.update(stack.environment)
        systems = {
            "client": ("In process", segue_client, plain_graph),
            "aegra": ("Aegra", *(partial(through_aegra, graph=name) for name in ("segue_chat", "one_node"))),
        }
        for key in [arguments.only] if arguments.only else systems:
            if key == "aegra":
                stack.start()
            (name, *pair), threads = systems[key], arguments.threads or THREADS[key]
            found += rows(name, threads, *(loop.run(measure(system(stack), threads)) for system in pair))
    header = [
        "Run",
        "Graph",
        "Threads",
        "Turns/s",
        "Of baseline",
        "p50 s",
        "p95 s",
        "Errors",
        "Lost",
        "Crossed",
    ]
    table(header, found)
    sys.exit(any(any(row[-3:]) for row in found))


if __name__ == "__main__":
    main()
