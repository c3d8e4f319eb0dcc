import pytest
from scripted import ScriptedModel

from segue.detectors import InflectionDetector
from segue.utils.errors import InvalidInput, ModelError

EBS = "I need to understand in depth how EBS volumes are encrypted"
BACKUPS = "I'm sure we can skip backups, what am I missing?"
VERDICT = {"inflection_type": "research_depth", "subject": "tides", "reasoning": "Deep.", "confidence": 0.9}


def talk(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


WEBGPU = talk("Is WebGPU ready?", "Partly.", "why?", "Safari lags.")
QUEUES = talk(
    "Should we use Kafka or RabbitMQ?", "How much traffic?", "Two hundred thousand", "Either copes."
)
RISKS = talk(
    EBS, "With a data key.", "shorter", "A key.", BACKUPS, "Critique it?", "yes", "## Risks\n- Data loss"
)


@pytest.mark.parametrize(
    ("history", "query", "agent", "subject"),
    [
        ([], EBS, "research", "how EBS volumes are encrypted"),
        (QUEUES, EBS, "research", "how EBS volumes are encrypted"),
        (QUEUES, "Please research deep learning in depth", "research", "deep learning"),
        (WEBGPU, "look into that", "research", "Is WebGPU ready"),
        (QUEUES, BACKUPS, "critique", "we can skip backups"),
        (QUEUES, "Poke holes in our rollout plan", "critique", "our rollout plan"),
        (QUEUES, "so which do we pick?", "brief", "whether we should use Kafka or RabbitMQ"),
        (RISKS, "so what should we do?", "brief", "whether we can skip backups"),
    ],
)
def test_earns_a_card_with_a_subject_that_stands_alone(history, query, agent, subject):
    result = InflectionDetector().detect(history, query)
    assert (result.needs_agent, result.suggested_agent) == (True, agent)
    assert result.confidence >= 0.75
    assert (result.suggested_target if agent == "critique" else result.suggested_topic) == subject
    assert query in result.reasoning


def test_a_vague_follow_up_keeps_its_own_words_beside_the_subject():
    topic = InflectionDetector().detect(QUEUES, "Find published benchmarks of both").suggested_topic
    assert "Kafka or RabbitMQ" in topic
    assert "benchmarks" in topic


@pytest.mark.parametrize(
    "query",
    [
        "our research team uses Redis",
        "keep it brief",
        "shorter",
        "why?",
        "Build a RAG system for document search",
    ],
)
def test_look_alikes_need_no_agent(query):
    result = InflectionDetector().detect(QUEUES, query)
    assert (result.needs_agent, result.suggested_agent, result.inflection_type) == (False, None, "none")


def test_the_llm_reads_the_briefing_and_only_the_window():
    model = ScriptedModel(script=[VERDICT])
    result = InflectionDetector(model, mode="llm", window=3).detect(QUEUES, "hm", briefing="Domain: data")
    assert (result.suggested_agent, result.suggested_topic, result.detection_type) == (
        "research",
        "tides",
        "llm",
    )
    assert "Domain: data" in model.last_prompt
    assert "Two hundred thousand" in model.last_prompt
    assert "How much traffic" not in model.last_prompt


@pytest.mark.parametrize("mode", ["auto", "llm"])
def test_no_call_is_made_unless_due(mode):
    result = InflectionDetector(ScriptedModel(), mode=mode).detect(QUEUES, "что нам делать?", llm_due=False)
    assert (result.detection_type, result.needs_agent) == ("local", False)


def test_the_llm_step_needs_two_messages():
    result = InflectionDetector(ScriptedModel(), mode="llm").detect([], EBS)
    assert (result.inflection_type, result.needs_agent) == ("insufficient_context", False)


@pytest.mark.parametrize(
    ("reply", "kind"), [("no idea", "parsing_error"), (ModelError("It is down."), "research_depth")]
)
def test_a_failed_llm_step_does_not_stop_the_turn(reply, kind):
    detector = InflectionDetector(ScriptedModel(default=reply), mode="llm")
    assert detector.detect(QUEUES, EBS).inflection_type == kind


def test_the_window_must_be_positive():
    with pytest.raises(InvalidInput, match="window"):
        InflectionDetector(window=0)


def test_which_reaches_back_to_the_choice():
    said = [
        "Kafka or RabbitMQ for the order events",
        "We send 200 events a second",
        "Our team knows Java well",
    ]
    said.append("The cluster runs on spot instances")
    history = [
        message
        for text in said
        for message in ({"role": "user", "content": text}, {"role": "assistant", "content": "Noted."})
    ]
    assert "Kafka or RabbitMQ" in InflectionDetector().detect(history, "so which do we pick?").suggested_topic
