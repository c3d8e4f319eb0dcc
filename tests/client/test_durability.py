"""Kills and races, on real processes."""

import itertools
import signal

import pytest
import workers
from talk import OPENING

from segue import Segue, ThreadBusy

pytestmark = pytest.mark.usefixtures("backend")


@pytest.fixture
def app(backend):
    with Segue(workers.echo()) as app:
        yield app


@pytest.fixture
def thread(app, docs):
    thread = app.thread()
    thread.send(OPENING, sources=[docs])
    thread.approve()
    return thread


@pytest.mark.parametrize(("text", "stride"), [("Is it fast?", 2), ("/research how volumes are encrypted", 5)])
def test_a_kill_at_any_write_loses_and_doubles_nothing(app, thread, text, stride):
    for nth in itertools.count(1, stride):
        copy = thread.fork()
        worker = workers.start(workers.die_at_write, copy.id, text, nth)
        worker.join()
        reopened = app.thread(copy.id)
        if reopened.unfinished:
            reopened.retry()
        assert workers.faults(reopened, [text]) == [], nth
        if worker.exitcode != -signal.SIGKILL:
            break
    assert (worker.exitcode, nth > 2 * stride) == (0, True)


def test_the_next_message_first_completes_a_killed_turn(app, thread, caplog):
    workers.start(workers.die_at_write, thread.id, "first", 1).join()
    reopened = app.thread(thread.id)
    assert "unfinished" in caplog.text
    assert reopened.send("second", message_id="second").reply.startswith("About: second")
    assert workers.faults(reopened, ["first", "second"]) == []


def test_two_writers_on_one_thread_take_turns(thread):
    batches = [[f"Point {side} {number}" for number in range(8)] for side in "ab"]
    racers = [workers.start(workers.send_all, thread.id, [*batch, "From both"]) for batch in batches]
    for racer in racers:
        racer.join()
    assert [racer.exitcode for racer in racers] == [0, 0]
    assert workers.faults(thread, [*batches[0], *batches[1], "From both"]) == []


def test_eight_processes_start_on_a_new_database():
    racers = [workers.start(workers.send_all, None, [f"Build shop {n}", "approve", "why?"]) for n in range(8)]
    for racer in racers:
        racer.join()
    assert [racer.exitcode for racer in racers] == [0] * 8
    with Segue() as app:
        assert sorted((info.title, info.turns) for info in app.threads()) == [
            (f"Build shop {n}", 3) for n in range(8)
        ]


def test_a_second_writer_that_cannot_wait_is_told_so(thread):
    def intrude(_prompt):
        with Segue(workers.echo(), lock_timeout=0.05) as other, pytest.raises(ThreadBusy, match="busy"):
            other.thread(thread.id).send("me too")
        return "Refused."

    with Segue(workers.ScriptedModel(script=[intrude])) as app:
        assert app.thread(thread.id).send("why?").reply == "Refused."
    assert "me too" not in [message.text for message in thread.messages]
