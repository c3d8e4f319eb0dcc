"""Cuts the frame off a request: "can you dig into X for me" is about X.

The word lists only tidy a topic. Whether a message needs a specialist is the model's decision.
"""

import re
from collections.abc import Sequence

from .history import shorten
from .words import FUNCTION_WORDS, WORD, normal, sentences

# These frame a request wherever they stand.
_ASKING = frozenset(
    """
    advise advocate analyse analyze apart argue assemble assume assuming assumptions assess boil carefully
    certain challenge comb conclude condense confident consolidate converge convince convinced criticise
    criticize critique cross-examine curious decide deeper deeply devil's dig digging dismantle distil dive
    evaluate examine explain explore find gather gimme grasp grill harsher hunt interrogate investigate
    kidding learn look looking missed missing obviously overlooked overlooking pick poke pre-mortem premortem
    properly recap recommend research researching rip roast seriously settle shoot steelman summarise
    summarize sure surely survey synthesise synthesize tear thoroughly undertake understand weigh wrap wrong
    """.split()  # noqa: SIM905
)
# These do so only when no subject word follows: "a deep dive into", but "deep learning".
_AMBIGUOUS = frozenset(
    """
    academic action actual adr alternatives analysis answer approach art assessment assumption attack
    background bad based blind bottom brief bring brutal call case catch check choice choose chose circles
    citations cite cited closure collect commit committing comprehensive conclusion cons consensus considered
    considering conversation covered debate decided deciding decision deep depth detail detailed details
    direction discussed discussion doc document documented downside downsides draft draw end evidence
    evidence-based exec executive exists facts fail fall figure final findings flaw flawed flaws forward full
    gaps given ground harsh hidden hole holes honest idea in-depth investigation knowledge known land landed
    landscape lay leadership leave line literature lock making manager map memo mind move nice one-pager
    opinion option options outcome overview page paper papers picture plan plans point points position
    positive primary prior produce proper proposal pros prove published pull push put rank rationale read
    reading real reality reasoning reasons recommendation references report review rigorous risk risks sanity
    sanity-check seeing serious show side skeptic source sourced sources spot spots stakeholders state step
    steps story stress stress-test studied studies study sum summary talk talked team test thinking thorough
    thoughts thread tie time topic trade-offs tradeoffs turn understanding verdict verify weak weaknesses
    play record winner wins work write write-up writeup written
    """.split()  # noqa: SIM905
)
# After the subject, these say how to go about it.
_MANNER = frozenset(
    """
    apart carefully citations deeply depth detail evidence in-depth missed missing overlooking papers properly
    references research seriously sources thoroughly
    """.split()  # noqa: SIM905
)
_LINKS = frozenset(
    """
    a about against an around at behind down for in into me of on out over regarding say says that through
    thru to up us with
    """.split()  # noqa: SIM905
)
_CLAUSE = re.compile(r"(?<=[,;:])\s+|\s+[-–—]+\s+")
_LEAD_IN = re.compile(
    r"^(?:(?:so|ok|okay|k|well|and|but|also|now|hey|hi|btw|by the way|separately|please)\b[\s,]+)+", re.I
)
_COURTESY = re.compile(r"\W+(?:please|pls|for me|for us)$", re.I)


def without_frame(text: str) -> str:
    """What the text says about its subject, or nothing if it is all frame."""
    kept = []
    for sentence in sentences(shorten(text, 2000)):
        clauses = [clause for clause in _CLAUSE.split(sentence) if subject_words(clause)]
        if clauses:
            kept.append(_trim(" ".join(clauses)))
    return ". ".join(kept)


def subject_words(text: str) -> list[str]:
    found = WORD.findall(text)
    return [found[at] for at in _subject_positions([normal(word) for word in found])]


def _trim(sentence: str) -> str:
    matches = list(WORD.finditer(sentence))
    tokens = [normal(match[0]) for match in matches]
    positions = _subject_positions(tokens)
    first, last = positions[0], positions[-1]
    start = max((at + 1 for at in range(first) if _frames(tokens[at])), default=0)
    while 0 < start < first and tokens[start] in _LINKS:
        start += 1
    end = len(sentence)
    if any(token in _MANNER for token in tokens[last + 1 :]):
        # A noun right after the subject belongs to it: "tear our rollout plan apart".
        end = matches[last + (tokens[last + 1] in _AMBIGUOUS)].end()
    trimmed = _LEAD_IN.sub("", sentence[matches[start].start() : end])
    return _COURTESY.sub("", trimmed.rstrip(" ,;:.?!"))


def _frames(token: str) -> bool:
    return token in _ASKING or token in _AMBIGUOUS


def _subject_positions(tokens: Sequence[str]) -> list[int]:
    plain = [token not in FUNCTION_WORDS and not _frames(token) for token in tokens] + [False]
    return [at for at, token in enumerate(tokens) if plain[at] or (token in _AMBIGUOUS and plain[at + 1])]
