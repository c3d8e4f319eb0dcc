"""The layout of an artifact: title, checked body, then the quotes and notes that code adds."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ...state.records import Citation, Draft
from ...state.text import clip, inline, one_line
from ...state.vocabulary import Agent
from .checker import Checker
from .sentences import LIST_MARKER, plain, printable

_MARK = re.compile(r"```(?s:.*?)```|`[^`\n]+`|(?<!\\)\[(\d+)\]")
_PARTIAL = "> **Partial result.** "
_APPENDIX = "\n\n---\n\n"
_NOTES = "## Notes\n\n"
_PROSE_FILES = {"", ".md", ".markdown", ".txt", ".rst", ".pdf", ".docx", ".html", ".htm"}
_EXCERPT_CHARS = 200


class Parts(NamedTuple):
    body: str
    partial: str
    notes: list[str]


def compose(
    kind: Agent,
    title: str,
    summary: str,
    body: str,
    passages: Sequence[Citation] = (),
    *,
    notes: Sequence[str] = (),
    partial: str = "",
    abstained: bool = False,
    keep: Sequence[Citation] = (),
    excerpts: bool = False,
) -> Draft:
    """`[n]` in `body` is `passages[n - 1]`. Those cited are numbered afresh, and `keep` follows them."""
    order = cited_in(body)
    body = renumber(body, lambda number: order.index(number) + 1)
    cited = [passages[number - 1] for number in order]
    citations = cited + [each for each in keep if each not in cited]
    quotes = [
        _quotation(number, each, excerpts or number > len(cited)) for number, each in enumerate(citations, 1)
    ]
    appendix = ["## Sources", *quotes] if quotes else []
    if notes:
        appendix.append(_NOTES + "\n".join(f"- {note}" for note in notes))
    title = one_line(printable(title), 160)
    markdown = "\n\n".join(filter(None, [f"# {inline(title)}", partial and _PARTIAL + partial, body]))
    return {
        "kind": kind,
        "title": title,
        "summary": one_line(summary, 400),
        "markdown": markdown + (_APPENDIX + "\n\n".join(appendix) if appendix else ""),
        "abstained": abstained,
        "partial": bool(partial),
        "citations": citations,
    }


def take_apart(draft: Draft) -> Parts:
    text, rule, appendix = re.sub(r"\A# .*", "", draft["markdown"]).rpartition(_APPENDIX)
    text, appendix = (text.strip(), appendix) if rule else (appendix.strip(), "")
    partial, _, body = text.partition("\n\n") if text.startswith(_PARTIAL) else ("", "", text)
    notes = f"\n{appendix}".partition(f"\n{_NOTES}")[2].splitlines()
    known = len(draft["citations"])
    body = renumber(body, lambda number: number if 0 < number <= known else None)
    return Parts(body, partial.removeprefix(_PARTIAL), [note.removeprefix("- ") for note in notes])


def cited_in(body: str) -> list[int]:
    return list(dict.fromkeys(int(number) for number in _MARK.findall(body) if number))


def renumber(body: str, new_number: Callable[[int], int | None]) -> str:
    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        number = new_number(int(match[1]))
        return f"[{number}]" if number else ""

    return _MARK.sub(replace, body)


def headline(question: str, limit: int = 140) -> str:
    """Titles are the user's own words, so a model cannot put a claim in one."""
    text = one_line(question, limit)
    return (
        text[0].upper() + text[1:] if text.split(" ")[0].islower() and text.split(" ")[0].isalpha() else text
    )


def check_notes(checker: Checker) -> list[str]:
    notes = []
    if checker.dropped:
        notes.append(f"Statements left out for a wrong detail or a made-up link: {checker.dropped}.")
    if checker.unverified:
        notes.append('"Unverified" marks a statement that the check could not match to a quote.')
    return notes


def place(citation: Citation) -> str:
    return f"{literal(citation['source'])}, {inline(plain(citation['location']))}"


def literal(text: str) -> str:
    return f"`{one_line(printable(text), 500).replace('`', chr(39))}`"


def _quotation(number: int, citation: Citation, excerpt: bool) -> str:
    quote = printable(citation["quote"])
    is_code = (
        "://" not in citation["source"] and PurePath(citation["source"]).suffix.lower() not in _PROSE_FILES
    )
    if is_code or "```" in quote:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", quote)))
        lines = [fence, *clip(quote, _EXCERPT_CHARS if excerpt else len(quote)).splitlines(), fence]
    else:
        text = clip(plain(quote), _EXCERPT_CHARS) if excerpt else plain(quote)
        lines = [_quoted_line(line) for line in re.sub(r"\n\s*\n", "\n\n", text).splitlines()]
    return "\n".join([f"[{number}] {place(citation)}", "", *(f"> {line}".rstrip() for line in lines)])


def _quoted_line(line: str) -> str:
    marker = match[0].lstrip() if (match := LIST_MARKER.match(line)) else ""
    text = inline(LIST_MARKER.sub("", line), len(line) + 1)
    return marker + (f"\\{text}" if text.startswith(("#", "=", "-", "~")) else text)
