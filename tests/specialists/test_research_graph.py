import json

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from specialist_fixtures import NO_PLAN, REPORT, TEXTS, Shelf, body, report, services_with, source_of, task

from segue.graphs.research import build_research
from segue.nodes.grounding.budget import Budget
from segue.utils.errors import ContextOverflow, InvalidInput, ModelError, SourceError

THREAD = {"configurable": {"thread_id": "1"}}


class Killed(BaseException):
    pass


async def test_a_report_quotes_what_was_read_and_never_a_snippet():
    services, model = services_with(NO_PLAN, REPORT, shelf=Shelf())
    result = await build_research(services).ainvoke(task(briefing="A bank's ledger", rider="mind the keys"))
    draft = result["draft"]
    assert (draft["abstained"], draft["partial"]) == (False, False)
    assert source_of(draft, "Vault encrypts volumes with AES-256 and a data key.") == "encryption.md"
    assert source_of(draft, "Snapshots are encrypted with the same key.") == "snapshots.md"
    for citation in draft["citations"]:
        assert citation["quote"] in TEXTS[citation["source"]]
        assert f"`{citation['source']}`, line 1\n\n> {citation['quote']}" in draft["markdown"]
    assert "SNIPPET" not in str(model.prompts) + json.dumps(result)
    assert "A bank's ledger" in model.last_prompt
    assert "mind the keys" in model.last_prompt
    assert "Read encryption.md" in result["progress"]


def test_false_claims_reach_neither_the_text_nor_the_summary():
    draft = report(
        f"# AES-128 wins\nVault rotates the master key every 30 days. Vault is free software.\n\n{REPORT}"
    )
    assert "30 days" not in draft["markdown"]
    assert "AES-128" not in draft["markdown"]
    assert "Vault is free software. *(unverified)*" in draft["markdown"]
    assert draft["summary"].startswith("Vault encrypts volumes with AES-256")


@pytest.mark.parametrize("reply", ["", "I cannot help with that.", '{"answer": 1}'])
def test_a_useless_reply_leaves_the_evidence_marked_partial(reply):
    draft = report(AIMessage(reply))
    assert draft["partial"]
    assert "This is the evidence alone" in draft["markdown"]
    assert "“Vault encrypts volumes with a data key using the AES-256 algorithm.” [1]" in draft["markdown"]


def test_a_truncated_reply_loses_its_half_sentence():
    text = "The data key is never stored in plaintext. Vault rotates the master key"
    draft = report(AIMessage(text, response_metadata={"finish_reason": "length"}))
    assert draft["partial"]
    assert "rotates" not in body(draft)


def test_without_evidence_it_abstains_and_asks_no_writer():
    services, _ = services_with({"subquestions": ["How does Vault encrypt volumes?"]}, shelf=Shelf())
    draft = build_research(services).invoke(task("Which volumes did Tolstoy write in Paris?"))["draft"]
    assert draft["abstained"]
    assert draft["citations"] == []
    assert "Looked in `shelf`" in draft["markdown"]


def test_with_nowhere_to_look_it_says_so_without_a_call():
    assert "nowhere to look" in build_research(services_with()[0]).invoke(task())["draft"]["markdown"]


def test_an_empty_question_is_refused():
    with pytest.raises(InvalidInput):
        build_research(services_with()[0]).invoke(task("  "))


def test_evidence_only_loads_no_model(docs):
    services, _ = services_with()
    services.llm._load = lambda: pytest.fail("The model was loaded.")
    draft = build_research(services).invoke(
        task("How are volumes encrypted?", sources=[str(docs)], evidence_only=True)
    )["draft"]
    assert not draft["partial"]
    assert draft["citations"][0]["source"] == str(docs / "encryption.md")


