import asyncio
import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scripted import ScriptedModel

from segue import detectors
from segue.detectors import ChatFollowUpDetector, local, steps
from segue.models.llm import Llm
from segue.utils.errors import InvalidInput, ModelError

HISTORY = [{"role": "user", "content": "Is Redis fast?"}, {"role": "assistant", "content": "Yes, very."}]
SURE, UNSURE = "why is that?", "почему это так работает?"
VERDICT = {"is_follow_up": True, "confidence": 0.9}


@pytest.fixture
def no_encoder(monkeypatch):
    def fail():
        raise ModelError("Could not download the encoder.")

    monkeypatch.setattr(local, "_load", fail)
    steps._try_once.cache_clear()
    yield
    steps._try_once.cache_clear()


@pytest.mark.parametrize(
    ("mode", "query", "step"),
    [("auto", SURE, "local"), ("auto", UNSURE, "llm"), ("local", UNSURE, "local"), ("llm", SURE, "llm")],
)
def test_the_mode_picks_the_step(mode, query, step):
    model = ScriptedModel(default=VERDICT)
    assert ChatFollowUpDetector(model, mode=mode).detect(HISTORY, query).detection_type == step
    assert len(model.prompts) == (step == "llm")


@pytest.mark.parametrize(("mode", "step"), [("auto", "local"), ("llm", "llm")])
def test_only_llm_mode_asks_the_embedded_model(mode, step):
    embedded = Llm(lambda: ScriptedModel(default=VERDICT), name="embedded", embedded=True)
    assert ChatFollowUpDetector(embedded, mode=mode).detect(HISTORY, UNSURE).detection_type == step


@pytest.mark.parametrize("mode", ["auto", "llm"])
@pytest.mark.parametrize("failure", ["not JSON", ConnectionError("refused")])
def test_the_local_answer_stands_when_the_llm_fails(mode, failure):
    result = ChatFollowUpDetector(ScriptedModel(default=failure), mode=mode).detect(HISTORY, UNSURE)
    assert result == ChatFollowUpDetector().detect(HISTORY, UNSURE)


@pytest.mark.usefixtures("no_encoder")
def test_without_the_encoder_auto_says_so_once_and_uses_the_llm(caplog):
    for _ in range(2):
        assert (
            ChatFollowUpDetector(ScriptedModel(default=VERDICT)).detect(HISTORY, SURE).detection_type == "llm"
        )
    assert caplog.text.count("Could not download") == 1


@pytest.mark.usefixtures("no_encoder")
def test_without_the_encoder_or_an_llm_the_cause_is_raised():
    with pytest.raises(ModelError, match="Could not download"):
        ChatFollowUpDetector().detect(HISTORY, SURE)


@pytest.mark.parametrize(("mode", "message"), [("fast", "auto, local or llm"), ("llm", "needs a chat model")])
def test_a_mode_that_cannot_work_is_refused(mode, message):
    with pytest.raises(InvalidInput, match=message):
        ChatFollowUpDetector(mode=mode)


async def test_concurrent_calls_agree_with_single_ones():
    detector, queries = ChatFollowUpDetector(), [f"what about shard {number}?" for number in range(8)]
    together = await asyncio.gather(*(detector.adetect(HISTORY, query) for query in queries))
    assert together == [detector.detect(HISTORY, query) for query in queries]


PIECES = [
    "refine:",
    "domain",
    "=",
    "web",
    "entities",
    "add",
    "to",
    "yes",
    "but",
    ",",
    "?",
    "look",
    "that",
    "\n",
]


@settings(max_examples=40, deadline=None)
@given(
    st.text(min_size=1).filter(str.strip) | st.lists(st.sampled_from(PIECES)).map(" ".join).filter(str.strip)
)
@example("\ud83d")
@example("***")
@example("refine: -")
@example("word " * 100_000)
def test_any_text_gets_an_answer(text):
    history = [{"role": "user", "content": text}, {"role": "assistant", "content": text}]
    results = [
        detectors.ContextDetector().detect(text),
        detectors.ReviewDetector().detect(text),
        detectors.CorrectionDetector().detect(text),
        detectors.ConfirmationDetector().detect(text, text),
        detectors.InflectionDetector().detect(history, text),
        ChatFollowUpDetector().detect(history, text),
    ]
    assert {result.detection_type for result in results} <= {"rule", "local"}


def test_importing_loads_neither_the_graph_nor_the_runtime():
    script = "import sys, segue.detectors; print({'langgraph', 'onnxruntime', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_shipped_weights_stay_small():
    assert sum(file.stat().st_size for file in local.WEIGHTS.iterdir()) <= 30_000_000
