"""A model that misbehaves, through real HTTP."""

import socket

import pytest
from fake_openai import REPLY, BadJson, Cut, FakeOpenAI, Hang, Refusal, Status
from langchain_core.messages import HumanMessage
from pydantic import BaseModel
from talk import OPENING

from segue import Segue
from segue.models.catalog import named_llm
from segue.utils.errors import ModelError, UnusableReply
from segue.utils.settings import load_settings

KEY = "hunter2-not-a-real-key"


@pytest.fixture
def fake(fake, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("SEGUE_MAX_RETRIES", "1")
    return fake


def ask(thread, streamed):
    return list(thread.stream("approve"))[-1] if streamed else thread.send("approve")


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize(
    "fault", [Status(429, retry_after=0.01), Status(500, retry_after=0.01), Cut()], ids=str
)
def test_a_passing_fault_is_retried(fake, fault, streamed):
    with Segue() as app:
        thread = app.thread()
        thread.send(OPENING)
        fake.script = [fault]
        turn = ask(thread, streamed)
    assert (turn.reply, len(fake.requests), turn.usage.output_tokens) == (REPLY, 2, 5)


@pytest.mark.parametrize(
    ("fault", "streamed", "cause", "requests"),
    [
        (Status(401, message=f"Bad key {KEY}"), False, "OPENAI_API_KEY", 1),
        (Status(403, message="No access to this model"), False, "No access to this model", 1),
        (Status(429, retry_after=0.01, message="too many tokens this minute"), False, "rate limited", 2),
        (Status(404), False, "SEGUE_MODEL", 1),
        (Status(429, retry_after=0.01), True, "rate limited", 2),
        (Status(500, retry_after=0.01, message=f"Crash in {KEY}"), True, "HTTP 500", 2),
        (Status(400, message="This model's maximum context length is 10 tokens"), True, "context window", 3),
        (Hang(), True, "SEGUE_TIMEOUT", 2),
        (Cut(), True, "broke off", 2),
        (Refusal(), False, "refused", 1),
        (Refusal(), True, "refused", 1),
        (BadJson(envelope=True), False, "OPENAI_BASE_URL", 1),
    ],
    ids=str,
)
def test_a_lasting_fault_gets_one_clear_line_and_retry_continues(
    fake, home, fault, streamed, cause, requests
):
    with Segue(timeout=0.5 if isinstance(fault, Hang) else None) as app:
        thread = app.thread()
        thread.send(OPENING)
        fake.script = [fault] * 9
        with pytest.raises(ModelError, match=cause) as caught:
            ask(thread, streamed)
    assert (len(fake.requests), "\n" in str(caught.value), KEY in str(caught.value)) == (
        requests,
        False,
        False,
    )
    fake.script = []
    with Segue() as app:
        thread = app.thread(thread.id)
        assert (thread.retry().reply, len(thread.messages)) == (REPLY, 4)
    assert not any(KEY.encode() in path.read_bytes() for path in home.glob("segue.sqlite*"))


def test_an_unreachable_endpoint_is_named_without_its_password():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with Segue("openai:any", openai_base_url=f"http://me:{KEY}@{address}/v1", max_retries=0) as app:
            thread = app.thread()
            thread.send(OPENING)
            with pytest.raises(ModelError, match=f"{address}/v1 cannot be reached") as caught:
                thread.approve()
    assert KEY not in str(caught.value)


class City(BaseModel):
    name: str


async def test_a_server_without_json_schema_is_asked_in_words(fake):
    llm = named_llm("openai:fake", load_settings())
    fake.script = [
        Status(400, message="No such format"),
        'Sure!\n```json\n{"name": "Oslo"}\n```',
        {"name": "Bern"},
    ]
    assert [(await llm.structured(City, [HumanMessage("A city?")])).name for _ in range(2)] == [
        "Oslo",
        "Bern",
    ]
    assert ["response_format" in request for request in fake.requests] == [True, False, False]
    fake.script = [BadJson()]
    with pytest.raises(UnusableReply):
        await llm.structured(City, [HumanMessage("A city?")])


def test_a_server_without_tools_still_answers(fake, docs):
    with Segue(sources=[docs]) as app:
        thread = app.thread()
        thread.send(OPENING)
        fake.script = [Status(400, message="This model does not support tools")]
        assert thread.approve().reply == REPLY
    assert [[tool["function"]["name"] for tool in each.get("tools", [])] for each in fake.requests] == [
        ["search"],
        [],
    ]


def test_the_detection_model_can_differ(fake, monkeypatch):
    monkeypatch.setenv("AGENT_DETECTION_MODEL", "judge")
    with Segue(detectors="llm") as app:
        thread = app.thread()
        thread.send(OPENING)
        thread.approve()
    assert [request["model"] for request in fake.requests] == ["judge", "fake"]


async def test_a_loopback_endpoint_is_not_reached_through_the_proxy(fake, monkeypatch):
    with FakeOpenAI() as proxy:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert await named_llm("openai:fake", load_settings()).text([HumanMessage("Hello")]) == REPLY
    assert (len(fake.requests), proxy.requests) == (1, [])
