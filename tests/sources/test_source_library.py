import json
from dataclasses import asdict
from pathlib import Path

import pytest
from source_fixtures import library, write_files

from segue.sources import Document, Hit
from segue.sources.library import resolve_sources
from segue.utils.errors import InvalidInput, SourceError


class Wiki:
    name = "wiki"

    def search(self, query, limit):
        return [Hit(f"wiki:{number}", f"Page {number}", query) for number in range(limit)]

    def read(self, source):
        return Document(source, "The whole page.")


class BrokenWiki(Wiki):
    def search(self, query, limit):
        raise ConnectionError("password=hunter2")

    def read(self, source):
        raise KeyError(source)


def test_sources_become_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"my docs/a.md": "A"}))
    specs = ["my docs/", " 'my docs' ", Path("my docs"), "https://docs.test/a"]
    assert resolve_sources(specs) == [str(tmp_path / "my docs"), "https://docs.test/a"]


@pytest.mark.parametrize(
    "spec", ["missing", "", "a\0b", "ftp://a.test", "https://", "https://me:hunter2@a.test"]
)
def test_a_bad_source_is_refused(spec):
    with pytest.raises(InvalidInput) as raised:
        resolve_sources([spec])
    assert "hunter2" not in str(raised.value)


def test_when_the_web_is_used(tmp_path):
    web, folder = "the web (ddgs)", str(tmp_path)
    assert library(tmp_path, search="ddgs").places == [web]
    assert library(tmp_path, folder, search="ddgs").places == [folder]
    assert library(tmp_path, extra=[Wiki()], search="ddgs").places == ["wiki"]
    assert library(tmp_path, folder, web=True, search="ddgs").places == [folder, web]
    assert library(tmp_path, web=True, search="off").places == []


def test_named_files_are_always_hits_and_other_places_take_turns(tmp_path):
    write_files(tmp_path, {"named.md": "Unrelated.", "docs/a.md": "jobs", "docs/b.md": "more jobs"})
    specs = tmp_path / "docs", tmp_path / "named.md"
    hits = library(tmp_path, *specs, extra=[Wiki()]).search("jobs", 3).hits
    assert [Path(hit.source).name for hit in hits] == ["named.md", "a.md", "wiki:0", "b.md"]

    restored = [Hit(**data) for data in json.loads(json.dumps([asdict(hit) for hit in hits]))]
    documents = list(map(library(tmp_path, *specs, extra=[Wiki()]).read, restored))
    assert [document.text for document in documents] == ["Unrelated.", "jobs", "The whole page.", "more jobs"]
    assert documents[2].title == "Page 0"


def test_a_hit_cannot_name_a_file_outside_the_sources(tmp_path):
    write_files(tmp_path, {"docs/a.md": "A", "other.md": "B"})
    docs, other = str(tmp_path / "docs"), str(tmp_path / "other.md")
    for hit in Hit(other, origin=other), Hit(other, origin=docs), Hit(f"{docs}/../other.md", origin=docs):
        with pytest.raises(SourceError):
            library(tmp_path, docs).read(hit)


def test_a_failing_retriever_does_not_end_the_search(tmp_path):
    shelf = library(tmp_path, write_files(tmp_path / "docs", {"a.md": "jobs"}), extra=[BrokenWiki()])
    findings = shelf.search("jobs", 3)
    assert len(findings.hits) == 1
    assert [problem.reason for problem in findings.problems] == [
        "The source wiki raised ConnectionError. Check its code."
    ]
    with pytest.raises(SourceError, match="KeyError"):
        shelf.read(Hit("wiki:0", origin="wiki"))
