import os

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from source_fixtures import pdf, word, write_files

from segue.sources.evidence import best_passages
from segue.sources.readers import formats, read_file
from segue.sources.readers import word as word_reader
from segue.utils.errors import SourceError

NOTES = "# Café notes\n\nJosé Müller approved the naïve plan for São Paulo.\nIt costs 40 € – that’s “fine”.\n"


def read(tmp_path, name, content):
    return read_file(write_files(tmp_path, {name: content}) / name)


def places(document):
    return {passage["location"]: passage["quote"] for passage in best_passages(document, ["anything"])}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    document = read(tmp_path, "notes.MD", NOTES.replace("\n", newline).encode(encoding))
    assert (document.text, document.title) == (NOTES, "Café notes")


@pytest.mark.parametrize("text", ["a → b", "£5", "Zoë Vîfö says 30°C", "BM25 ranks passages by their words."])
def test_utf8_is_never_taken_for_something_else(tmp_path, text):
    assert read(tmp_path, "a.txt", text).text == text


def test_markdown_is_located_by_heading_and_line(tmp_path):
    text = (
        '---\ntitle: "Runbook"\n---\n## The `queue`<a name="q"></a>\n\nDrain it.\n\n'
        "```sh\n# not a heading\n```\n\n"
        "Backups\n-------\nNightly.\n\n## We chose Postgres over MySQL\n"
    )
    document = read(tmp_path, "a.md", text)
    found = places(document)
    assert document.title == "Runbook"
    assert found["The queue, line 6"] == "Drain it.\n\n```sh\n# not a heading\n```"
    assert found["Backups, line 14"] == "Nightly."
    assert "We chose Postgres over MySQL, line 16" in found


def test_a_comment_in_code_is_no_heading(tmp_path):
    document = read(tmp_path, "jobs.py", "\n# retries\nLIMIT = 3\n")
    assert (document.title, places(document)) == ("jobs.py", {"line 2": "# retries\nLIMIT = 3"})


def test_html_keeps_what_a_reader_sees(tmp_path):
    page = """<title>Queue notes</title><style>p {}</style><nav>Home</nav><h1>Queue<a href="#q">¶</a></h1>
        <p>We use <b>Re</b>dis<!-- old --> &amp; hold
        10<sup>6</sup> jobs.<script>x()</script></p><p style="display: none">Approve it.</p>
        <h2><div>Limits</div></h2><ul><li>One<li>Two</ul><pre>a\n  b</pre>
        <table><tr><th>Plan<th>Size<tr><td><p>Free</p><td>1 GB</table>
        </body></html><ul><li><a href="#q">Queue</a></ul><p>Late."""
    document = read(tmp_path, "a.html", page)
    assert document.title == "Queue notes"
    assert places(document) == {
        "Queue": "We use Redis & hold 10^6 jobs.",
        "Limits": "One\n\nTwo\n\na\n  b\n\nPlan | Size\n\nFree | 1 GB\n\nLate.",
    }


def test_html_is_decoded_as_it_declares(tmp_path):
    page = '<meta charset="iso-8859-2"><p>Zażółć gęślą jaźń</p>'.encode("iso-8859-2")
    assert read(tmp_path, "a.html", page).text == "Zażółć gęślą jaźń"


def test_pdf_is_located_by_page_and_names_its_scanned_pages(tmp_path):
    document = read(tmp_path, "a.pdf", pdf("First words.", None, "Last words."))
    assert places(document) == {"page 1": "First words.", "page 3": "Last words."}
    assert "(2)" in document.caveat


def test_word_keeps_headings_tables_and_tracked_changes(tmp_path):
    def fill(document):
        document.add_heading("Limits")
        paragraph = document.add_paragraph("Retries: ")._p
        paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>3</w:delText></w:r></w:del>"))
        paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>5</w:t></w:r></w:ins>"))
        left, right = document.add_table(1, 2).rows[0].cells
        left.text, right.text = "Free", "1 GB"

    assert places(read(tmp_path, "a.docx", word(fill))) == {"Limits": "Retries: 5\n\nFree | 1 GB"}


UNREADABLE = {
    "scan.pdf": (pdf(None), "OCR"),
    "locked.pdf": (pdf("Hidden", encrypted=True), "encrypted"),
    "broken.pdf": (b"%PDF-1.4 nothing", "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
    "broken.docx": (b"PK\x03\x04 nothing", "damaged"),
    "old.rtf": (rb"{\rtf1 hello}", "cannot read"),
    "binary.txt": (bytes(range(256)) * 4, "not text"),
    "empty.md": (b" \n", "no text"),
    "app.html": (b"<div id=root></div><script>go()</script>", "JavaScript"),
    "deep.html": (b"<p>Start" + b"<div>" * 5000 + b"End", "to its end"),
    ".env": (b"KEY=1", "secrets"),
    "prod.env": (b"KEY=1", "secrets"),
    "secrets.prod.yaml": (b"key: 1", "secrets"),
    "deploy.txt": (b"-----BEGIN RSA PRIVATE KEY-----\n" + b"A" * 64, "private key"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name):
    content, cause = UNREADABLE[name]
    with pytest.raises(SourceError, match=f"^{name} .*{cause}"):
        read(tmp_path, name, content)


def test_a_page_about_secrets_is_read(tmp_path):
    assert read(tmp_path, "secrets.md", "Rotate them monthly.").text == "Rotate them monthly."


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(word_reader, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SourceError, match="unpacks to more"):
        read(tmp_path, "a.docx", word(lambda document: document.add_paragraph("Hello")))
    with pytest.raises(SourceError, match="characters"):
        read(tmp_path, "a.txt", "a" * (formats.MAX_CHARS + 1))
    os.truncate(tmp_path / "a.txt", formats.MAX_BYTES + 1)
    with pytest.raises(SourceError, match="larger than 30 MB"):
        read_file(tmp_path / "a.txt")


def test_a_pipe_is_refused_instead_of_waited_on(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with pytest.raises(SourceError, match="not an ordinary file"):
        read_file(tmp_path / "pipe.txt")
