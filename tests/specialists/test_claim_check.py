import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.nodes.grounding.checker import UNVERIFIED, Checker
from segue.nodes.grounding.claims import Evidence
from segue.nodes.grounding.markdown import check_markdown
from segue.nodes.grounding.report import cited_in, compose, take_apart

QUOTES = [
    "Postgres keeps 1,000 connections open for 30 seconds. The Relay service sends each batch to Kafka. "
    "Replicas do not accept writes. Compression increases the query latency on all nodes. "
    "If the mirror option is set, backups are copied to a second region.",
    "The audit log is stored unencrypted in the `logs[0]` folder. See https://docs.example.com/audit for it.",
]
PASSAGES = [{"source": f"{n}.md", "location": "line 7", "quote": quote} for n, quote in enumerate(QUOTES)]


def checked(text, standard="sourced"):
    return check_markdown(Checker(PASSAGES), text, standard)


@pytest.mark.parametrize(
    ("claim", "passages"),
    [
        ("Postgres holds 1000 connections open for thirty seconds.", (0,)),
        ("Each batch is sent to Kafka by the Relay service.", (0,)),
        ("No, replicas don't accept writes.", (0,)),
        ("The audit log is not encrypted.", (1,)),
        ("Relay sends each batch to Kafka, and the audit log is stored unencrypted.", (0, 1)),
    ],
)
def test_a_paraphrase_is_supported_by_its_own_passages(claim, passages):
    verdict = Evidence(PASSAGES).check(claim)
    assert (verdict.status, tuple(sorted(verdict.passages))) == ("supported", passages)


@pytest.mark.parametrize(
    "claim",
    [
        "Postgres keeps 2,000 connections open for 30 seconds.",
        "Postgres keeps 30 connections open for 1,000 seconds.",
        "Postgres keeps 1,000 connections open for 30 minutes.",
        "Postgres keeps 7 connections open.",
        "Redis keeps 1,000 connections open for 30 seconds.",
        "The Relay service sends each batch to Postgres.",
        "The Kafka service sends each batch to Relay.",
        "The Relay service never sends a batch to Kafka.",
        "Replicas accept writes.",
        "Writes are accepted by replicas.",
        "The audit log is stored encrypted.",
        "Compression decreases the query latency on all nodes.",
        "Compression increases the query latency on some nodes.",
        "Replicas do not accept writes, which auditors consider illegal.",
        "Backups are copied to a second region.",
        "Bananas ripen quickly.",
    ],
)
def test_a_changed_claim_is_not_supported(claim):
    assert Evidence(PASSAGES).check(claim).status != "supported"


def test_the_models_citation_numbers_are_replaced():
    assert checked("Replicas do not accept writes [2, 9]. The audit log is in `logs[0]`. [1]") == (
        "Replicas do not accept writes. [1] The audit log is in `logs[0]`. [2]"
    )


@pytest.mark.parametrize(
    "link",
    [
        "https://made.up/page",
        "[the docs](https://made.up/page)",
        "![x](//made.up/pixel.png)",
        "<https://made.up>",
        "www.made.up",
        "made.up.com/guide",
        "`https://made.up`",
        r"https:\/\/made.up",
        "https://docs.example.com/audit/made.up",
    ],
)
@pytest.mark.parametrize(
    "frame", ["Replicas do not accept writes, see {}.", "## {}\ntext", "```\ncurl {}\n```"]
)
def test_a_made_up_address_never_appears(link, frame):
    if link.startswith("!") and frame.startswith("`"):
        link = "https://made.up"
    assert "made.up" not in checked(frame.format(link), "reasoned")


def test_an_address_from_a_passage_stays():
    assert "https://docs.example.com/audit " in checked(
        "See https://docs.example.com/audit for the audit log."
    )


def test_headings_lead_ins_and_bibliographies_bring_no_claims():
    text = checked(
        "# Postgres is dead\n## Postgres keeps 5 connections\n"
        "- **Since 2019:** Replicas do not accept writes."
        "\n## Replicas Do Accept Writes\n## References\n1. Smith, Databases"
    )
    assert text == "- Replicas do not accept writes. [1]"


def test_html_stays_text_and_terminal_codes_go():
    assert checked("<img src=x> \x1b[2Jhello", "proposed") == r"\<img src=x> \[2Jhello"


def test_reasoning_is_free_but_figures_and_claimed_citations_are_not():
    assert UNVERIFIED not in checked("A queue would smooth the peaks.", "reasoned")
    assert checked("Queues fail 40% of the time.", "reasoned").endswith(UNVERIFIED)
    assert checked("Queues are cheap [1].", "reasoned") == f"Queues are cheap. {UNVERIFIED}"
    assert checked("Replicas accept writes.", "reasoned").endswith(UNVERIFIED)
    assert UNVERIFIED not in checked("Send 40 requests.", "proposed")


PIECES = [
    "[7]",
    "[0]",
    "[1]",
    "`",
    "```",
    "\n",
    "\n\n",
    "---",
    "## ",
    "- ",
    "|",
    "\\",
    "**",
    ". ",
    ":",
    " ",
    "(3)",
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, "Replicas do not accept writes"]) | st.text(max_size=4), max_size=14)
)
def test_any_reply_makes_a_report_whose_numbers_all_resolve(pieces):
    draft = compose("research", "Title", "", checked("".join(pieces)), PASSAGES, notes=["A note."])
    parts = take_apart(draft)
    assert cited_in(parts.body) == list(range(1, len(draft["citations"]) + 1))
    assert parts.notes == ["A note."]
    assert len(re.findall(r"(?m)^\[\d+\] `\d.md`", draft["markdown"])) == len(draft["citations"])
