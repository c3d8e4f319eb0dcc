import pytest
from scripted import ScriptedModel

from segue.detectors import ContextDetector
from segue.utils.errors import InvalidInput


def test_reads_an_opening_message():
    result = ContextDetector().detect("Build a RAG system for document search")
    assert (result.domain, result.intent, result.complexity) == ("ai", "new_feature", "complex")
    assert {"rag", "document", "search"} <= set(result.entities)
    assert result.detection_type == "local"


@pytest.mark.parametrize(
    ("text", "domain", "intent"),
    [
        ("our Android app crashes whenever the screen rotates", "mobile", "bug_fix"),
        ("Please write a runbook for the Kubernetes upgrade", "devops", "docs"),
        ("whats the diffrence between a left and inner join in SQL?", "data", "question"),
    ],
)
async def test_reads_other_projects(text, domain, intent):
    result = await ContextDetector().adetect(text)
    assert (result.domain, result.intent) == (domain, intent)


def test_entities_keep_technical_names_whole_and_prefer_them():
    text = (
        "Many unhappy customers complain about terribly sluggish loading every single morning, "
        "so port the Node.js worker to Go or C++ on AWS"
    )
    entities = ContextDetector().detect(text).entities
    assert {"node.js", "go", "c++", "aws"} <= set(entities)
    assert len(entities) == 8


@pytest.mark.parametrize("text", ["Quiero hacer un juego de cartas para mis amigos", "我想做一个网站"])
def test_another_language_is_unsure(text):
    assert ContextDetector().detect(text).confidence < 0.5


def test_the_llm_step_tidies_its_answer():
    answer = {"domain": "game", "intent": "docs", "complexity": "simple", "entities": ["Godot ", "godot"]}
    result = ContextDetector(ScriptedModel(script=[{**answer, "confidence": 90}]), mode="llm").detect("x")
    assert (result.domain, result.entities, result.confidence) == ("game", ["godot"], 0.9)


@pytest.mark.parametrize("text", ["", " \n", None, 3])
def test_needs_text(text):
    with pytest.raises(InvalidInput, match="empty or is not text"):
        ContextDetector().detect(text)
