import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.models import hub, reranker
from segue.sources import Document, relevance
from segue.sources.evidence import best_passages, select_evidence
from segue.sources.passages import PASSAGE_CHARS, spans
from segue.sources.readers.text import read_markdown
from segue.utils.errors import ModelError

NOTES = [
    read_markdown("cache.md", "# Memcached\n\nIt is simple and fast as a cache, but loses all on a restart."),
    read_markdown("files.md", "# Uploads\n\nUploaded files are encrypted with AES-256 and kept for 90 days."),
    Document("team.txt", "The team meets on Tuesdays to plan the week."),
]
LONG = Document("log.txt", " ".join(f"Backup number {number} ran without errors." for number in range(200)))


@pytest.fixture(params=["reranker", "words"])
def _ranker(request, monkeypatch):
    if request.param == "words":
        monkeypatch.setattr(relevance, "load_reranker", lambda: None)
    elif not reranker.load_reranker():
        pytest.skip("The reranker could not be downloaded.")


def select(question, documents=NOTES, subquestions=(), **limits):
    found = [one for document in documents for one in best_passages(document, [question, *subquestions])]
    return select_evidence(question, json.loads(json.dumps(found)), subquestions=subquestions, **limits)


@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Word", "a" * 350, " ", ". ", "\n", "\n\n", "- ", "。", "é" * 700]), max_size=40
    )
)
def test_passages_fit_and_leave_nothing_out(pieces):
    text = "".join(pieces)
    found = spans(Document("a", text))
    assert all(0 < end - start <= PASSAGE_CHARS for start, end, _ in found)
    covered = {position for start, end, _ in found for position in range(start, end)}
    assert all(position in covered for position, character in enumerate(text) if not character.isspace())


def test_passages_are_whole_sentences():
    text = "Dr. Lee et al. (2020) saw 3.5 times\nas many, e.g. Redis jobs. " * 40
    quotes = [text[start:end] for start, end, _ in spans(Document("a", text))]
    assert len(quotes) > 3
    assert all(quote.startswith("Dr. Lee") and quote.endswith("jobs.") for quote in quotes)


@pytest.mark.usefixtures("_ranker")
class TestSelection:
    @pytest.mark.parametrize(
        ("question", "source"),
        [("How are uploads encrypted?", "files.md"), ("pros and cons of Memcached as a cache", "cache.md")],
    )
    def test_only_passages_that_bear_on_the_question_are_quoted(self, question, source):
        selection = select(question)
        assert selection.relevant
        assert [passage["source"] for passage in selection.passages] == [source]

    @pytest.mark.parametrize(
        "question", ["Who wrote Hamlet?", "How is Varnish restarted?", "what is it", "", "\ud800"]
    )
    def test_it_abstains(self, question):
        assert not select(question).relevant

    def test_it_abstains_with_nothing_read(self):
        selection = select("Anything at all?", [Document("empty", "")], ["One more?"])
        assert (selection.passages, selection.relevant, selection.gaps) == ([], False, ["One more?"])

    def test_subquestions_get_evidence_or_are_gaps(self):
        asked = ["When does the team meet?", "What does Kafka cost?"]
        selection = select("How are uploads encrypted?", subquestions=asked, max_quotes=2)
        assert [passage["source"] for passage in selection.passages] == ["files.md", "team.txt"]
        assert selection.gaps == asked[1:]

    def test_an_answered_subquestion_does_not_make_the_question_relevant(self):
        assert not select("Who wrote Hamlet?", subquestions=["When does the team meet?"]).relevant

    def test_quotes_are_verbatim_within_the_limits_and_never_overlap(self):
        passages = select("Did backup number 77 run?", [LONG, LONG], max_quotes=3, max_chars=1900).passages
        quotes = [passage["quote"] for passage in passages]
        assert len(quotes) <= 3
        assert sum(map(len, quotes)) <= 1900
        assert all(quote in LONG.text for quote in quotes)
        assert " ".join(quotes).count("number 77 ") == 1

    def test_a_limit_under_one_passage_shortens_it(self):
        selection = select("Did backup number 77 run?", [LONG], max_chars=200)
        [quote] = [passage["quote"] for passage in selection.passages]
        assert selection.relevant
        assert len(quote) <= 200
        assert quote in LONG.text
        assert quote.endswith("errors.")


def test_a_small_folder_may_answer_in_other_words():
    if not reranker.load_reranker():
        pytest.skip("The reranker could not be downloaded.")
    auth = read_markdown("auth.md", "# Authentication\n\nPeople sign in with their company account.")
    selection = select("single sign-on", [*NOTES, auth])
    assert (selection.relevant, [passage["source"] for passage in selection.passages]) == (True, ["auth.md"])


def test_other_scripts_are_matched_by_words():
    documents = [Document("zh.md", "任务队列使用消息中间件，重启时不会丢失任务。"), *NOTES]
    assert select("任务队列会丢失任务吗？", documents).relevant
    assert not select("今天天气怎么样？", documents).relevant


def test_a_reranker_that_cannot_be_downloaded_is_said_once(monkeypatch, caplog):
    def offline(*_):
        raise ModelError("Could not download it.")

    monkeypatch.setattr(hub, "fetch", offline)
    monkeypatch.setattr(reranker, "_load", reranker.cache(reranker._load.__wrapped__))
    assert select("How are uploads encrypted?").relevant
    assert not select("Who wrote Hamlet?").relevant
    assert caplog.text.count("by their words alone") == 1
