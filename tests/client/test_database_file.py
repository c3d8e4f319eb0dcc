"""The SQLite file: its privacy, its failures, and threads stored by a release."""

import asyncio
import gzip
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from talk import OPENING

from segue import Segue, ThreadManager, aopen_checkpointer, build_workflow, open_checkpointer
from segue.utils.errors import StorageError

STORED = Path(__file__).parent / "format_1.sqlite.gz"


def test_only_the_user_can_read_it(model, home):
    with Segue(model) as app:
        app.thread().send(OPENING)
        assert {path.stat().st_mode & 0o077 for path in (home, *home.glob("segue.sqlite*"))} == {0}


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version=2")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda path: path.write_text("Not a database. " * 99), "corrupt"), (newer, "newer Segue")],
)
def test_a_file_that_cannot_be_used_is_left_as_it_is(home, spoil, cause):
    home.mkdir()
    spoil(home / "segue.sqlite")
    before = (home / "segue.sqlite").read_bytes()
    with pytest.raises(StorageError, match=cause):
        Segue()
    assert (home / "segue.sqlite").read_bytes() == before


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="SEGUE_HOME"):
        Segue(home=tmp_path / "file" / "home")


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")
def test_a_read_only_folder_is_named(home):
    home.mkdir(mode=0o500)
    with pytest.raises(StorageError, match="Permission denied"):
        Segue()


@pytest.mark.parametrize(
    ("trouble", "mend", "cause"),
    [
        ("max_page_count=1", "max_page_count=999999", "disk is full"),
        ("query_only=1", "query_only=0", "read-only"),
    ],
)
def test_a_failed_write_is_explained_and_loses_nothing(model, trouble, mend, cause):
    with Segue(model) as app:

        def pragma(setting):
            app._bridge.wait(
                lambda: app._async._engine.database.saver.conn.execute_fetchall(f"PRAGMA {setting}")
            )

        thread = app.thread()
        thread.send(OPENING)
        thread.approve()
        pragma(trouble)
        with pytest.raises(StorageError, match=cause):
            thread.send("Long. " * 9000, message_id="long")
        pragma(mend)
        assert thread.send("Long. " * 9000, message_id="long").reply.startswith("An answer.")
        assert len(thread.messages) == 6


def test_a_thread_in_a_newer_format_is_refused_but_listed(model):
    manager = ThreadManager()
    with open_checkpointer() as saver:
        graph = build_workflow(saver, model=model)
        graph.invoke({"project_context": OPENING}, manager.get_current_config())
        graph.update_state(manager.get_current_config(), {"schema_version": 2})
    with Segue(model) as app:
        assert len(app.threads()) == 1
        with pytest.raises(StorageError, match="Upgrade"):
            app.thread(manager.thread_id)


def test_an_unmodified_saver_can_carry_a_thread_on(model, home):
    with Segue(model) as app:
        thread = app.thread()
        thread.send(OPENING)
        with SqliteSaver.from_conn_string(str(home / "segue.sqlite")) as saver:
            config = {"configurable": {"thread_id": thread.id}}
            build_workflow(saver, model=model).invoke({"messages": [("user", "approve")]}, config)
        assert thread.send("why?").reply == "An answer."
        assert len(thread.messages) == 6


def test_threads_stored_in_format_1_open_whole_and_continue(model, home):
    """Never regenerate this file: it stands for the databases that users have."""
    home.mkdir()
    (home / "segue.sqlite").write_bytes(gzip.decompress(STORED.read_bytes()))
    with Segue(model) as app:
        assert {info.name: (info.status, info.turns) for info in app.threads()} == {
            "paused": ("awaiting_review", 2),
            "pending": ("awaiting_confirmation", 3),
            "finished": ("ready", 105),
        }
        paused, pending, finished = (app.thread(name) for name in ("paused", "pending", "finished"))
        assert (paused.context.domain, paused.approve().reply) == ("web", "An answer.")
        assert pending.send("yes").artifact.kind == "critique"
        said = [message.text for message in finished.messages if message.type == "human"]
        assert said[3:] == [f"Note {number}." for number in range(102)]
        assert len(finished.messages) == 210
        assert "AES-256" in finished.artifacts[0].citations[0].quote
        assert [event.type for event in finished.events].count("completed") == 1
        assert finished.send("why?").reply


async def test_a_write_cancelled_before_its_commit_leaves_the_file_unlocked(monkeypatch):
    async def cancelled():
        raise asyncio.CancelledError

    config = {"configurable": {"thread_id": "t", "checkpoint_ns": "", "checkpoint_id": "c"}}
    async with aopen_checkpointer() as saver:
        await saver.setup()
        monkeypatch.setattr(saver.conn, "commit", cancelled)
        with pytest.raises(asyncio.CancelledError):
            await saver.aput_writes(config, [("route", "chat")], "task")
        assert not saver.conn.in_transaction
