"""Finds the condition that comes with a yes."""

import re

from .words import WORD, normal

_ASSENT = frozenset(
    """
    a absolutely ahead alright and approve approved away aye brief but by all means can cheers confirm
    confirmed cool course critique definitely do fine fire for go good great idea i i'd i'm in it just k kick
    kk let's lets like love me much nice now of off ok okay on one perfect please pls plz proceed research
    right run so sounds start sure thank thanks that that'd that's the then thing this thx to try ty useful
    very why not works could would be y ya yah ye yea yeah yep yes you yup
    """.split()  # noqa: SIM905
)
_CLAUSE = re.compile(r"[,;:]\s|[.!]+\s|\s[-–—]+\s|\s(?=(?:but|and|as long as|provided)\b)", re.IGNORECASE)
_OPENING = re.compile(
    r"(?:(?:yes|yeah|yep|yup|sure|ok|okay|please|pls|go ahead|go for it|do it|run it|but|and|also)\b\W*)*",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(
    r"\b(?:focus\w*|only|with|without|skip|includ\w+|exclud\w+|cover|keep|assum\w+|using|limit)\b",
    re.IGNORECASE,
)


def find_rider(reply: str) -> str | None:
    """Everything from the first clause that says more than yes, in the person's own words."""
    starts = [0, *(boundary.end() for boundary in _CLAUSE.finditer(reply))]
    for start, end in zip(starts, [*starts[1:], len(reply)], strict=True):
        clause = reply[start:end]
        if all(normal(word) in _ASSENT for word in WORD.findall(clause)):
            continue
        opening = _OPENING.match(clause)
        skipped = opening.end() if opening else 0
        if start == 0 and not skipped and not _INSTRUCTION.search(clause):
            continue  # The yes itself in some other idiom, or the reason for it.
        return reply[start + skipped :].strip(" .!") or None
    return None
