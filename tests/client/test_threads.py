"""The Python clients."""

import json

import pytest
from talk import OPENING

from segue import (
    AsyncSegue,
    Event,
    Segue,
    SegueError,
    ThreadManager,
    ThreadNotFound,
    Token,
    build_workflow,
    open_checkpointer,
)
from segue.utils.errors import InvalidInput, ModelError

pytestmark = pytest.mark.usefixtures("backend")

NEEDS_RESEARCH = "Can you do a deep dive into how volumes are encrypted, with sources?"


@pytest.fixture
def app(backend, model):
    with Segue(model) as app:
        yield app


@pytest.fixture
def thread(app, docs):
    thread = app.thread()
    thread.send(OPENING, sources=[docs])
    thread.approve()
    return thread


def standing(thread):
    texts = [message.text for message in thread.messages]
    return (
        thread.status,
        thread.context,
        thread.route,
        thread.suggestion,
        thread.artifacts,
        thread.events,
        texts,
    )


def test_a_thread_resumes_by_id_handle_or_name(thread, model, docs):
    thread.rename("Search Project")
    assert thread.handle == f"development_{thread.id[:8]}"
    with Segue(model) as later:
        for reference in (thread.id, thread.id.upper(), thread.handle, "search project"):
            assert later.thread(reference).id == ThreadManager(thread_id=reference).thread_id == thread.id
        assert standing(later.thread(thread.id)) == standing(thread)
        assert later.thread(thread.id).run("research", "how volumes are encrypted").artifact.citations


@pytest.mark.parametrize(
    "reference", ["nope", "", "development_00000000", "8d0e1f0c-0000-4000-8000-000000000000"]
)
def test_an_unknown_thread_is_not_created(app, reference):
    with pytest.raises(ThreadNotFound):
        app.thread(reference)
    with pytest.raises(ThreadNotFound):
        ThreadManager(thread_id=reference)
    assert app.threads() == []


async def test_the_async_client_streams_tokens_and_events_then_the_turn(model):
    async with AsyncSegue(model) as app:
        thread = await app.thread()
        await thread.send(OPENING)
        assert (await thread.refine(domain="web", entities=["pdf", "ocr"])).context.entities == ["pdf", "ocr"]
        *updates, turn = [update async for update in thread.stream("approve")]
    assert (
        "".join(update.text for update in updates if isinstance(update, Token)) == turn.reply == "An answer."
    )
    assert "CONVERSATION_ANALYZED_FOR_AGENT" in [
        update.type for update in updates if isinstance(update, Event)
    ]
    assert (turn.usage.llm_calls, turn.usage.input_tokens, thread.context.domain) == (1, 10, "web")


