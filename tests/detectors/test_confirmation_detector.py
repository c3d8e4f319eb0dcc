import pytest
from scripted import ScriptedModel

from segue.detectors import ConfirmationDetector

OFFER = "Run research on how EBS volumes are encrypted?"


@pytest.mark.parametrize(
    ("reply", "intent", "rider"),
    [
        ("yes", "confirm", None),
        ("sure", "confirm", None),
        ("go ahead", "confirm", None),
        ("Sounds great, thanks!", "confirm", None),
        ("ok, do the research", "confirm", None),
        ("yes, but focus on cost", "confirm", "focus on cost"),
        ("yes focus on the AWS docs", "confirm", "focus on the AWS docs"),
        ("yeah only the AWS docs", "confirm", "only the AWS docs"),
        pytest.param(
            "yep just the encryption part",
            "confirm",
            "just the encryption part",
            marks=pytest.mark.xfail(reason="Some bare riders are still not sure enough to act on"),
        ),
        ("yes only two of us work here", "ignore", None),
        ("keep it brief", "ignore", None),
        ("sure, and keep it brief", "confirm", "keep it brief"),
        ("no", "decline", None),
        ("not right now, thanks", "decline", None),
        ("what would that do?", "clarify", None),
        ("No-SQL is out", "ignore", None),
        ("yes, our cluster runs in Frankfurt", "ignore", None),
    ],
)
def test_reads_the_reply(reply, intent, rider):
    result = ConfirmationDetector().detect(OFFER, reply)
    assert (result.intent, result.rider) == (intent, rider)


@pytest.mark.parametrize(
    "reply",
    [
        "run the critique instead",
        "yes, do a brief",
        "critique please",
        "please don't go ahead",
        "nein, bitte nicht starten",
        "Yes, go ahead. " * 30 + "No, wait, don't. " + "Yes, go ahead. " * 30,
    ],
)
def test_does_not_confirm_what_it_is_not_sure_of(reply):
    assert ConfirmationDetector().detect(OFFER, reply).intent != "confirm"


def test_naming_the_offered_specialist_confirms():
    assert ConfirmationDetector().detect("Shall I run a critique?", "run the critique").intent == "confirm"


@pytest.mark.parametrize(
    ("confidence", "intent", "rider"), [(0.95, "confirm", "solo AWS"), (0.6, "ignore", None)]
)
def test_the_llm_must_be_sure_too(confidence, intent, rider):
    model = ScriptedModel(script=[{"intent": "confirm", "rider": "solo AWS", "confidence": confidence}])
    result = ConfirmationDetector(model, mode="llm").detect(OFFER, "vale, solo AWS")
    assert (result.intent, result.rider) == (intent, rider)
