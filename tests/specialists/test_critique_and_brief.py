import pytest
from specialist_fixtures import NO_PLAN, Shelf, body, report, services_with, source_of, task

from segue.graphs.brief import build_brief
from segue.graphs.critique import build_critique
from segue.nodes.brief.schema import ShortBrief
from segue.nodes.critique.schema import ShortCritique
from segue.utils.errors import InvalidInput

POSITION = "We can skip snapshots"
LOSS = "A deleted volume cannot be recovered without a snapshot."
CRITIQUE = {
    "position": "Snapshots are needless.",
    "assumptions": [{"point": "Nobody deletes things by mistake.", "test": "Read 20 incident reports."}],
    "risks": [
        {"point": "Teams lose 73% of their data.", "test": "See https://made.up/study.", "severity": "low"},
        {"point": LOSS, "test": "Delete a scratch disk.", "severity": "high"},
    ],
    "counterarguments": [{"point": "They are cheap insurance.", "test": "Price one month."}],
}
BRIEF = {
    "decision": "Whether to keep copies.",
    "options": [
        {"name": "Nightly copies", "benefit": "Mistakes can be undone.", "drawback": "They cost money."},
        {"name": "Nothing", "benefit": "No work.", "drawback": LOSS},
    ],
    "recommendation": "Take nightly copies.",
    "reason": "Vault rotates the master key every 7 days.",
    "confidence": "medium",
    "open_questions": ["How much changes in a day?"],
    "next_steps": ["Schedule the job."],
}


def test_a_critique_ranks_risks_and_cites_counter_evidence():
    plan = {"subquestions": ["Can a deleted volume be recovered?"]}
    services, model = services_with(plan, CRITIQUE, shelf=Shelf())
    talk = [{"role": "user", "content": "We have two engineers."}]
    draft = build_critique(services).invoke(task(POSITION, briefing="A ledger", conversation=talk))["draft"]
    assert f"1. **High:** {LOSS}" in draft["markdown"]
    assert source_of(draft, LOSS) == "snapshots.md"
    assert "2. **Low:** Teams lose 73% of their data. *(unverified)*" in draft["markdown"]
    assert "**Test:** Read 20 incident reports.\n" in draft["markdown"]
    assert "made.up" not in draft["markdown"]
    assert draft["summary"] == f"Main risk: {LOSS}"
    assert all(text in model.last_prompt for text in ("A ledger", "two engineers"))


def test_a_critique_goes_to_the_web_only_on_request(monkeypatch):
    searched = []
    monkeypatch.setattr(
        "segue.sources.library.search_web", lambda _, query, limit: searched.append(query) or []
    )
    graph = build_critique(services_with(CRITIQUE, NO_PLAN, CRITIQUE, search="ddgs")[0])
    graph.invoke(task(POSITION))
    assert searched == []
    graph.invoke(task(POSITION, web=True))
    assert searched == ["snapshots"]


def test_a_file_is_read_as_the_target_and_a_long_one_is_partial(tmp_path):
    path = tmp_path / "plan.md"
    path.write_text("# Plan\n\nWe keep all sessions in the memory of one server.\n")
    reply = {**CRITIQUE, "position": "All sessions are kept in the memory of one server."}
    services, model = services_with(reply, reply)
    draft = build_critique(services).invoke(task("plan.md", target_file=str(path)))["draft"]
    assert "We keep all sessions" in model.last_prompt
    assert source_of(draft, reply["position"]) == str(path)
    assert not draft["partial"]
    path.write_text("We keep all sessions in the memory of one server. " * 2000)
    assert build_critique(services).invoke(task("plan.md", target_file=str(path)))["draft"]["partial"]


def test_an_unreadable_target_is_refused(tmp_path):
    (tmp_path / "plan.pdf").write_bytes(b"%PDF-1.7 broken")
    with pytest.raises(InvalidInput, match=r"plan\.pdf"):
        build_critique(services_with()[0]).invoke(task("it", target_file=str(tmp_path / "plan.pdf")))


async def test_a_brief_is_a_decision_record_that_keeps_earlier_citations():
    earlier = report()
    services, model = services_with(BRIEF)
    draft = (await build_brief(services).ainvoke(task("So what should we do?", earlier=[earlier])))["draft"]
    for heading in ("Recommendation", "Options and trade-offs", "Open questions", "Next steps", "Builds on"):
        assert f"\n## {heading}\n" in draft["markdown"]
    assert earlier["title"] in draft["title"]
    assert draft["summary"] == "Take nightly copies."
    assert "every 7 days. *(unverified)*" in draft["markdown"]
    assert source_of(draft, LOSS) == "snapshots.md"
    assert all(citation in draft["citations"] for citation in earlier["citations"])
    assert "never stored in plaintext" in model.last_prompt


@pytest.mark.parametrize("build", [build_critique, build_brief])
def test_bad_json_falls_back_on_checked_text_then_on_saying_so(build):
    text = "## Recommendation\n- Keep copies, as 99% of teams do."
    draft = build(services_with("{broken", text, embedded=True)[0]).invoke(task(POSITION))["draft"]
    assert draft["partial"]
    assert "99% of teams do. *(unverified)*" in body(draft)
    assert "99%" not in draft["summary"]
    draft = build(services_with("{broken", "I can't help.", embedded=True)[0]).invoke(task(POSITION))["draft"]
    assert draft["partial"]
    assert draft["abstained"]


@pytest.mark.parametrize(("build", "schema"), [(build_critique, ShortCritique), (build_brief, ShortBrief)])
def test_the_embedded_model_fills_a_short_form_in_one_call(build, schema):
    texts = {name: f"Words about {name.replace('_', ' ')}." for name in schema.model_fields}
    options = {name: BRIEF["options"][index] for index, name in enumerate(texts) if name.endswith("option")}
    services, model = services_with(texts | options, embedded=True)
    draft = build(services).invoke(task(POSITION, briefing="## Project\nA ledger\n" + "skill " * 999))[
        "draft"
    ]
    assert not draft["partial"]
    assert all(text in draft["markdown"] for name, text in texts.items() if name not in options)
    assert "A ledger" in model.last_prompt
    assert "skill" not in model.last_prompt
