"""Cards, their replies, routes and corrections."""

import pytest
from langgraph.types import Command
from talk import Talk

from segue.state.records import ANALYZED


@pytest.fixture
def start(model, docs):
    return lambda **settings: Talk(model, sources=[docs], **settings).approved()


@pytest.fixture
def offered(start):
    talk = start()
    talk.say("Tell me more [research 0.8]")
    return talk


@pytest.mark.parametrize(
    ("confidence", "hinted", "status"),
    [
        (0.49, False, "ready"),
        (0.5, True, "ready"),
        (0.74, True, "ready"),
        (0.75, False, "awaiting_confirmation"),
    ],
)
def test_confidence_decides_the_effect(start, confidence, hinted, status):
    turn = start().say(f"Tell me more [research {confidence}]")
    assert turn.reply.startswith("An answer.")
    assert ("/research" in turn.reply, turn.status, turn.artifact) == (hinted, status, None)


def test_the_card_says_what_would_happen(offered, docs):
    card = offered.state["messages"][-1].text
    for part in (
        "research specialist",
        "in full",
        "how volumes are encrypted",
        docs.name,
        "rag-systems",
        "80%",
        "Tagged.",
    ):
        assert part in card


def test_confirm_runs_once_and_reports_its_lifecycle(offered):
    streamed = list(
        offered.graph.stream({"messages": [("user", "go ahead")]}, offered.config, stream_mode="custom")
    )
    assert list(dict.fromkeys(event["type"] for event in streamed)) == [
        "confirmed",
        "started",
        "progress",
        "completed",
    ]
    assert list(dict.fromkeys(offered.events()))[1:] == [
        ANALYZED,
        "suggested",
        "confirmed",
        "started",
        "progress",
        "completed",
    ]
    assert (offered.state["route"], offered.state["suggestion"]) == ("research", None)
    offered.say("yes")
    assert offered.events("started") == ["started"]


def test_a_rider_reaches_the_specialist(offered, model):
    model.prompts.clear()
    assert offered.say("yes, but focus on cost").artifact.kind == "research"
    assert "focus on cost" in model.last_prompt


def test_decline_mutes_that_agent_for_six_turns(offered):
    turn = offered.say("no thanks")
    assert (turn.status, turn.suggestion, turn.reply) == ("ready", None, "An answer.")
    for _ in range(6):
        assert offered.say("And the keys? [research 0.9]").reply == "An answer."
    assert offered.say("And the keys? [research 0.9]").status == "awaiting_confirmation"


def test_decline_leaves_the_other_agents_alone(offered):
    offered.say("no")
    assert offered.say("We skip backups [critique 0.9]").suggestion.suggested_agent == "critique"


def test_clarify_is_answered_and_the_card_stays(offered, model):
    model.script = ["It reads your files. Shall I?"]
    assert offered.say("what would that do?").status == "awaiting_confirmation"
    assert "read the best of them in full" in model.last_prompt
    assert offered.say("yes").artifact.kind == "research"


def test_an_ignored_card_lasts_three_turns(offered):
    statuses = [offered.say("Our tables live in Postgres 15.").status for _ in range(3)]
    assert statuses == ["awaiting_confirmation", "awaiting_confirmation", "ready"]
    assert offered.say("yes").artifact is None
    assert offered.events("ignored", "started") == ["ignored"]


@pytest.mark.parametrize(
    ("since", "reply", "runs"),
    [
        ("Is it managed?", "yes", False),
        ("Let me know if you want the SQL.", "sure", False),
        ("Is it managed?", "yes, run the research", True),
        ("Please confirm that you use Postgres.", "yes", False),
        ("Use pgvector.", "sounds good", False),
        ("Do you have a research team?", "yes, a research team", False),
        ("Shall I draft the schema?", "yes, go ahead, research can wait", False),
        ("Noted.", "go ahead", True),
    ],
)
def test_a_yes_to_something_else_does_not_start_an_ignored_card(offered, model, since, reply, runs):
    model.script = [since]
    offered.say("Our tables live in Postgres 15.")
    assert bool(offered.say(reply).artifact) == runs


def test_a_new_card_replaces_the_old(offered):
    offered.say("Our tables live in Postgres 15. [critique 0.9]")
    assert offered.say("yes").artifact.kind == "critique"


def test_a_specialist_needs_consent_even_when_jumped_to(offered):
    for node in ("research", "dispatch", "critique", "brief"):
        offered.invoke(Command(goto=node))
    assert offered.state["artifacts"] == []


@pytest.mark.parametrize(
    ("enabled", "confidence", "runs"), [(True, 0.96, True), (True, 0.95, False), (False, 1, False)]
)
def test_auto_run(start, monkeypatch, enabled, confidence, runs):
    monkeypatch.setenv("AGENT_AUTO_RUN", str(enabled))
    turn = start().say(f"Tell me more [research {confidence}]")
    assert (bool(turn.artifact), "without asking" in turn.reply) == (runs, runs)


