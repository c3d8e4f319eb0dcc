"""What is particular to Postgres. The thread and durability tests of tests/client run on it too."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import psycopg
import pytest
from fake_openai import FakeOpenAI, Hang
from postgres_server import fresh_database
from team_api import OPENING
from team_stack import team_stack
from workers import echo

from segue import AsyncSegue, Segue, ThreadManager, aopen_checkpointer, build_workflow, open_checkpointer
from segue.utils.errors import StorageError, ThreadBusy
from segue.utils.settings import load_settings
from segue.utils.storage import open_database

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def stack():
    with team_stack("postgres") as stack:
        yield stack


@pytest.fixture
def url(stack, home, monkeypatch):
    with fresh_database(stack.postgres_url) as url:
        monkeypatch.setenv("SEGUE_DATABASE_URL", url)
        yield url


def query(url, statement):
    with psycopg.connect(url) as connection:
        return connection.execute(statement).fetchall()


def approved(app):
    thread = app.thread()
    thread.send(OPENING)
    thread.approve()
    return thread


def test_many_first_uses_at_once_set_up_the_tables(url):
    def first_use(_):
        with Segue() as app:
            return app.threads()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(first_use, range(8))) == [[]] * 8


def test_a_newer_format_and_a_wrong_password_are_refused(url):
    with open_checkpointer():
        query(url, "INSERT INTO segue_format VALUES (99) RETURNING 1")
    with pytest.raises(StorageError, match="format 99"), Segue():
        pass
    wrong = url.replace(urlsplit(url).password, "hunter2")
    with pytest.raises(StorageError, match="authentication failed") as raised, Segue(database_url=wrong):
        pass
    assert "hunter2" not in str(raised.value)


async def test_hundreds_of_locks_take_a_few_connections_and_hold_against_others(url):
    settings = load_settings(lock_timeout=0)
    async with open_database(settings) as ours, open_database(settings) as theirs:
        async with AsyncExitStack() as held:
            await asyncio.gather(*(held.enter_async_context(ours.lock(str(n))) for n in range(300)))
            assert await ours.heads() == {}
            assert query(url, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'segue'") < [
                (12,)
            ]
            for database in (ours, theirs):
                with pytest.raises(ThreadBusy):
                    await held.enter_async_context(database.lock("7"))
        async with theirs.lock("7"):
            assert query(url, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [(1,)]


async def test_turns_cancelled_at_any_moment_free_their_locks_and_spare_the_others(url):
    async with AsyncSegue(echo()) as app:
        threads = [await app.thread() for _ in range(12)]
        await threads[0].send(OPENING)
        spared = [asyncio.create_task(thread.send(OPENING)) for thread in threads[1:4]]
        for wait, thread in enumerate(threads[4:]):
            turn = asyncio.create_task(thread.send(OPENING))
            await asyncio.sleep(wait**2 / 1000)
            turn.cancel()
            await asyncio.gather(turn, return_exceptions=True)
        assert {turn.status for turn in await asyncio.gather(*spared)} == {"awaiting_review"}
        assert query(url, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [(0,)]


def test_a_restart_between_turns_goes_unnoticed_and_an_outage_is_explained(url, stack):
    with Segue(echo()) as app:
        thread = approved(app)
        stack.stop("postgres")
        with pytest.raises(StorageError, match="Check that it is running"):
            thread.send("Which chunk size?")
        stack.start("postgres")
        thread.send("Which chunk size?")
        stack.stop("postgres")
        stack.start("postgres")
        thread.send("And the overlap?")
        assert [message.text for message in app.thread(thread.id).messages[4::2]] == [
            "Which chunk size?",
            "And the overlap?",
        ]


def test_a_turn_that_lost_its_lock_to_a_restart_cannot_overwrite_the_next_writer(url, stack):
    with (
        FakeOpenAI("From the first writer.") as fake,
        Segue("openai:fake", openai_base_url=fake.url) as first,
        Segue(echo()) as second,
        ThreadPoolExecutor(1) as pool,
    ):
        thread = approved(first)
        fake.script.append(Hang(90))
        stale = pool.submit(thread.send, "Which chunk size?")
        assert fake.hanging.wait(90)
        stack.stop("postgres")
        stack.start("postgres")
        second.thread(thread.id).send("And the overlap?")
        fake.release()
        with pytest.raises(StorageError, match="retry"):
            stale.result()
        thread.send("And the index?")
        texts = [message.text for message in second.thread(thread.id).messages[4:]]
    assert texts[::2] == ["Which chunk size?", "And the overlap?", "And the index?"]
    assert texts[1].startswith("About: Which chunk size?")
    assert texts[3].startswith("About: And the overlap?")


def test_threads_move_from_sqlite_whole_with_their_pauses(url, docs, monkeypatch):
    monkeypatch.delenv("SEGUE_DATABASE_URL")
    with Segue(echo()) as local, Segue(echo(), database_url=url) as team:
        paused, researched = local.thread(), approved(local)
        paused.send(OPENING)
        researched.run("research", "How are volumes encrypted?", sources=[docs], evidence_only=True)
        for thread in (paused, researched):
            moved = team.thread(team.import_thread(thread.export("json")).id)
            for part in ("id", "status", "context", "messages", "artifacts", "events"):
                assert getattr(moved, part) == getattr(thread, part)
        assert len(moved.artifacts) == 1
        assert team.thread(paused.id).approve().reply.startswith(f"About: {OPENING}")


def test_text_that_jsonb_refuses_does_not_break_a_thread(url):
    with Segue(echo()) as app:
        thread = app.thread()
        for text in (f"{OPENING} \0 \ud800", "approve", "Which \0 size \udfff?"):
            thread.send(text)
        assert len(app.thread(thread.id).messages) == 6
        assert [info.thread_id for info in app.threads(search="size")] == [thread.id]


async def test_plain_graphs_share_the_clients_threads(url):
    config = ThreadManager().get_current_config()
    async with aopen_checkpointer() as saver:
        await build_workflow(saver, model=echo()).ainvoke({"project_context": f"{OPENING} \0"}, config)
    with open_checkpointer() as saver:
        build_workflow(saver, model=echo()).invoke({"messages": [("user", "approve")]}, config)
    async with AsyncSegue(echo()) as app:
        thread = await app.thread(config["configurable"]["thread_id"])
        assert (await thread.send("Which chunk size?")).reply.startswith("About: Which chunk size?")
        assert len(thread.messages) == 6
