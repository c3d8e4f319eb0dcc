"""Two real Aegra instances on Postgres and Redis."""

import json
import re
from urllib.parse import urlsplit

import psycopg
import pytest
from documents import ENCRYPTION
from fake_openai import FakeOpenAI, Hang
from team_api import OPENING, Caller, eventually
from team_stack import DEPLOY, team_stack

pytestmark = pytest.mark.live

QUICK_RECOVERY = {
    "LEASE_DURATION_SECONDS": "8",
    "HEARTBEAT_INTERVAL_SECONDS": "1",
    "REAPER_INTERVAL_SECONDS": "1",
}
JSON = {"Content-Type": "application/json"}
RESEARCH = "/research How are volumes encrypted?"


def echo(request):
    return f"About: {request['messages'][-1]['content'][-60:]}"


@pytest.fixture(scope="module")
def fake():
    with FakeOpenAI(echo) as fake:
        yield fake


@pytest.fixture(scope="module")
def stack(fake, tmp_path_factory):
    docs = tmp_path_factory.mktemp("docs")
    (docs / "encryption.md").write_text(ENCRYPTION)
    with team_stack(**fake.environment, **QUICK_RECOVERY, SEGUE_SOURCES=str(docs)) as stack:
        yield stack


@pytest.fixture
def callers(stack, fake):
    """The first user, at each instance. Whatever an earlier test stopped is started again."""
    stack.start()
    fake.script.clear()
    fake.release()
    with (
        Caller(stack.urls[0], stack.tokens["user1"]) as one,
        Caller(stack.urls[1], stack.tokens["user1"]) as two,
    ):
        yield one, two


def query(stack, statement, *parameters):
    with psycopg.connect(stack.postgres_url) as connection:
        return connection.execute(statement, parameters).fetchall()


def instance_running(stack, run):
    ((worker,),) = query(stack, "SELECT claimed_by FROM runs WHERE run_id = %s", run)
    return next(index for index in (0, 1) if f"-{stack.pid(f'aegra-{index + 1}')}-worker" in worker)


def start_hanging(caller, fake, thread, text):
    fake.script.append(Hang())
    run = caller.start(thread, text)
    assert fake.hanging.wait(90)
    return run


def test_either_graph_is_paused_on_one_instance_and_approved_on_the_other(callers):
    one, two = callers
    for graph, decision in (("segue_chat", {"command": {"resume": "approve"}}), ("segue", {"text": "yes"})):
        thread = one.paused_thread(assistant_id=graph)
        assert two.ok("GET", f"/threads/{thread}/state")["next"] == ["review_context"]
        assert two.say(thread, assistant_id=graph, **decision)["status"] == "success"
        assert one.values(thread)["approved_version"] == 1
        assert one.texts(thread)[-1].startswith(f"About: {OPENING}")


def test_text_that_postgres_refuses_is_still_answered(callers):
    thread = callers[0].approved_thread()
    body = json.dumps({"assistant_id": "segue_chat", "input": {"messages": ["Which \0 size \ud83d?"]}})
    started = callers[0].post(f"/threads/{thread}/runs", content=body, headers=JSON)
    assert callers[0].ended(thread, started.json()["run_id"])["status"] == "success"


