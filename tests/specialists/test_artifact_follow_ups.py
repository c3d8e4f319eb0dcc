import pytest
from specialist_fixtures import REPORT, body, report, services_with, source_of

from segue.detectors.revision import asks_for_revision
from segue.nodes.grounding.follow_ups import answer_from, revise
from segue.utils.errors import ModelError


async def answer(reply, query, draft=None):
    return await answer_from(services_with(reply)[0], draft or report(), "", [], query)


async def test_an_answer_is_checked_and_keeps_the_artifacts_numbers():
    text = await answer(
        "Snapshots are encrypted with the same key [7]. Vault rotates the master key every 5 days. "
        "Snapshots are free. Read https://made.up now.",
        "what about snapshots?",
    )
    assert text == (
        "Snapshots are encrypted with the same key. [2] Snapshots are free. *(unverified)*"
        "\n\n- [2] `snapshots.md`, line 1"
    )


async def test_an_answer_says_when_the_artifact_does_not_cover_the_question():
    assert "don't cover" in await answer("NOT COVERED", "who wrote it?")
    assert "don't mention “latency”" in await answer("Snapshots are encrypted.", "what is the latency?")


@pytest.mark.parametrize("reply", [REPORT + "\n- More and more.", "Sure!", " "])
async def test_shorter_is_shorter_whatever_the_model_does(reply):
    old = report()
    new = await revise(services_with(reply)[0], old, "shorter")
    assert len(body(new)) < 0.8 * len(body(old))
    assert len(new["markdown"]) < len(old["markdown"])
    assert source_of(new, "Vault encrypts volumes with AES-256 and a data key.") == "encryption.md"


@pytest.mark.parametrize("embedded", [False, True])
async def test_bullets_come_out_as_bullets_even_if_the_model_copies_the_text(embedded):
    text = "The data key is never stored in plaintext. Snapshots are encrypted with the same key."
    services, _ = services_with(*([] if embedded else [text]), embedded=embedded)
    new = await revise(services, report(text), "as bullets")
    assert "- The data key is never stored in plaintext. [1]\n- Snapshots are" in new["markdown"]
    assert not new["partial"]


async def test_a_rewrite_is_verified_again_and_renumbered():
    reply = (
        "| Subject | Fact |\n|---|---|\n| Snapshots | They are encrypted with the same key [2] |\n"
        "| Keys | Vault rotates the master key every 9 days [1] |"
    )
    old = report()
    new = await revise(services_with(reply)[0], old, "as a table")
    assert "|---|---|\n| Snapshots | They are encrypted with the same key [1] |" in new["markdown"]
    assert "9 days" not in new["markdown"]
    assert new["citations"] == old["citations"][::-1]
    assert "Looked in `shelf`" in new["markdown"]


async def test_a_rewrite_cannot_clear_an_unverified_mark():
    old = {**report(f"{REPORT}\n- Auditors love this design."), "kind": "critique"}
    new = await revise(services_with(f"{REPORT}\n- Auditors love this design.")[0], old, "as bullets")
    assert "Auditors love this design. *(unverified)*" in new["markdown"]


@pytest.mark.parametrize("reply", ["I'd rather not.", REPORT])
async def test_a_failed_rewrite_says_that_nothing_changed(reply):
    new = await revise(services_with(reply)[0], report(), "as a table")
    assert new["partial"]
    assert "unchanged" in new["markdown"]


async def test_an_unreachable_model_fails_the_revision():
    with pytest.raises(ModelError):
        await revise(services_with(ModelError("Down."))[0], report(), "shorter")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SHORTER!", True),
        ("could you put it in bullet points?", True),
        ("is a shorter key weaker?", False),
        ("why does that matter", False),
    ],
)
async def test_a_request_to_rewrite_is_told_from_a_question(text, expected):
    assert await asks_for_revision(text) is expected
