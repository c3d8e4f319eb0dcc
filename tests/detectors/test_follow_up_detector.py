import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from scripted import ScriptedModel

from segue.detectors import ChatFollowUpDetector, FollowUpDetector
from segue.utils.errors import InvalidInput

ASKED, ANSWERED = "Show me our revenue", "For which year?"
DICTS = [{"role": "user", "content": ASKED}, {"role": "assistant", "content": ANSWERED}]
LANGCHAIN = [
    SystemMessage("Be kind."),
    HumanMessage([{"type": "text", "text": ASKED}, {"type": "image_url", "image_url": {"url": "x"}}]),
    AIMessage("", tool_calls=[{"name": "years", "args": {}, "id": "1"}]),
    ToolMessage("2020, 2021", tool_call_id="1"),
    AIMessage(ANSWERED),
]
ORCHESTRATE = [{**each, "content": [{"response_type": "text", "text": each["content"]}]} for each in DICTS]
MENU = {
    "role": "assistant",
    "content": [
        {
            "response_type": "option",
            "options": [{"label": "Payroll", "value": {"input": {"text": "pay slips"}}}],
        }
    ],
}


@pytest.mark.parametrize("history", [DICTS, LANGCHAIN, ORCHESTRATE])
async def test_every_format_reads_alike(history):
    detector = ChatFollowUpDetector()
    result = await detector.adetect(history, "2021")
    assert result == detector.detect(DICTS, "2021")
    assert (result.is_follow_up, result.metadata) == (True, {"detection_type": "local"})
    assert not detector.detect(history, "How do I rotate the TLS certificate on nginx?").is_follow_up


@pytest.mark.parametrize("query", ["why?", "shorter", "and who can use the wrapping key?"])
def test_follows_up_on_a_long_report(query):
    filler = "".join(
        f"- Volume type {number} supports encryption at rest [{number}].\n" for number in range(60)
    )
    report = (
        f"# Disk encryption\n\n{filler}- A wrapping key protects each data key.\n{filler}## Sources\n1. a.md"
    )
    history = [HumanMessage("How are disks encrypted?"), AIMessage(report)]
    assert ChatFollowUpDetector().detect(history, query).is_follow_up


@pytest.mark.parametrize("query", ["Payroll", " PAY SLIPS "])
def test_picking_an_option_needs_no_model(query):
    result = ChatFollowUpDetector(ScriptedModel(), mode="llm").detect([MENU], query)
    assert (result.is_follow_up, result.detection_type) == (True, "choosen_option")


def test_an_older_option_is_not_on_offer():
    assert ChatFollowUpDetector().detect([MENU, *DICTS], "Payroll").detection_type == "local"


def test_the_callback_runs_first_and_only_true_decides():
    calls = []

    def callback(history, query):
        calls.append((history, query))
        return query == "Payroll"

    detector = ChatFollowUpDetector(detect_follow_up=callback)
    assert detector.detect([MENU], "Payroll").detection_type == "detect_follow_up_callback"
    assert detector.detect([MENU], "pay slips").detection_type == "choosen_option"
    assert calls == [([MENU], "Payroll"), ([MENU], "pay slips")]


async def test_an_async_callback_needs_adetect():
    async def callback(history, query):
        return False

    detector = ChatFollowUpDetector(detect_follow_up=callback)
    assert (await detector.adetect(DICTS, "2021")).detection_type == "local"
    with pytest.raises(InvalidInput, match="Call adetect"):
        detector.detect(DICTS, "2021")


def test_the_prompt_can_be_replaced():
    model = ScriptedModel(script=[{"is_follow_up": False, "confidence": 0.8}])
    result = ChatFollowUpDetector(model, mode="llm", prompt="Same {ticket}?").detect(DICTS, "2021")
    assert (result.is_follow_up, result.detection_type) == (False, "llm")
    assert model.last_prompt.startswith("Same {ticket}?")
    assert ANSWERED in model.last_prompt


@pytest.mark.parametrize(
    "history",
    [
        [],
        None,
        "hello",
        ["hello"],
        [{"role": "user"}],
        [{"content": "hello"}],
        [{"role": "pirate", "content": "hello"}],
        [{"role": "user", "content": 7}],
        [{"role": "user", "content": [{"response_type": "text", "text": None}]}],
        [{"role": "assistant", "content": [{"response_type": "option", "options": [{"label": "A"}]}]}],
        [SystemMessage("Be kind.")],
    ],
)
def test_an_empty_or_malformed_history_is_refused(history):
    with pytest.raises(InvalidInput, match="history"):
        ChatFollowUpDetector().detect(history, "why?")


def test_it_implements_the_protocol():
    assert isinstance(ChatFollowUpDetector(), FollowUpDetector)