def test_an_unreadable_source_is_listed_and_the_run_goes_on():
    shelf = Shelf(failures={"snapshots.md": SourceError("It is encrypted.")})
    draft = build_research(services_with(NO_PLAN, REPORT, shelf=shelf)[0]).invoke(task())["draft"]
    assert "Could not read `snapshots.md`: It is encrypted." in draft["markdown"]
    assert [citation["source"] for citation in draft["citations"]] == ["encryption.md"]


def test_gaps_are_searched_once_and_those_left_are_named():
    shelf, gaps = Shelf(), ["What does cold archive storage cost?", "Who founded the company?"]
    services, model = services_with({"subquestions": gaps}, REPORT, shelf=shelf)
    draft = build_research(services).invoke(task())["draft"]
    assert shelf.queries[1:] == gaps
    assert set(shelf.reads.values()) == {1}
    assert "4 dollars" in model.last_prompt
    assert "Found nothing on: Who founded the company?" in draft["markdown"]


@pytest.mark.parametrize("budget", [Budget(calls=0), Budget(tokens=20), Budget(seconds=0)])
def test_a_spent_budget_gives_the_evidence_marked_partial(budget):
    draft = build_research(services_with(shelf=Shelf())[0], budget).invoke(task())["draft"]
    assert draft["partial"]
    assert "budget" in body(draft)
    assert draft["citations"]


def test_the_embedded_model_is_called_once_and_its_unused_passages_are_quoted():
    services, _ = services_with("The data key is never stored in plaintext.", shelf=Shelf(), embedded=True)
    assert "“Snapshots of volumes" in body(build_research(services).invoke(task())["draft"])


def test_the_embedded_models_paraphrase_gives_way_to_the_sources_words():
    services, _ = services_with("The master key is rotated every 90 days.", shelf=Shelf(), embedded=True)
    assert (
        "\nVault rotates the master key every 90 days. [1]\n"
        in build_research(services).invoke(task())["draft"]["markdown"]
    )


def test_the_prompt_fits_the_window_and_shrinks_after_an_overflow():
    services, model = services_with(
        NO_PLAN, ContextOverflow("Too long."), REPORT, shelf=Shelf(), context_tokens=1024
    )
    draft = build_research(services).invoke(task(briefing="background " * 2000))["draft"]
    sizes = [sum(len(message.text) for message in prompt) for prompt in model.prompts]
    assert max(sizes) < 1024 * 3
    assert sizes[2] < sizes[1]
    assert "AES-256" in model.last_prompt
    assert not draft["partial"]


def test_a_failed_run_resumes_without_reading_again():
    shelf = Shelf(failures={"snapshots.md": Killed()})
    graph = build_research(services_with(NO_PLAN, ModelError("Down."), REPORT, shelf=shelf)[0])
    graph.checkpointer = InMemorySaver()
    with pytest.raises(Killed):
        graph.invoke(task(), {**THREAD, "max_concurrency": 1}, durability="sync")
    with pytest.raises(ModelError):
        graph.invoke(None, THREAD, durability="sync")
    assert len(graph.invoke(None, THREAD, durability="sync")["draft"]["citations"]) == 2
    assert shelf.reads == {"encryption.md": 1, "snapshots.md": 1}


def test_checkpoints_hold_no_whole_text_and_stay_small():
    filler = " ".join(
        f"Vault keeps volumes of kind {number} in a rack of their own." for number in range(400)
    )
    shelf = Shelf(
        {f"{n}.md": f"{TEXTS['encryption.md']} {filler}".replace("rack", f"rack{n}") for n in range(8)}
    )
    graph = build_research(services_with(NO_PLAN, REPORT, shelf=shelf)[0])
    with SqliteSaver.from_conn_string(":memory:") as graph.checkpointer:
        graph.invoke(task(briefing="background " * 700), THREAD, durability="sync")
        query = "select (select sum(length(checkpoint)) from checkpoints) + sum(length(value)) from writes"
        assert graph.checkpointer.conn.execute(query).fetchone()[0] < 150_000
