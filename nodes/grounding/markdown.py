"""Checks a reply that a model wrote as Markdown, keeping its headings, lists, tables and code."""

import re
from collections.abc import Iterator

from .checker import UNVERIFIED, Checker, Standard
from .sentences import LIST_MARKER

FENCED = re.compile(r"^[ \t]*(?:```|~~~).*\n((?s:.*?))(?:^[ \t]*(?:```|~~~)[ \t]*$|\Z)", re.MULTILINE)

_WRAPPED = re.compile(r"\A```(?:markdown|md)\n(.*?)(?:\n```)?\Z", re.DOTALL)
_HEADING = re.compile(r"(#{1,6})\s+(.*)|\*\*([^*.]{1,80})\*\*:?")
_BIBLIOGRAPHY = re.compile(
    r"[#* ]*(?:sources?|references?|citations?|bibliography|further reading)[:* ]*", re.I
)
_RULE = re.compile(r"[-=*_ ]+")
_TABLE_RULE = re.compile(r"\|[-:| ]+")
_REFERENCE = re.compile(r"\[\^?\w+\]:")


def check_markdown(checker: Checker, text: str, standard: Standard) -> str:
    lines: list[str] = []
    text = _WRAPPED.sub(r"\1", text.rpartition("</think>")[2].strip().replace("\r\n", "\n"))
    for index, part in enumerate(FENCED.split(text)):
        if index % 2 == 0:
            lines += _checked_lines(checker, part, standard)
        elif part.strip():
            code, copied = checker.code(part.strip("\n").replace("```", "'''"))
            lines += ["", f"```\n{code}\n```", *([] if copied else [f"This code is {UNVERIFIED}"]), ""]
    return tidy(lines)


def tidy(lines: list[str]) -> str:
    """Joins lines, without the headings and lead-ins that have nothing left under them."""
    kept: list[str] = []
    following = "#"
    for line in reversed(lines):
        deeper = line.startswith("## ") and following.startswith("### ")
        introduces = "\n" not in line and (line.startswith("#") or line.endswith(":"))
        if introduces and following.startswith("#") and not deeper:
            continue
        kept.append(line)
        following = line or following
    return re.sub(r"\n{3,}", "\n\n", "\n".join(reversed(kept))).strip()


def _checked_lines(checker: Checker, text: str, standard: Standard) -> Iterator[str]:
    lines = _unwrapped(text)
    in_bibliography = False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        bare = line.strip()
        heading = _HEADING.fullmatch(bare)
        # The list of sources is written in code; a model's own may name anything.
        if heading or _BIBLIOGRAPHY.fullmatch(bare):
            in_bibliography = bool(_BIBLIOGRAPHY.fullmatch(bare))
        if in_bibliography or not bare or _RULE.fullmatch(bare) or _REFERENCE.match(bare):
            yield ""
        elif heading:
            label = checker.label(re.sub(r"^\d+[.)] ", "", heading[2] or heading[3] or ""))
            level = "###" if len(heading[1] or "") > 2 else "##"
            yield from ["", f"{level} {label}", ""] if label and heading[1] != "#" else [""]
        elif _TABLE_RULE.fullmatch(bare):
            yield bare
        elif bare.startswith("|") and _TABLE_RULE.fullmatch(following.strip()):
            yield f"| {' | '.join(checker.label(cell) for cell in bare.strip('|').split('|'))} |"
        elif bare.startswith("|"):
            if row := checker.prose(bare.strip("| "), standard):
                yield f"| {row} |"
        else:
            marker = match[0] if (match := LIST_MARKER.match(line)) else ""
            if checked := checker.prose(line[len(marker) :], standard, once=standard == "sourced"):
                yield re.sub(r"[+*•]", "-", marker) + checked


def _unwrapped(text: str) -> list[str]:
    """A sentence that was wrapped over lines is checked whole."""
    return re.sub(r"(?m)^(?![#|])(.*[\w,])\n[ \t]*(?=[a-z])", r"\1 ", text).split("\n")
