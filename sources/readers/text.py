"""Plain text, source code and Markdown. They are kept as written, so a quote can be found in the file."""

import re
from collections.abc import Iterator

from ...utils.errors import SourceError
from ..protocol import Document, Section

MAX_HEADING_CHARS = 120

# Given every code page to choose from, the detector takes short Western texts for rare ones.
_COMMON_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030"
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LONE_LINE = re.compile(r"\s*+(.{1,300})\n[ \t]*\n")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_HASHES = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)]*\)")
_MARKUP = re.compile(r"</?(?:a|span|code|b|i|em|strong|img|br)\b[^>]*>|\{#[^}]*\}|\s#+\s*$|\*\*|`|\\(?=\W)")


def decode(data: bytes, charset: str | None = None, *, is_html: bool = False) -> str:
    """`charset` is a server's word. HTML may name any encoding itself, which the detector honours."""
    import chardet

    choices = None if is_html else _COMMON_ENCODINGS.split()
    encoding = charset or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=choices)["encoding"]
    unreadable = SourceError("is not text, or is in an unknown encoding. If it is text, save it as UTF-8.")
    try:
        text = data.decode(encoding or "utf-8", "replace" if charset else "strict")
    except (LookupError, ValueError) as error:
        raise unreadable from error
    if re.search("[\0\ud800-\udfff]", text):
        raise unreadable
    return _COLOUR_CODE.sub("", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def read_plain(source: str, text: str, suffix: str) -> Document:
    """A text file's first line is its title, if it stands alone and doesn't end as a sentence does."""
    opening = _LONE_LINE.match(text) if suffix == ".txt" else None
    return Document(source, text, opening[1] if opening and not opening[1].rstrip().endswith(".") else "")


def read_markdown(source: str, text: str) -> Document:
    front = _FRONT_MATTER.match(text)
    sections = tuple(_headings(text, front.end() if front else 0))
    named = _FRONT_TITLE.search(front[1]) if front else None
    title = named[1].strip(" \"'") if named else sections[0].heading if sections else ""
    return Document(source, text, title, sections)


def _headings(text: str, start: int) -> Iterator[Section]:
    fence = previous = before_previous = ""
    for line in text[start:].split("\n"):
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif opened := _FENCE.match(line):
            fence = opened[1]
        elif hashed := _HASHES.match(line):
            yield Section(start, _plain(hashed[1]), heading_chars=len(line))
        elif _UNDERLINE.fullmatch(line) and previous[:1].isalnum() and not before_previous.strip():
            length = len(previous) + 1
            yield Section(start - length, _plain(previous), heading_chars=length + len(line))
        start += len(line) + 1
        before_previous, previous = previous, line


def _plain(heading: str) -> str:
    words = _MARKUP.sub("", _LINK.sub(r"\1", heading[:1000])).split()
    return " ".join(words)[:MAX_HEADING_CHARS]
