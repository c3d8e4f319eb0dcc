"""Whole conversations on real models. They assert protocol and state, never prose."""

import os

import pytest
from talk import OPENING

from segue import Segue, Token
from segue.models import conversion, embedded
from segue.utils.errors import ModelError

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
OLLAMA_URL = os.environ.get("TEST_OLLAMA_URL")


def converse(docs, **settings):
    with Segue(**settings) as app:
        thread = app.thread()
        assert thread.send(OPENING, sources=[docs]).status == "awaiting_review"
        assert thread.refine(domain="web").context.domain == "web"
        *updates, turn = thread.stream("approve")
        assert any(isinstance(update, Token) for update in updates)
        assert turn.context.approved
        assert min(turn.usage.input_tokens, turn.usage.output_tokens) > 0
    with Segue(**settings) as app:
        thread = app.thread(thread.id)
        turns = [
            thread.run(agent, "how volumes are encrypted") for agent in ("research", "critique", "brief")
        ]
        assert [turn.artifact.kind for turn in turns] == ["research", "critique", "brief"]
        assert turns[0].artifact.citations
        for citation in turns[0].artifact.citations:
            assert citation.quote in (docs / citation.source).read_text()
        assert (len(thread.messages), thread.unfinished) == (12, False)
    return turns


@pytest.mark.live
def test_on_an_independent_server(docs):
    assert OLLAMA_URL, "Set TEST_OLLAMA_URL, as .ci/run does."
    converse(
        docs,
        model="openai:tiny",
        openai_base_url=OLLAMA_URL,
        detectors="llm",
        context_tokens=2048,
        timeout=300,
    )


@pytest.mark.live
def test_on_the_embedded_model_after_an_interrupted_set_up(docs, monkeypatch, caplog):
    def interrupted(*paths):
        paths[-1].write_bytes(b"GGUF, but only half")
        raise ModelError("Interrupted.")

    with monkeypatch.context() as patch, Segue(f"embedded:{TINY}") as app:
        patch.setattr(conversion, "convert", interrupted)
        with pytest.raises(ModelError, match="Interrupted"):
            app.run("brief", "which queue")
    turns = converse(docs, model=f"embedded:{TINY}", detectors="auto")
    assert all(turn.usage.llm_calls <= 2 for turn in turns)
    assert caplog.text.count("small embedded model") == 1


def test_the_embedded_model_is_not_loaded_until_text_is_needed():
    with Segue(detectors="auto") as app:
        thread = app.thread()
        thread.send(OPENING)
        thread.send("it's more of a phone app")
        with pytest.raises(ModelError, match=r"no model file at no-model-in-tests\.gguf"):
            thread.approve()


def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "broken.gguf").write_text("Not a model.")
    with pytest.raises(ModelError, match=r"broken\.gguf"):
        embedded.chat_model(str(tmp_path / "broken.gguf"), tmp_path)
