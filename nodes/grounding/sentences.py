"""Reading Markdown as plain sentences."""

import re

LIST_MARKER = re.compile(r"^\s*(?:[-+*•]|\d{1,3}[.)])\s+")
LINK = re.compile(r"!?\[([^\[\]]*)\]\(((?:[^()\s]|\([^()\s]*\))*)(?:\s+\"[^\"]*\")?\)")
CODE_SPAN = re.compile(r"(`[^`\n]+`)")

_BLOCK = re.compile(r"\n[ \t]*\n|\n(?=[ \t]*(?:[-+*•]\s|\d+[.)]\s|[|#]))")
_MARKS = r"(?: ?(?:\[[\d, ]+\]|\*\(unverified\)\*))*"
# Citation marks after a full stop belong to the sentence before them.
_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bal)(?<!\bvs)(?<!e\.g)(?<!i\.e)(?<!Fig)(?<!\bDr)(?<!\bapprox)"
    rf"[.!?][\"'”’)*]*(?>{_MARKS})(?=\s+[^\sa-z]|\s+[a-z]+[A-Z\d])|[。！？]{_MARKS}"
)
_ESCAPE = re.compile(r"\\([^\w\s])")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def plain(text: str) -> str:
    """The words without links' targets, emphasis and escapes."""
    return _ESCAPE.sub(r"\1", re.sub(r"(?<!\\)\*\*|`", "", LINK.sub(r"\1", printable(text))))


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for block in _BLOCK.split(text):
        line, start = " ".join(LIST_MARKER.sub("", block).split()), 0
        for end in (*(match.end() for match in _END.finditer(line)), len(line)):
            found.append(line[start:end].strip())
            start = end
    return [sentence for sentence in found if sentence]
