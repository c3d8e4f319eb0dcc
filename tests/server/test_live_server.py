"""The real server, driven by the SDK and by the CLI at once."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from documents import ENCRYPTION
from fake_openai import REPLY, Hang, Status
from langgraph_sdk import get_sync_client
from langgraph_sdk.errors import APIStatusError, NotFoundError
from serving import serving

from segue import Segue
from segue.utils.errors import ThreadBusy

pytestmark = pytest.mark.live

ROOT = Path(__file__).parents[2]
OPENING = "Build a RAG system for document search"


def message(text):
    return {"messages": [{"role": "user", "content": text}]}


def folder_with(parent, name, text):
    (parent / name).mkdir()
    (parent / name / "notes.md").write_text(text)
    return parent / name


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with serving(
        folder, "--source", folder_with(folder, "docs", ENCRYPTION), SEGUE_LOCK_TIMEOUT="2"
    ) as server:
        yield server


@pytest.fixture
def sdk(server):
    with get_sync_client(url=server.url, api_key=None) as client:
        yield client


@pytest.fixture
def local(server, model):
    """The CLI's own client, on the server's database."""
    with Segue(model=model, home=server.home, lock_timeout=0.2) as app:
        yield app


@pytest.fixture
def paused(local):
    thread = local.thread()
    thread.send(OPENING)
    return thread


def listed(sdk, **query):
    return {thread["thread_id"]: thread for thread in sdk.threads.search(limit=100, **query)}


def test_a_thread_goes_from_the_terminal_to_studio_and_back(server, sdk):
    thread_id = json.loads(server.cli("send", OPENING, "--json"))["thread_id"]
    assert listed(sdk, status="interrupted")[thread_id]["values"]["project_domain"] == "ai"
    assert sdk.threads.get_state(thread_id)["next"] == ["review_context"]

    sdk.threads.update_state(thread_id, {"human_decision": "refine", "context_feedback": "domain=web"})
    assert sdk.runs.wait(thread_id, "segue")["project_domain"] == "web"
    sdk.threads.update_state(thread_id, {"human_decision": "approve"})
    assert sdk.runs.wait(thread_id, "segue")["messages"][-1]["content"].startswith(REPLY)

    turn = json.loads(server.cli("send", "Why?", "-t", thread_id, "--json"))
    assert (turn["context"]["domain"], turn["context"]["approved"]) == ("web", True)
    row = listed(sdk, status="idle", metadata={"graph_id": "segue_chat"})[thread_id]
    assert row["values"]["messages"][-2]["content"] == "Why?"


def test_the_list_follows_the_other_side(sdk, local, paused):
    assert listed(sdk, values={"project_domain": "ai"})[paused.id]["status"] == "interrupted"
    paused.approve()
    assert paused.id not in listed(sdk, status="interrupted")
    paused.delete()
    assert paused.id not in listed(sdk)
    with pytest.raises(NotFoundError):
        sdk.threads.get_state(paused.id)

    remote = sdk.threads.create()["thread_id"]
    assert remote in listed(sdk)
    sdk.runs.wait(remote, "segue", input=message(OPENING))
    assert {info.thread_id: info.status for info in local.threads()}[remote] == "awaiting_review"
    sdk.threads.delete(remote)
    assert remote not in {info.thread_id for info in local.threads()} | listed(sdk).keys()


def test_studio_can_draw_the_graph(sdk):
    for assistant in sdk.assistants.search():
        assistant_id = assistant["assistant_id"]
        assert sdk.assistants.get_subgraphs(assistant_id).keys() == {"research", "critique", "brief"}
        assert "research:read" in {
            node["id"] for node in sdk.assistants.get_graph(assistant_id, xray=True)["nodes"]
        }
        schemas = sdk.assistants.get_schemas(assistant_id)
        assert "messages" in schemas["input_schema"]["properties"]
        assert "sources" in schemas["context_schema"]["properties"]
    assert sdk.assistants.count() == 2


def test_history_fork_and_copy(sdk, local, paused):
    paused.rename("original")
    sdk.runs.wait(paused.id, "segue", command={"resume": "approve"})
    pause = next(
        state for state in sdk.threads.get_history(paused.id, limit=50) if state["next"] == ["review_context"]
    )
    edit = {"project_domain": "data", "human_decision": "approve"}
    fork = sdk.threads.update_state(paused.id, edit, checkpoint=pause["checkpoint"])["checkpoint"]
    values = sdk.runs.wait(paused.id, "segue", checkpoint=fork)
    assert [each["type"] for each in values["messages"]] == ["human", "ai", "human", "ai"]
    assert local.thread(paused.id).context.domain == "data"

    copy = sdk.threads.copy(paused.id)["thread_id"]
    assert sdk.threads.get_state(copy)["values"]["messages"] == values["messages"]
    assert local.thread("original").id == paused.id


def test_both_chat_uis_can_resume(sdk, paused):
    sdk.runs.wait(paused.id, "segue_chat")
    [[request]] = sdk.threads.get(paused.id)["interrupts"].values()
    action = request["value"]["action_requests"][0]
    edited = {"name": action["name"], "args": {**action["args"], "domain": "web"}}
    resume = {"decisions": [{"type": "edit", "edited_action": edited}]}
    assert "__interrupt__" in sdk.runs.wait(paused.id, "segue_chat", command={"resume": resume})
    sdk.runs.wait(paused.id, "segue_chat", command={"resume": [{"type": "accept", "args": None}]})
    assert paused.send("Why?").context.model_dump(include={"domain", "approved"}) == {
        "domain": "web",
        "approved": True,
    }


def test_only_the_terminal_can_add_an_outside_source(sdk, paused, tmp_path):
    private = folder_with(tmp_path, "private", "# Launch\n\nThe launch date of the rocket is 4 March.\n")
    question, context = message("/research What is the launch date of the rocket?"), {"evidence_only": True}
    forged = {"approved_version": 1, "profile": {"sources": [str(private)]}}
    with pytest.raises(APIStatusError, match="cannot be changed"):
        sdk.threads.update_state(paused.id, forged)
    steps = [{"updates": [{"values": forged, "as_node": "receive"}]}]
    assert "cannot be changed" in sdk.threads.create(graph_id="segue", supersteps=steps)["detail"]
    with pytest.raises(Exception, match="cannot be changed"):
        sdk.runs.wait(paused.id, "segue", command={"update": forged})
    assert listed(sdk)[paused.id]["status"] == "interrupted"

    paused.approve()
    refused = sdk.runs.wait(
        paused.id, "segue", input=question, context={**context, "sources": [str(private)]}
    )
    assert "outside this server's sources" in refused["messages"][-1]["content"]
    paused.send("Here are my notes.", sources=[private])
    report = sdk.runs.wait(paused.id, "segue", input=question, context=context)["artifacts"][-1]
    assert "4 March" in report["citations"][0]["quote"]


def test_both_sides_share_the_lock_and_a_cancel_frees_it(server, sdk, paused, model):
    server.fake.script = [Hang()]
    run = sdk.runs.create(paused.id, "segue", input=message("approve"))
    assert server.fake.hanging.wait(60)
    with pytest.raises(ThreadBusy):
        paused.send("Too early")
    sdk.runs.cancel(paused.id, run["run_id"], wait=True)
    server.fake.release()
    assert paused.retry().reply.startswith("An answer.")

    def edit_meanwhile(_prompt):
        with pytest.raises(APIStatusError, match="busy") as refused:
            sdk.threads.update_state(paused.id, {"project_domain": "web"})
        return f"HTTP {refused.value.status_code}"

    model.script = [edit_meanwhile]
    assert paused.send("Why?").reply.startswith("HTTP 409")


def test_writers_on_both_sides_lose_nothing(server, sdk, model, paused):
    paused.approve()
    with Segue(model=model, home=server.home) as app, ThreadPoolExecutor() as pool:
        thread = app.thread(paused.id)
        remote = pool.submit(
            lambda: [sdk.runs.wait(paused.id, "segue", input=message(f"Remote {n}")) for n in range(3)]
        )
        for number in range(3):
            thread.send(f"Local {number}")
        remote.result()
    said = {each["content"] for each in sdk.threads.get_state(paused.id)["values"]["messages"]}
    assert {f"{side} {number}" for side in ("Local", "Remote") for number in range(3)} <= said


def test_a_model_failure_is_explained_and_can_be_retried(server, sdk, paused):
    server.fake.script = [Status(401)]
    with pytest.raises(Exception, match="Check OPENAI_API_KEY"):
        sdk.runs.wait(paused.id, "segue", input=message("approve"))
    row = listed(sdk, status="error")[paused.id]
    assert "Check OPENAI_API_KEY" in row["error"]["message"]
    assert sdk.runs.wait(paused.id, "segue")["messages"][-1]["content"].startswith(REPLY)


def test_the_examples_in_the_docs(server, local, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(examples).replace("http://127.0.0.1:2024", server.url), names)
    assert "AES-256" in capsys.readouterr().out
    assert local.thread(names["thread_id"]).events[-1].data["feedback"] == "helpful"


def test_a_kill_in_mid_run_loses_nothing_and_a_token_guards_the_api(tmp_path):
    with serving(tmp_path, SEGUE_SERVER_TOKEN="secret") as server:
        assert httpx.post(f"{server.url}/threads/search", json={}).status_code == 401
        assert (
            "default-src 'none'"
            in httpx.get(server.url, follow_redirects=True).headers["Content-Security-Policy"]
        )
        sdk = get_sync_client(url=server.url, api_key="secret")
        thread_id = sdk.threads.create()["thread_id"]
        sdk.runs.wait(thread_id, "segue", input=message(OPENING))
        server.fake.script = [Hang()]
        sdk.runs.create(thread_id, "segue", input=message("approve"), durability="exit")
        assert server.fake.hanging.wait(60)
        server.restart()

        assert listed(sdk)[thread_id]["status"] == "interrupted"
        assert sdk.runs.wait(thread_id, "segue")["messages"][-1]["content"].startswith(REPLY)
        assert server.stop() == 0
    assert not list(server.cwd.iterdir())
    assert "secret" not in server.log.read_text()


def test_plain_langgraph_dev_shares_the_database(tmp_path, docs, model):
    """It also fails any blocking call on its event loop, which `segue serve` allows."""
    command = (
        Path(sys.executable).with_name("langgraph"),
        "dev",
        "--no-reload",
        "--config",
        ROOT / "langgraph.json",
    )
    with (
        serving(tmp_path, command=command, SEGUE_SOURCES=str(docs)) as server,
        Segue(model=model, home=server.home) as app,
    ):
        sdk, thread = get_sync_client(url=server.url, api_key=None), app.thread()
        thread.send(OPENING)
        assert listed(sdk)[thread.id]["status"] == "interrupted"
        sdk.threads.update_state(thread.id, {"human_decision": "approve"})
        sdk.runs.wait(thread.id, "segue")
        for text in (
            "/research How are volumes encrypted?",
            "Why?",
            f"/critique {docs}/backups.md",
            "/brief",
        ):
            sdk.runs.wait(thread.id, "segue", input=message(text))
        assert [each.kind for each in app.thread(thread.id).artifacts] == ["research", "critique", "brief"]
        assert httpx.get(server.page).status_code == 200
        assert httpx.get(f"{server.url}/ok", headers={"Host": "other.example"}).status_code == 403
        sdk.threads.delete(sdk.threads.copy(thread.id)["thread_id"])
        assert [info.thread_id for info in app.threads()] == [thread.id]
