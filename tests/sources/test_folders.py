import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from source_fixtures import library, pdf, write_files

from segue.sources import index, walk
from segue.sources.folder import open_folder
from segue.sources.walk import list_files
from segue.utils.errors import SourceError


@pytest.fixture
def docs(tmp_path):
    return write_files(
        tmp_path / "docs", {"queue.md": "Redis holds the jobs.", "db.md": "Postgres has orders."}
    )


@pytest.fixture
def parsed(monkeypatch):
    names, read_file = [], index.read_file
    monkeypatch.setattr(index, "read_file", lambda path: names.append(path.name) or read_file(path))
    return names


def found(tmp_path, folder, query="jobs", limit=20):
    hits = library(tmp_path, folder).search(query, limit).hits
    return [Path(hit.source).relative_to(folder).as_posix() for hit in hits]


def test_documents_are_ranked_by_stems_titles_and_identifiers(tmp_path, docs):
    write_files(
        docs, {"billing.md": "It runs monthly.", "a.js": "const retryLimit = 3", "zh.md": "我们使用消息队列"}
    )
    expected = {"ordering": "db.md", "billing": "billing.md", "retry limit": "a.js", "队列": "zh.md"}
    assert {query: found(tmp_path, docs, query, 1)[0] for query in expected} == expected
    assert found(tmp_path, docs, "zebras", 2) == []


@pytest.mark.parametrize("query", ['"jobs', "jobs AND NOT (", "words: jobs*", "jobs'; DROP TABLE files;\0"])
def test_a_query_is_only_words(tmp_path, docs, query):
    assert found(tmp_path, docs, query, 1) == ["queue.md"]


def test_copies_count_once(tmp_path, docs):
    write_files(docs, {"copy/queue.md": "Redis holds the jobs."})
    assert found(tmp_path, docs) == ["queue.md", "db.md"]


def test_gitignore_applies_from_above_and_below(tmp_path):
    kept = ["a.md", "keep.log", "sub/b.md", "sub/again.log", "sub/top.md"]
    ignored = ["a.log", "top.md", "build/c.md", "sub/draft.md", "node_modules/x/d.md", ".hidden/e.md", ".env"]
    root = write_files(tmp_path / "repo" / "docs", {name: f"jobs {name}" for name in kept + ignored})
    rules = {
        ".git/HEAD": "",
        ".gitignore": "*.log\nbuild/\n",
        "docs/.gitignore": "\ufeff!keep.log\r\n!\r\n/top.md\r\n",
        "docs/sub/.gitignore": "draft.md\n!again.log\n",
    }
    write_files(root.parent, rules)
    assert sorted(found(tmp_path, root)) == sorted(kept)
    assert found(tmp_path, root / "build") == ["c.md"]


def test_links_do_not_lead_out_or_to_secrets(tmp_path, docs):
    outside = write_files(tmp_path / "outside", {"private.md": "jobs outside"})
    write_files(docs, {".env": "jobs=secret"})
    links = {
        "file.md": outside / "private.md",
        "folder": outside,
        "env.md": ".env",
        "loop": ".",
        "self": "self",
    }
    for name, target in links.items():
        (docs / name).symlink_to(target)
    shelf = library(tmp_path, docs)
    findings = shelf.search("jobs", 20)
    assert [Path(hit.source).name for hit in findings.hits] == ["queue.md", "db.md"]
    assert [Path(problem.source).name for problem in findings.problems] == ["file.md", "folder"]

    (docs / "queue.md").unlink()
    (docs / "queue.md").symlink_to(outside / "private.md")
    with pytest.raises(SourceError, match="is a link"):
        shelf.read(findings.hits[0])


def test_bad_files_are_named_on_every_search_and_the_rest_is_read(tmp_path, docs):
    write_files(
        docs, {"scan.pdf": pdf(None), "id_rsa": "jobs", "logo.png": b"\0", os.fsdecode(b"\xff.md"): "x"}
    )
    for _ in range(2):
        findings = library(tmp_path, docs).search("jobs", 5)
        assert len(findings.hits) == 2
        assert {Path(one.source).name for one in findings.problems} == {"scan.pdf", "id_rsa", "\ufffd.md"}


def test_only_changed_files_are_parsed_again_even_after_a_restart(tmp_path, docs, parsed):
    found(tmp_path, docs)
    open_folder.cache_clear()
    shelf = library(tmp_path, docs)
    assert shelf.read(shelf.search("jobs", 1).hits[0]).text == "Redis holds the jobs."
    assert sorted(parsed) == ["db.md", "queue.md"]

    write_files(docs, {"db.md": "Postgres holds the jobs now."})
    (docs / "queue.md").unlink()
    assert [hit.snippet for hit in shelf.search("jobs", 5).hits] == ["Postgres holds the jobs now."]
    assert parsed[2:] == ["db.md"]


def test_reading_gives_the_file_as_it_is_now(tmp_path, docs):
    shelf = library(tmp_path, docs)
    [hit] = shelf.search("jobs", 1).hits
    write_files(docs, {"queue.md": "Changed."})
    assert shelf.read(hit).text == "Changed."
    (docs / "queue.md").unlink()
    with pytest.raises(SourceError, match="cannot be opened"):
        shelf.read(hit)


def test_threads_share_one_parse(tmp_path, docs, parsed):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: found(tmp_path, docs, limit=1), range(6)))
    assert (results, len(parsed)) == ([["queue.md"]] * 6, 2)


def test_the_cache_is_private_and_is_rebuilt_when_damaged(tmp_path, docs):
    found(tmp_path, docs)
    [file] = (tmp_path / "cache").rglob("*.sqlite")
    assert file.parent.stat().st_mode & 0o077 == 0
    file.write_bytes(b"garbage" * 999)
    assert found(tmp_path, docs, limit=1) == ["queue.md"]
    assert file.read_bytes().startswith(b"SQLite")


def test_an_unusable_cache_is_said_once(tmp_path, docs, caplog):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "folders").write_text("in the way")
    assert found(tmp_path, docs, limit=1) == found(tmp_path, docs, limit=1) == ["queue.md"]
    assert caplog.text.count("Cannot keep an index") == 1


def test_an_empty_or_huge_folder_is_reported(tmp_path, docs, monkeypatch, parsed):
    (tmp_path / "empty").mkdir()
    monkeypatch.setattr(walk, "MAX_FILES", 1)
    empty, huge = library(tmp_path, tmp_path / "empty", docs).search("jobs", 5).problems
    assert "no documents" in empty.reason
    assert "smaller folder" in huge.reason
    assert parsed == []


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("*\n!*/\n!*.md", ["docs/a.md", "docs/build/c.md"]),
        ("docs/**\n!docs/a.md", ["docs/a.md"]),
        ("build/\n!docs/\n[z-a]", ["docs/a.md", "docs/b.txt"]),
    ],
)
def test_negated_and_malformed_ignore_rules_work_as_in_git(tmp_path, rules, kept):
    (tmp_path / "docs/build").mkdir(parents=True)
    (tmp_path / ".gitignore").write_text(rules)
    for name in ("docs/a.md", "docs/b.txt", "docs/build/c.md"):
        (tmp_path / name).write_text(name)
    assert sorted(path.relative_to(tmp_path).as_posix() for path in list_files(tmp_path).stamps) == kept
