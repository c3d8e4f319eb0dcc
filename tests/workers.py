"""Segue in other processes, for tests and benchmarks that kill or race them."""

import itertools
import multiprocessing
import os
import signal
from collections import Counter

from scripted import ScriptedModel

from segue import Segue

# Forked from a process that has done the imports, a worker starts in a fraction of a second.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    ["segue.graphs.workflow", "segue.client.sync_client", "onnxruntime", "bm25s"]
)


def echo():
    return ScriptedModel(default=lambda prompt: f"About: {prompt[-1].text[-80:]}")


def start(function, *arguments):
    process = _processes.Process(target=_in_environment, args=(dict(os.environ), function, arguments))
    process.start()
    return process


def channel():
    return _processes.Pipe(duplex=False)


def _in_environment(environment, function, arguments):
    os.environ.clear()
    os.environ.update(environment)
    function(*arguments)


def send_all(thread_id, texts, report=None):
    """Each text is also its message's id. `report` hears of each turn before it starts."""
    with Segue(echo()) as app:
        thread = app.thread(thread_id)
        for text in texts:
            if report:
                report.send(text)
            thread.send(text, message_id=text)


def die_at_write(thread_id, text, nth):
    """Killed with SIGKILL right after the turn's nth write to the checkpointer."""
    with Segue(echo()) as app:
        saver, writes = app._async._engine.database.saver, itertools.count(1)

        def fatal(write):
            async def then_die(*arguments, **options):
                result = await write(*arguments, **options)
                if next(writes) == nth:
                    os.kill(os.getpid(), signal.SIGKILL)
                return result

            return then_die

        saver.aput, saver.aput_writes = fatal(saver.aput), fatal(saver.aput_writes)
        app.thread(thread_id).send(text, message_id=text)


def faults(thread, sent):
    """What is wrong with a thread that should hold each of `sent` once, each with one reply."""
    messages = thread.messages
    counts = Counter(message.id for message in messages)
    found = [f"{text!r} is there {counts[text]} times" for text in sent if counts[text] != 1]
    if [message.type for message in messages] != ["human", "ai"] * (len(messages) // 2):
        found.append("messages and replies do not alternate")
    events, commands = Counter(event.type for event in thread.events), sum(text[0] == "/" for text in sent)
    if not events["started"] == events["completed"] == len(thread.artifacts) == commands:
        found.append(f"{commands} commands gave {len(thread.artifacts)} artifacts and {dict(events)}")
    return found
