"""The command line, in this process for speed."""

import io
import json
import logging
import sys
from dataclasses import dataclass

import pytest
from fake_openai import REPLY, Status
from rich.console import Console
from talk import OPENING

from segue.cli.main import main
from segue.cli.markdown import markdown

NEEDS_RESEARCH = "I need to understand in depth how EBS volumes are encrypted"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def segue(fake, monkeypatch, capsys):
    ours = logging.getLogger("segue")
    monkeypatch.setattr(ours, "handlers", [])
    monkeypatch.setattr(ours, "propagate", True)

    def run(*arguments, stdin=b""):
        given = stdin if isinstance(stdin, bytes) else "\n".join(stdin).encode()
        monkeypatch.setattr(sys, "argv", ["segue", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


def test_send_prints_a_turn(segue):
    first = segue("send", OPENING, "--json").json
    assert set(first) == {
        "thread_id",
        "reply",
        "status",
        "context",
        "route",
        "follow_up",
        "suggestion",
        "artifact",
        "usage",
    }
    assert (first["status"], first["context"]["approved"]) == ("awaiting_review", False)
    assert segue("send", "approve", "-t", first["thread_id"]).out == REPLY + "\n"


def test_a_piped_chat_is_left_and_resumed(segue, docs, fake):
    opened = segue(
        "--source", docs, stdin=[f"\ufeff{OPENING}\r", "", "refine: domain=web", "approve", NEEDS_RESEARCH]
    )
    assert (opened.code, "Run the research specialist?" in opened.out) == (0, True)
    calls = len(fake.requests)
    recap = segue("chat", "-c").out
    assert all(part in recap for part in ("web / new_feature", "Run the research specialist?"))
    assert len(fake.requests) == calls
    commands = [
        "/why",
        "go ahead",
        "/artifacts",
        "/artifacts 1 my report.md",
        "/feedback helpful",
        "/usage",
        "/skills",
    ]
    resumed = segue(
        "chat", "-c", stdin=[*commands, "/help", "/context", "/rename ebs", "/new", "/threads", "/quit", "x"]
    )
    assert resumed.code == 0, resumed.err
    for part in (
        "research threshold",
        "AES-256",
        "1. research",
        "model calls",
        "● api-design",
        "/retry",
        "ebs",
    ):
        assert part in resumed.out
    assert ("Running research" in resumed.err, "Running research" in resumed.out) == (True, False)
    assert "1 of 1 accepted" in segue("stats").out
    assert len(segue("threads", "list", "--json").json) == 1


def test_a_chat_survives_a_wrong_key_and_retries(segue, fake):
    fake.script = [Status(401)]
    result = segue("chat", stdin=[OPENING, "approve", "/retyr", "/retry", "/etc/hosts is wrong"])
    assert (result.code, result.out.count(REPLY)) == (1, 2)
    assert all(part in result.err for part in ("OPENAI_API_KEY", "Try /retry"))


def test_the_next_chat_completes_an_unfinished_turn(segue, fake):
    fake.script = [Status(401)]
    segue("chat", stdin=[OPENING, "approve"])
    result = segue("chat", "-c")
    assert (result.code, "unfinished" in result.err, result.out.count(REPLY)) == (0, True, 1)


def test_escape_codes_and_markup_print_as_text(segue, fake):
    fake.reply = "[red]List<String>[/red] \x1b[2J \x9b"
    out = segue("chat", stdin=[f"{OPENING} \x1b]0;title\x07", "approve"]).out
    out += segue("threads", "list").out + segue("chat", "-c").out
    assert "[red]List<String>[/red] \\x1b[2J" in out
    assert not set(out) & set("\x1b\x07\x9b")


@pytest.mark.parametrize("agent", ["research", "critique", "brief"])
def test_a_specialist_runs_alone(segue, docs, tmp_path, agent):
    turn = segue(
        agent, "how volumes are encrypted", "--source", docs, "--json", "--out", tmp_path / "out.md"
    ).json
    assert turn["artifact"]["kind"] == agent
    assert (tmp_path / "out.md").read_text().strip() == turn["artifact"]["markdown"].strip()
    assert segue("threads", "list", "--json").json == []


def test_thread_commands(segue, tmp_path):
    first = segue("send", OPENING, "--json").json["thread_id"]
    assert segue("research", "keys", "-t", first).code == 2
    segue("send", "approve", "-t", first)
    segue("threads", "rename", first, "rag")
    fork = segue("threads", "fork", "rag", "--turn", 1).out.strip()
    assert segue("threads", "show", fork, "--json").json["status"] == "awaiting_review"
    assert REPLY in segue("threads", "export", "rag").out
    segue("threads", "export", "rag", "--out", tmp_path / "rag.json")
    segue("threads", "delete", "rag")
    assert segue("threads", "show", "rag").code == 1
    assert segue("threads", "import", tmp_path / "rag.json").out.strip() == first
    assert REPLY in segue("threads", "show", "rag").out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["send", " "], 2, "empty"),
        (["send", "hi", "-t", "nope"], 1, "segue threads list"),
        (["send", "hi", "--source", "missing"], 2, "'missing' does not exist"),
        (["chat", "--source", "missing"], 2, "'missing' does not exist"),
        (["chat", "-c"], 1, "no thread to continue"),
        (["research", "why", "--out", "missing/report.md"], 2, "folder that exists"),
        (["critique", "missing.md"], 2, "no file"),
        (["threads", "import", "missing.json"], 2, "missing.json"),
        (["threads", "list", "--status", "asleep"], 2, "awaiting_review"),
    ],
)
def test_bad_input_gets_one_line(segue, arguments, code, cause):
    result = segue(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (code, "", 1)
    assert cause in result.err


def test_detect_keeps_its_rows_in_order_around_a_bad_one(segue):
    rows = [
        '\ufeff{"offer": "Run it?", "reply": "yes", "id": 1}\r',
        "",
        "{oops",
        '{"reply": 3}',
        '{"offer": "Run it?", "reply": "no"}',
    ]
    result = segue("detect", "confirmation", stdin=rows)
    printed = [json.loads(line) for line in result.out.splitlines()]
    assert [row.get("intent") or row["line"] for row in printed] == ["confirm", 3, 4, "decline"]
    assert result.code == 1


@pytest.mark.parametrize(
    ("task", "key"), [("context", "entities"), ("follow-up", "is_follow_up"), ("inflection", "needs_agent")]
)
def test_detect_runs_each_task(segue, task, key):
    history = [{"role": "user", "content": "Sales?"}, {"role": "assistant", "content": "For which year?"}]
    assert (
        key
        in segue(
            "detect", task, stdin=[json.dumps({"text": OPENING, "history": history, "query": "2021"})]
        ).json
    )


def test_doctor_finds_what_is_wrong(segue, fake, docs):
    assert segue("doctor", "--source", docs).code == 0
    fake.script = [Status(401)]
    result = segue("doctor", "--source", "missing", "--json")
    assert (result.code, [each["check"] for each in json.loads(result.out) if not each["ok"]]) == (
        1,
        ["model", "source"],
    )


def test_parsing_markdown_brings_no_escape_code_back():
    console = Console(file=io.StringIO(), color_system=None)
    console.print(markdown("<http://a.test/%1B%5B2J> &#x202e; [x](http://a.test/%1B)"))
    assert "a.test" in console.file.getvalue()
    assert not set(console.file.getvalue()) & set("\x1b\u202e")


def test_a_source_stays_with_the_thread_that_it_was_added_to(segue, docs):
    other = segue("send", "Fix the login page", "--json").json["thread_id"]
    segue("chat", stdin=[OPENING, f"/source {docs}", "/rename mine", f"/threads {other}", "approve"])
    assert [segue("threads", "show", each, "--json").json["sources"] for each in ("mine", other)] == [
        [str(docs)],
        [],
    ]
