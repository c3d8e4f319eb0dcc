import json
from types import SimpleNamespace

import ddgs
import pytest
from ddgs.exceptions import DDGSException
from source_fixtures import library, serve

RESULTS = [
    {"url": "https://docs.test/a#top", "title": "A\npage", "content": "About a."},
    {"url": "https://docs.test/a", "title": "The same page"},
    {"url": "javascript:alert(1)"},
    {"title": "No address"},
    "nonsense",
    {"url": "https://docs.test/b", "title": None},
]
EXPECTED = [("https://docs.test/a", "A page", "About a."), ("https://docs.test/b", "", "")]


def search(tmp_path, engine, status, body, query="a & b"):
    with serve(lambda _: (status, {}, json.dumps(body).encode())) as (url, requests):
        shelf = library(
            tmp_path, search=engine, searxng_url=url, tavily_url=url, tavily_api_key="tvly-secret"
        )
        return shelf.search(query, 5), requests[0]


def summary(findings):
    return [(hit.source, hit.title, hit.snippet) for hit in findings.hits]


def test_tavily(tmp_path):
    findings, request = search(tmp_path, "tavily", 200, {"results": RESULTS}, "q" * 500)
    assert summary(findings) == EXPECTED
    assert (request.path, request.headers["Authorization"]) == ("/search", "Bearer tvly-secret")
    assert json.loads(request.body) == {"query": "q" * 400, "max_results": 5}


def test_searxng(tmp_path):
    findings, request = search(tmp_path, "searxng", 200, {"results": RESULTS})
    assert summary(findings) == EXPECTED
    assert request.path == "/search?q=a+%26+b&format=json"


@pytest.mark.parametrize(
    ("engine", "status", "body", "advice"),
    [
        ("tavily", 401, {"detail": "Bad key tvly-secret"}, "TAVILY_API_KEY"),
        ("tavily", 429, {}, "later"),
        ("tavily", 432, {}, "limit"),
        ("searxng", 403, {}, "search.formats"),
        ("searxng", 200, "<html>", "Check its address"),
        ("searxng", 200, {"results": [], "unresponsive_engines": [["one", "timeout"]]}, "did not answer"),
    ],
)
def test_a_failed_search_is_a_problem_with_advice(tmp_path, engine, status, body, advice):
    findings, _ = search(tmp_path, engine, status, body)
    [problem] = findings.problems
    assert advice in problem.reason
    assert "tvly-secret" not in problem.reason


def use_ddgs(monkeypatch, outcome):
    def text(_query, max_results):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome[:max_results]

    monkeypatch.setattr(ddgs, "DDGS", lambda: SimpleNamespace(text=text))


def test_a_result_is_read_from_its_page_and_never_from_its_snippet(tmp_path, monkeypatch):
    with serve(lambda _: (200, {"Content-Type": "text/html"}, b"<p>The whole page.</p>")) as (url, _):
        use_ddgs(monkeypatch, [{"href": url, "title": "A", "body": "A snippet."}])
        shelf = library(tmp_path, search="ddgs", allow_private_urls=True)
        [hit] = shelf.search("anything", 5).hits
        assert (hit.snippet, shelf.read(hit).text) == ("A snippet.", "The whole page.")


@pytest.mark.parametrize(
    ("message", "reason"), [("No results found.", "refused"), ("Rate limited", "Rate limited")]
)
def test_an_error_from_ddgs_is_listed_and_the_run_goes_on(tmp_path, monkeypatch, message, reason):
    use_ddgs(monkeypatch, DDGSException(message))
    findings = library(tmp_path, search="ddgs").search("anything", 5)
    assert (findings.hits, [reason in problem.reason for problem in findings.problems]) == ([], [True])