def test_bad_input_is_refused_before_it_is_stored(thread):
    before = standing(thread)
    for attempt, cause in [
        (lambda: thread.send(" \n"), "empty"),
        (lambda: thread.send("x" * 200_001), "200,000"),
        (lambda: thread.send("hi", sources=["missing/"]), "missing/"),
        (lambda: thread.run("poet", "hi"), "research, critique, brief"),
        (lambda: thread.refine(domain="cooking"), "devops"),
        (lambda: thread.pin_skills(["juggling"]), "rag-systems"),
        (lambda: thread.feedback("helpful"), "nothing to give feedback on"),
        (lambda: thread.fork(9), "1 to 2"),
        (thread.approve, "not awaiting review"),
        (thread.retry, "nothing to retry"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            attempt()
    assert standing(thread) == before


def test_approve_is_for_the_context_that_the_caller_saw(app):
    first = app.thread()
    first.send(OPENING)
    app.thread(first.id).refine(domain="game")
    assert first.approve().status == "awaiting_review"
    assert first.approve().context.approved


def test_a_command_on_a_new_thread_waits_for_approval(app, docs):
    thread = app.thread()
    assert (
        thread.run("research", "how volumes are encrypted", sources=docs, evidence_only=True).artifact is None
    )
    turn = thread.approve()
    assert ("AES-256" in turn.artifact.markdown, turn.usage.llm_calls) == (True, 0)


def test_a_resent_message_gets_its_first_reply(thread, model):
    model.script = ["First.", "Second."]
    thread.send("why?", message_id="m1")
    thread.send("and then?")
    assert thread.send("why?", message_id="m1").reply == "First."
    assert len(thread.messages) == 8


def test_a_failed_specialist_is_recorded_and_can_be_retried(thread, model):
    model.default = RuntimeError("down")
    for attempt in (lambda: thread.run("research", "how volumes are encrypted"), thread.retry):
        with pytest.raises(ModelError, match="down"):
            attempt()
        assert (thread.unfinished, thread.events[-1].type) == (True, "failed")
    model.default = "Volumes are encrypted with a data key."
    assert thread.retry().artifact.kind == "research"
    lifecycle = [event.type for event in thread.events if event.agent and event.type != "progress"]
    assert lifecycle == ["started", "failed", "completed"]


def test_a_new_message_moves_on_from_a_failure(thread, model):
    model.script = [RuntimeError("down")]
    with pytest.raises(ModelError):
        thread.send("why?")
    assert thread.send("hello?").reply == "An answer."
    assert [message.text for message in thread.messages[4:]] == ["why?", "hello?", "An answer."]


def test_a_fork_stands_as_the_thread_did_after_any_turn(app, docs):
    thread, earlier = app.thread(), []
    for text in (
        OPENING,
        "refine: domain=web",
        "approve",
        NEEDS_RESEARCH,
        "yes",
        "change domain to data",
        "why?",
    ):
        thread.send(text, sources=[docs])
        earlier.append(standing(thread))
    imported = app.import_thread(thread.export())
    assert [standing(imported.fork(turn)) for turn in range(1, 8)] == earlier
    assert thread.fork(1).approve().reply == "An answer."
    assert thread.fork(4).send("yes").artifact.kind == "research"
    assert standing(thread) == earlier[-1]


def test_export_and_import_move_threads_whole_pauses_included(app, model, docs, tmp_path, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.delenv("SEGUE_DATABASE_URL", raising=False)
        with Segue(model, home=tmp_path) as origin:
            paused = origin.thread()
            paused.send(OPENING + " ✨", sources=[docs])
            paused.rename("moved")
            offered = paused.fork()
            offered.approve()
            offered.send(NEEDS_RESEARCH)
            (tmp_path / "paused.json").write_text(paused.export(), encoding="utf-16")
            exported = offered.export()
            assert NEEDS_RESEARCH in offered.export("markdown")
    arrived = app.import_thread(tmp_path / "paused.json")
    assert (arrived.id, arrived.name, standing(arrived)) == (paused.id, "moved", standing(paused))
    assert arrived.approve().reply == "An answer."
    assert app.import_thread(exported).send("yes").artifact.citations
    assert app.import_thread(exported).id != offered.id


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("schema_version", 99, "newer Segue"),
        ("messages", [{"type": "human"}], "damaged"),
        ("artifacts", [{"id": "a"}], "damaged"),
        ("turn", {"query_id": "gone"}, "damaged"),
        ("route", "sideways", "damaged"),
    ],
)
def test_a_bad_import_writes_nothing(app, thread, key, value, cause):
    exported = json.loads(thread.export())
    exported["state"][key] = value
    with pytest.raises(SegueError, match=cause):
        app.import_thread(json.dumps(exported))
    assert len(app.threads()) == 1


def test_listing_filters_searches_and_includes_plain_graph_threads(app, thread, model):
    thread.send("We keep vectors in Zanzibar.")
    manager = ThreadManager()
    with open_checkpointer() as saver:
        graph = build_workflow(saver, model=model)
        graph.invoke({"project_context": "Fix the crash in our Android app"}, manager.get_current_config())

    def found(**filters):
        return [info.thread_id for info in app.threads(**filters)]

    assert found() == [manager.thread_id, thread.id]
    assert found(status="awaiting_review") == found(domain="mobile") == found(limit=1) == [manager.thread_id]
    assert (found(search="zanzibar VECTOR"), found(search="zanzibar android")) == ([thread.id], [])
    assert app.thread(manager.handle).approve().reply == "An answer."


def test_two_threads_cannot_share_a_name(thread):
    thread.rename("main")
    with pytest.raises(InvalidInput, match="already"):
        thread.fork().rename("MAIN")


def test_delete_removes_the_text(app, thread, home):
    keeper = thread.fork()
    thread.run("critique", "we keep secrets in zanzibar")
    assert app.threads(search="zanzibar")
    thread.delete()
    assert [info.thread_id for info in app.threads()] == [keeper.id]
    assert not any(b"zanzibar" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    with pytest.raises(ThreadNotFound):
        thread.send("still there?")


def test_stats_show_acceptance_and_learning_can_be_reset(app, thread):
    for _ in range(3):
        copy = thread.fork()
        copy.send(NEEDS_RESEARCH)
        copy.send("no")
    copy.feedback("Too early")
    stats = app.stats()
    cards = stats.by_type["research_depth"]
    assert (cards.suggested, cards.declined, cards.acceptance_rate, cards.feedback) == (
        3,
        3,
        0,
        {"too_early": 1},
    )
    assert stats.thresholds["research"] > stats.thresholds["brief"] == 0.75
    app.reset_thresholds()
    assert (app.stats().thresholds["research"], app.stats().by_type) == (0.75, stats.by_type)


def test_a_yes_that_crossed_with_a_card_starts_nothing(app, thread, model, caplog):
    model.script = [RuntimeError("down"), "The late answer."]
    with pytest.raises(ModelError):
        thread.send(NEEDS_RESEARCH)
    turn = app.thread(thread.id).send("yes")
    assert (turn.artifact, turn.status, "The late answer." in caplog.text) == (
        None,
        "awaiting_confirmation",
        True,
    )


def test_sending_the_failed_text_again_is_a_retry(app, thread, model):
    model.script = [RuntimeError("down")]
    with pytest.raises(ModelError):
        thread.send("why?")
    assert (app.thread(thread.id).send("why?").reply, len(thread.messages)) == ("An answer.", 6)


def test_a_copy_does_not_carry_consent_to_run(app, thread, model):
    model.script = [RuntimeError("down")]
    with pytest.raises(ModelError):
        thread.run("brief", "which queue")
    for copy in (thread.fork(), app.import_thread(thread.export())):
        copy.send("hello")
        assert copy.artifacts == []
