"""What the chat model is told, and what it cannot do."""

import pytest
from langchain_core.messages import AIMessage
from scripted import ScriptedModel, ToolModel
from talk import OPENING, Talk

from segue.utils.errors import ContextOverflow


def searching(*queries, text=""):
    calls = [{"name": "search", "args": {"query": query}, "id": f"call-{query}"} for query in queries]
    return AIMessage(text, tool_calls=calls)


def skill(folder, name, domains, instructions):
    path = folder / "skills" / name / "SKILL.md"
    path.parent.mkdir(parents=True)
    text = f"---\nname: {name}\ndescription: Ours.\nmetadata:\n  domains: {domains}\n---\n{instructions}\n"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")


def test_search_results_go_to_a_card_and_never_back_to_the_model(docs):
    model = ToolModel(
        script=["Hello.", searching("volume encryption", "snapshot backup", text="REPORT: all fine")]
    )
    talk = Talk(model, sources=[docs]).approved()
    turn = talk.say("What do the docs say?")
    assert (turn.suggestion.suggested_agent, turn.artifact, turn.usage.llm_calls) == ("research", None, 1)
    for part in ("Volume encryption", "Backups", "only search snippets"):
        assert part in turn.reply
    assert "REPORT" not in turn.reply
    model.default = "Fine."
    talk.say("Our tables live in Postgres 15.")
    assert "AES-256" not in model.last_prompt


def test_a_model_that_calls_tools_nobody_offered_cannot_start_anything():
    talk = Talk(ToolModel(script=[searching("keys", text="Let me see.")])).approved()
    assert (talk.state["artifacts"], talk.state.get("suggestion")) == ([], None)


def test_guide_rails_and_skills_compose(model, home, tmp_path, caplog):
    (home / "knowledge").mkdir(parents=True)
    (home / "knowledge" / "ours.md").write_text("Cite ticket numbers.")
    skill(tmp_path, "house-style", "ai", "Team wording.")
    skill(home.parent / ".segue", "house-style", "[ai, web]", "Project wording.")
    skill(home, "games", "game", "Frame budgets.")
    skill(home, "broken", "[", "Never seen.")
    talk = Talk(model, team_dirs=[tmp_path]).approved()
    rails = model.last_prompt.split("## Tool Knowledge")[1]
    assert all(
        part in rails
        for part in ("Search results are incomplete", "Cite ticket numbers.", "Project wording.")
    )
    assert not any(part in rails for part in ("Team wording.", "Frame budgets.", "Never seen."))
    assert "broken" in caplog.text
    talk.say("why?", context={"skills": ["games"]})
    assert "Frame budgets." in model.last_prompt
    assert "Project wording." not in model.last_prompt


def test_a_long_thread_fits_the_window_and_keeps_its_decisions():
    def reply(prompt):
        return "- Use pgvector." if prompt[0].text.startswith("Update the summary") else "Words. " * 40

    model = ScriptedModel(default=reply)
    talk = Talk(model, context_tokens=2048).approved()
    title = talk.say("/brief which queue to use").artifact.title
    model.prompts.clear()
    for number in range(14):
        talk.say(f"Point {number}. [new] " + "More words. " * 25)
    assert max(sum(len(message.text) for message in prompt) for prompt in model.prompts) < 2048 * 3
    last = next(
        prompt for prompt in reversed(model.prompts) if "Point 13" in prompt[-1].text and len(prompt) > 2
    )
    assert all(part in last[0].text for part in (OPENING, "Domain: ai", "Use pgvector.", title))
    assert len(talk.state["messages"]) == 6 + 2 * 14


def test_an_overflow_drops_history_before_it_fails(model):
    talk = Talk(model).approved()
    overflow = RuntimeError("the request exceeds the available context size")
    model.script = [overflow, overflow, "Fits."]
    assert talk.say("why?").reply == "Fits."
    assert len(model.prompts[-1]) == 2
    model.script = [overflow] * 3
    with pytest.raises(ContextOverflow, match="SEGUE_CONTEXT_TOKENS"):
        talk.say("why?")


def test_a_message_id_sent_twice_is_answered_once(model):
    talk = Talk(model).approved()
    for text in ("why?", "changed"):
        talk.invoke(
            {"messages": [{"role": "user", "content": [{"type": "text", "text": text}], "id": "same"}]}
        )
    assert [message.text for message in talk.state["messages"][4:]] == ["why?", "An answer."]


def test_a_confined_graph_reads_only_its_configured_sources(model, docs):
    secret = docs.parent / "secret.md"
    secret.write_text("The launch code is 1234.")
    (docs / "link.md").symlink_to(secret)
    talk = Talk(model, sources=[docs], confined=True).approved()
    for path in (secret, docs / ".." / "secret.md", docs / "link.md", docs.parent / "missing"):
        assert "outside" in talk.say("/research launch code", context={"sources": [str(path)]}).reply
        talk.say(f"/critique {path}")
    assert not any("1234" in message.text for prompt in model.prompts for message in prompt)
    assert talk.say(f"/critique {docs / 'backups.md'}").artifact.kind == "critique"