@pytest.mark.parametrize(
    ("variables", "status"),
    [
        ({"AGENT_AUTO_SUGGEST": "false"}, "ready"),
        ({"AGENT_MIN_CONFIDENCE": "0.85"}, "ready"),
        ({"AGENT_AUTO_RUN": "true", "AGENT_AUTO_RUN_CONFIDENCE": "0.78"}, "ready"),
        ({}, "awaiting_confirmation"),
    ],
)
def test_settings_change_whether_a_card_is_shown(start, monkeypatch, variables, status):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert start().say("Tell me more [research 0.8]").status == status


@pytest.mark.parametrize(
    ("interval", "due"),
    [("3", [True, False, True, False, True, True]), ("4", [True, False, False, True, True, False])],
)
def test_when_the_llm_check_is_due(start, monkeypatch, interval, due):
    monkeypatch.setenv("AGENT_CHECK_INTERVAL", interval)
    monkeypatch.setenv("AGENT_ANALYSIS_MESSAGES", "4")
    talk = start()
    for text in ("why?", "why?", "why?", "why?", "Hosting [new]", "why?"):
        talk.say(text)
    assert talk.inflection.due == [False, *due]
    assert len(talk.inflection.histories[-1]) == 4


def test_follow_ups_stay_on_the_route_until_a_new_topic(offered, model):
    first = offered.say("yes").artifact
    assert offered.say("which algorithm is used?").route == "research"
    assert "AES-256" in model.last_prompt
    shorter = offered.say("shorter")
    assert (shorter.route, shorter.artifact.revises, shorter.artifact.version) == ("research", first.id, 2)
    assert offered.say("Dig deeper [research 0.9]").suggestion is None
    assert offered.events("started") == ["started"]
    assert offered.say("so which do we pick? [brief 0.9]").suggestion.suggested_agent == "brief"
    assert offered.say("How do I centre a div? [new]").route == "chat"


@pytest.mark.parametrize(
    "text", ["Actually, it's a web project", "correction: domain=web", "change domain to web"]
)
def test_a_correction_needs_no_pause(start, model, text):
    talk = start()
    turn = talk.say(text)
    assert (turn.status, turn.context.domain, turn.usage.llm_calls) == ("ready", "web", 0)
    assert "web" in turn.reply
    assert (talk.state["context_version"], talk.state["approved_version"]) == (2, 2)
    talk.say("why?")
    assert "Domain: web" in model.last_prompt


def test_rain_is_no_correction(start):
    turn = start().say("It's actually raining")
    assert (turn.reply, turn.context.domain) == ("An answer.", "ai")


def simulate(talk, threads):
    """A user who declines every critique and accepts every brief. Returns each thread's offers."""
    offers = []
    for _ in range(threads):
        talk.new_thread().approved()
        offers.append([])
        for agent, reply in (("critique", "no"), ("brief", "yes")):
            if talk.say(f"Consider this [{agent} 0.97]").suggestion:
                offers[-1].append(agent)
                talk.say(reply)
    return offers


def test_cards_that_are_always_declined_die_away(model):
    offers = simulate(Talk(model), 8)
    assert offers[:3] == [["critique", "brief"]] * 3
    assert offers[-2:] == [["brief"]] * 2


def test_learning_can_be_switched_off(model):
    assert simulate(Talk(model, adapt_thresholds=False), 7)[-1] == ["critique", "brief"]


def test_an_abstention_is_no_dead_end(start):
    talk = start()
    assert talk.say("/research who won the 1998 football cup").artifact.abstained
    assert talk.say("why?").reply == "An answer."
    assert talk.say("Try the keys instead [research 0.9]").status == "awaiting_confirmation"


@pytest.mark.parametrize(
    ("text", "from_the_report"),
    [("thanks!", False), ("ok, not now", False), ("why", True), ("tell me more", True)],
)
def test_a_pleasantry_after_a_report_gets_an_ordinary_reply(offered, model, text, from_the_report):
    offered.say("yes")
    assert offered.say(text).route == "research"
    assert ("## Tool Knowledge" not in model.last_prompt) == from_the_report


def test_the_chat_model_is_shown_no_citation_to_imitate(offered, model):
    assert "[1]" in offered.say("yes").reply
    offered.say("which algorithm is used?")
    offered.say("How do I centre a div? [new]")
    assert "volumes are encrypted" in model.last_prompt.lower()
    assert not any(mark in model.last_prompt for mark in ("[1]", "## Sources", "encryption.md"))


@pytest.mark.parametrize("text", ["Actually, it's an ai project", "correction: intent is new feature"])
def test_a_correction_that_changes_nothing_is_still_echoed(start, text):
    turn = start().say(text)
    assert (turn.reply.startswith("Updated"), turn.usage.llm_calls) == (True, 0)


def test_a_follow_up_earns_the_same_specialist_for_a_subject_that_the_artifact_lacks(model, tmp_path):
    (tmp_path / "queue.md").write_text("A failed job is retried three times, and then parked for a person.")
    talk = Talk(model, sources=[tmp_path]).approved()
    assert not talk.say("/research how often a failed job is retried").artifact.abstained
    assert talk.say("And this? [research 0.9]").suggestion.suggested_agent == "research"