def test_the_manuals_example_runs(callers, stack, monkeypatch):
    monkeypatch.setenv("TEAM_URLS", ",".join(stack.urls))
    monkeypatch.setenv("TEAM_TOKENS", f"user1:{stack.tokens['user1']}")
    manual = (DEPLOY.parent / "docs/deployment.md").read_text()
    (example,) = re.findall(r"^```python\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    exec(example, names := {})
    assert names["state"]["approved_version"] == 1


def test_runs_sent_to_one_thread_at_once_are_each_answered(callers):
    thread = callers[0].approved_thread()
    sent = [f"What is chunk size {number} for?" for number in range(6)]
    runs = [callers[number % 2].start(thread, text) for number, text in enumerate(sent)]
    assert {callers[0].ended(thread, run)["status"] for run in runs} == {"success"}
    texts = callers[1].texts(thread)[4:]
    assert sorted(texts[::2]) == sent
    assert all(asked in reply for asked, reply in zip(texts[::2], texts[1::2], strict=True))


def test_a_second_resume_is_refused_rather_than_dropped(callers, fake, stack):
    one, two = callers
    thread = one.paused_thread()
    fake.script.append(Hang())
    first = one.start(thread, command={"resume": "approve"})
    assert fake.hanging.wait(90)
    # As Aegra saw it an instant earlier, when two resumes both pass its check.
    query(stack, "UPDATE thread SET status = 'interrupted' WHERE thread_id = %s RETURNING 1", thread)
    second = two.start(thread, command={"resume": "it is a web project"})
    fake.release()
    assert one.ended(thread, first)["status"] == "success"
    assert "no longer paused" in two.ended(thread, second)["error_message"]


def test_only_its_owner_reaches_a_thread(callers, stack):
    owner = callers[0]
    thread = owner.paused_thread()
    run = owner.ok("GET", f"/threads/{thread}/runs")[0]["run_id"]
    before, resume = owner.values(thread), {"assistant_id": "segue_chat", "command": {"resume": "approve"}}
    reads = ("", "/state", "/history", f"/runs/{run}", f"/runs/{run}/stream", f"/runs/{run}/join")
    attempts = [
        *(("GET", path, None) for path in reads),
        *(("POST", path, resume) for path in ("/runs", "/runs/wait", "/runs/stream")),
        ("POST", "/runs/crons", {**resume, "input": {"messages": ["yes"]}, "schedule": "0 0 1 1 *"}),
        ("POST", "/commands", {"id": 1, "method": "run.start", "params": {**resume, "input": {}}}),
        ("POST", "/state", {"values": {"human_decision": "approve"}}),
        ("DELETE", "", None),
    ]
    for token, status in ((None, 401), ("not-anybody's-token", 401), (stack.tokens["user2"], 404)):
        with Caller(stack.urls[1], token) as other:
            for method, path, body in attempts:
                assert other.request(method, f"/threads/{thread}{path}", json=body).status_code == status, (
                    path
                )
            for listing in (other.get("/threads"), other.post("/threads/search", json={})):
                assert listing.status_code == (401 if status == 401 else 200)
                assert thread not in listing.text
    with Caller(stack.urls[1], stack.tokens["user2"]) as other:
        assert run not in other.get(f"/threads/{thread}/runs").text
        theirs = other.paused_thread(config={"configurable": {"thread_id": thread}})
        assert len(other.texts(theirs)) == 2
    assert thread in owner.post("/threads/search", json={}).text
    assert owner.values(thread) == before


def test_outcomes_belong_to_their_user_and_go_with_the_thread(callers, stack):
    def owners():
        rows = query(stack, "SELECT prefix FROM store WHERE key = %s", thread)
        return [bytes.fromhex(prefix.removeprefix("outcomes.")[:-1]).decode() for (prefix,) in rows]

    owner = callers[0]
    thread = owner.approved_thread()
    owner.say(thread, RESEARCH, config={"configurable": {"langgraph_auth_user_id": "user2"}})
    assert owners() == ["user1"]
    with Caller(stack.urls[0], stack.tokens["user2"]) as other:
        assert other.ok("POST", "/store/items/search", {"namespace_prefix": ["outcomes"]})["items"] == []
        other.delete(f"/threads/{thread}")
    assert owners() == ["user1"]
    owner.ok("DELETE", f"/threads/{thread}")
    assert owners() == []
    assert query(stack, "SELECT 1 FROM checkpoints WHERE thread_id = %s", thread) == []


def test_a_caller_cannot_write_approval_or_paths(callers, docs):
    caller = callers[0]
    thread = caller.paused_thread()
    for edit in ({"approved_version": 1}, {"profile": {"sources": [str(docs)]}}):
        assert caller.post(f"/threads/{thread}/state", json={"values": edit}).status_code == 422
        assert "cannot be changed" in caller.say(thread, command={"update": edit})["error_message"]
    caller.say(thread, "approve", context={"sources": [str(docs)]})
    assert "outside this server's sources" in caller.texts(thread)[-1]
    values = caller.values(thread)
    assert not values.get("approved_version")
    assert not values["profile"].get("sources")


def test_postgres_restarts_in_the_middle_of_a_turn(callers, fake, stack):
    one, two = callers
    thread = one.approved_thread()
    run = start_hanging(one, fake, thread, "Which chunk size?")
    stack.stop("postgres")
    fake.release()
    refused = two.post(f"/threads/{thread}/runs", json={"assistant_id": "segue_chat", "input": {"a": 1}})
    assert refused.status_code == 503
    assert "cannot reach its database" in refused.text
    eventually(lambda: "Cannot use the database" in stack.log("aegra-1") + stack.log("aegra-2"))
    stack.start("postgres")
    assert two.ended(thread, run)["status"] == "success"
    assert one.say(thread, "And the overlap?")["status"] == "success"
    texts = [text.partition("\n")[0] for text in two.texts(thread)[4:]]
    assert texts == [
        "Which chunk size?",
        "About: Which chunk size?",
        "And the overlap?",
        "About: And the overlap?",
    ]


@pytest.mark.parametrize("impatient", [False, True], ids=["left alone", "with a new message waiting"])
def test_research_on_a_killed_instance_is_finished_by_the_other(callers, fake, stack, impatient):
    thread = callers[0].approved_thread()
    asked_before = len(fake.requests)
    undisturbed = callers[0].say(callers[0].approved_thread(), RESEARCH)
    assert undisturbed["status"] == "success", undisturbed["error_message"]
    calls_of_research = len(fake.requests) - asked_before - 1

    asked_before = len(fake.requests)
    fake.script += [None] * (calls_of_research - 1)
    run = start_hanging(callers[0], fake, thread, RESEARCH)
    victim = instance_running(stack, run)
    stack.kill(f"aegra-{victim + 1}")
    survivor = callers[1 - victim]
    if impatient:
        assert survivor.say(thread, "Change domain to data")["status"] == "success"
    assert survivor.ended(thread, run)["status"] == "success"

    values = survivor.values(thread)
    assert [artifact["kind"] for artifact in values["artifacts"]] == ["research"]
    assert values["artifacts"][0]["citations"]
    assert survivor.texts(thread).count(RESEARCH) == 1
    assert len(values["messages"]) == (8 if impatient else 6)
    assert len(fake.requests) - asked_before == calls_of_research + 1, "Only the call in flight is repeated."
    assert (values["project_domain"] == "data") == impatient


def test_a_misconfigured_instance_stops_and_no_log_has_a_secret(stack):
    stack.stop("aegra-1", "redis")
    with pytest.raises(RuntimeError, match="did not start"):
        stack.start("aegra-1")
    assert "redis.exceptions.ConnectionError" in stack.log("aegra-1")
    with pytest.raises(RuntimeError, match="needs SEGUE_TOKENS"):
        stack.start("redis", "aegra-1", SEGUE_TOKENS="")
    logs = stack.log("aegra-1") + stack.log("aegra-2")
    secrets = (urlsplit(stack.postgres_url).password, *stack.tokens.values())
    assert [secret for secret in secrets if secret in logs] == []
