import pytest
from scripted import ScriptedModel

from segue.detectors import CorrectionDetector, ReviewDetector

CONTEXT = {"domain": "ai", "intent": "new_feature", "complexity": "complex", "entities": ["rag", "search"]}
UNCHANGED = {"domain": "unchanged", "intent": "unchanged", "complexity": "unchanged", "confidence": 0.95}


def review(reply):
    return ReviewDetector().detect(reply, CONTEXT)


def correct(text):
    return CorrectionDetector().detect(text, CONTEXT)


@pytest.mark.parametrize("reply", ["approve", " APPROVE. ", "yes", "looks good to me!", "👍"])
def test_approves(reply):
    assert review(reply).kind == "approve"


@pytest.mark.parametrize(
    ("reply", "changes"),
    [
        ("refine: domain=web, intent=new_feature", {"domain": "web", "intent": "new_feature"}),
        ("REFINE :  Domain = WEB   intent = Bug-Fix", {"domain": "web", "intent": "bug_fix"}),
        ("intent: new feature; complexity: simple.", {"intent": "new_feature", "complexity": "simple"}),
        ("refine: entities=Kafka, s3, domain=data", {"entities": ["kafka", "s3"], "domain": "data"}),
        ("refine: entities=", {"entities": []}),
        ("change the domain to devops", {"domain": "devops"}),
        ("add Kafka and Flink to the entities", {"entities": ["rag", "search", "kafka", "flink"]}),
        ("drop search from the entities", {"entities": ["rag"]}),
    ],
)
def test_exact_refinements_need_no_model_even_in_llm_mode(reply, changes):
    result = ReviewDetector(ScriptedModel(), mode="llm").detect(reply, CONTEXT)
    assert (result.kind, result.changes, result.detection_type) == ("refine", changes, "rule")


@pytest.mark.parametrize(
    ("reply", "changes"),
    [
        ("Refine: Actually, this is a web project with AI features", {"domain": "web"}),
        ("Actually, this is a web project with AI features", {"domain": "web"}),
        ("Domain should be web, not ai", {"domain": "web"}),
        ("yes, but it's web", {"domain": "web"}),
        ("not ai, it's an iPhone thing", {"domain": "mobile"}),
        ("approve, domain=game", {"domain": "game"}),
        ("it's a bit simpler than that", {"complexity": "medium"}),
    ],
)
def test_free_text_changes_only_what_it_mentions(reply, changes):
    result = review(reply)
    assert (result.kind, result.changes) == ("refine", changes)


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        ("refine: domain=banana", "ai, web, api"),
        ("refine: domain=web, intent=world peace", "new_feature, bug_fix"),
        ("refine: colour=red", "domain, intent, complexity"),
        ("domain should be banana", "ai, web, api"),
        ("refine: marmalade", "ai, web, api"),
    ],
)
def test_an_unknown_value_gets_the_valid_ones(reply, named):
    result = review(reply)
    assert (result.kind, result.changes) == ("invalid", {})
    assert named in result.problem


@pytest.mark.parametrize(("reply", "kind"), [("no", "reject"), ("refine", "reject"), ("why ai?", "question")])
def test_replies_that_set_nothing(reply, kind):
    assert (review(reply).kind, review(reply).changes) == (kind, {})


@pytest.mark.parametrize(
    "reply",
    [
        "I do not approve",
        "approve?",
        "looks good, though I wonder about the intent",
        "refine: looks good",
        "yes and remove rag from the entities",
        "das sieht leider falsch aus",
        "Looks good. " * 40 + "The domain is wrong. " + "Looks good. " * 40,
    ],
)
def test_fails_closed(reply):
    assert review(reply).kind != "approve"


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ({"kind": "approve"}, "approve"),
        ({"kind": "approve", "domain": "ai"}, "approve"),
        ({"kind": "approve", "confidence": 0.6}, "other"),
        ({"kind": "approve", "domain": "web"}, "refine"),
        ({"kind": "refine"}, "reject"),
    ],
)
def test_the_llm_step_fails_closed_too(answer, kind):
    model = ScriptedModel(script=[{**UNCHANGED, **answer}])
    assert ReviewDetector(model, mode="llm").detect("vale", CONTEXT).kind == kind


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("Actually, it's a web project", {"domain": "web"}),
        ("correction: it's for phones", {"domain": "mobile"}),
        ("Correction: intent=bug fix", {"intent": "bug_fix"}),
        ("change domain to data", {"domain": "data"}),
    ],
)
def test_corrections(text, changes):
    result = correct(text)
    assert (result.is_correction, result.changes) == (True, changes)


@pytest.mark.parametrize("mode", ["auto", "llm"])
@pytest.mark.parametrize(
    "text",
    [
        "It's actually raining",
        "actually, let's use MariaDB",
        "correction: the meeting is at three",
        "change the domain to example.com",
        "domain=example.com",
        "retries=3",
        "the complexity should be linear",
        "how do I build a web scraper?",
    ],
)
def test_ordinary_turns_are_no_corrections_and_cost_no_call(text, mode):
    assert not CorrectionDetector(ScriptedModel(), mode=mode).detect(text, CONTEXT).is_correction


def test_a_correction_to_an_unknown_value_names_the_valid_ones():
    result = correct("change domain to banana")
    assert (result.is_correction, result.changes) == (True, {})
    assert "ai, web, api" in result.problem
