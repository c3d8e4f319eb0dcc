"""Names what a message is about, in words that stand alone, without an LLM.

A request such as "can you dig into X for me" is a subject in a frame. The frame is cut off, and if no subject
is left, or it only points back ("that", "both"), the history supplies one.
"""

import re
from collections.abc import Sequence

from .history import Utterance, last_said, shorten
from .words import FUNCTION_WORDS, WORD, normal, sentences

LONGEST = 200

# These frame a request wherever they stand.
_ASKING = frozenset(
    """
    advocate analyse analyze apart argue assume assuming attack carefully certain challenge conclude confident
    consolidate convinced criticise criticize critique curious decide deeper deeply devil's dig digging dive
    explain explore figure find gather grasp investigate learn look looking missed missing obviously
    overlooked overlooking pick poke properly recap recommend research researching roast settle summarise
    summarize sure survey synthesise synthesize tear thoroughly understand weigh wrap wrong
    """.split()  # noqa: SIM905
)
# These do so only when no subject word follows: "a deep dive into", but "deep learning".
_AMBIGUOUS = frozenset(
    """
    action actual art assumption assumptions background bad based blind bottom brief brutal call case check
    choice choose citations cite cited comprehensive conclusion covered decided decision deep depth detail
    detailed details discussed discussion doc document downsides draft evidence fail final findings flaw flaws
    full gaps ground harsh hole holes honest idea in-depth knowledge known line literature memo move
    one-pager option options overview page paper papers picture plan plans point points prior proper pull push
    put read reading real reasoning recommendation references report review risk risks sanity show
    sanity-check source sourced sources spot spots state step steps stress stress-test studies study sum
    summary talk talked team test thorough thoughts time topic trade-offs tradeoffs turn understanding verdict
    weak weaknesses work write write-up writeup written
    """.split()  # noqa: SIM905
)
_LINKS = frozenset(
    """a about an around at behind for in into me of on out over regarding say says that through to up us
    with""".split()  # noqa: SIM905
)
_POINTERS = frozenset("it it's its that this these those them they both either there one ones".split())  # noqa: SIM905
_CLAUSE = re.compile(r"(?<=[,;:])\s+|\s+[-–—]+\s+")
_LEAD_IN = re.compile(
    r"^(?:(?:so|ok|okay|well|and|but|also|now|hey|hi|btw|by the way|anyway|please)\b\W*)+", re.I
)
_REACTION = re.compile(r"\W*(?:yes|yeah|yep|no|nope|ok|okay|sure|thanks|thank you|go ahead|approve)\b", re.I)
_CHOICE = re.compile(r"\b(?:or|vs|versus|between|whether|should (?:we|i))\b", re.I)


def find_subject(history: Sequence[Utterance], query: str, *, deciding: bool = False) -> str:
    own = _without_frame(query)
    if own and not _leans_on_history(own):
        subject = own
    elif earlier := earlier_subject(history, deciding=deciding):
        subject = f"{_clip(own, LONGEST // 2)} ({_clip(earlier, LONGEST // 2)})" if own else earlier
    else:
        subject = own or " ".join(query.split())
    if deciding:
        subject = re.sub(r"^should (we|i)\b", r"whether \1 should", subject, flags=re.I)
        subject = re.sub(r"^(?=(?:we|i) (?:can|could|should)\b)", "whether ", subject, flags=re.I)
    return _clip(subject, LONGEST + 3)


def earlier_subject(history: Sequence[Utterance], *, deciding: bool = False) -> str:
    """The subject that the person named last. A decision prefers a recent one that poses a choice."""
    asked = [each.text for each in history[-20:] if each.role == "user"]
    subjects = [(text, subject) for text in reversed(asked) if (subject := _without_frame(text))]
    standalone = [
        subject
        for text, subject in subjects
        if not _leans_on_history(subject) and not (_REACTION.match(text) and len(text) < 60)
    ]
    choices = [subject for subject in standalone[:2] if deciding and _CHOICE.search(subject)]
    answer = sentences(shorten(last_said(history, "assistant"), 2000))
    return next(iter([*choices, *standalone, *answer[:1], *(subject for _, subject in subjects)]), "").rstrip(
        "."
    )


def _without_frame(text: str) -> str:
    kept = []
    for sentence in sentences(shorten(text, 2000)):
        clauses = [clause for clause in _CLAUSE.split(sentence) if _subject_positions(WORD.findall(clause))]
        if clauses:
            kept.append(_trim(" ".join(clauses)))
    return ". ".join(kept)


def _trim(sentence: str) -> str:
    matches = list(WORD.finditer(sentence))
    tokens = [normal(match[0]) for match in matches]
    positions = _subject_positions(tokens)
    framing = [at for at, token in enumerate(tokens) if at not in positions and _frames(token)]
    start = max((at + 1 for at in framing if at < positions[0]), default=0)
    while start and start < positions[0] and tokens[start] in _LINKS:
        start += 1
    # A lone frame word right after the subject is part of it: "our rollout plan".
    trailing = [
        at for at in framing if at > positions[-1] + 1 or (tokens[at] in _ASKING and at > positions[-1])
    ]
    end = len(sentence)
    if trailing:
        last = positions[-1] + (positions[-1] + 1 in framing and positions[-1] + 1 not in trailing)
        end = matches[last].end()
    trimmed = _LEAD_IN.sub("", sentence[matches[start].start() : end])
    return re.sub(r"\W+(?:please|pls|for me|for us)$", "", trimmed.rstrip(" ,;:.?!"), flags=re.I)


def _frames(token: str) -> bool:
    return token in _ASKING or token in _AMBIGUOUS


def _subject_positions(words: Sequence[str]) -> list[int]:
    tokens = [normal(word) for word in words]
    plain = [token not in FUNCTION_WORDS and not _frames(token) for token in tokens] + [False]
    return [at for at, token in enumerate(tokens) if plain[at] or (token in _AMBIGUOUS and plain[at + 1])]


def _leans_on_history(subject: str) -> bool:
    words = WORD.findall(subject)
    positions = _subject_positions(words)
    pointers = [at for at, word in enumerate(words) if normal(word) in _POINTERS]
    # After two subject words, a pointer usually refers to them.
    return len(words) < 2 or bool(
        pointers and len(positions) <= 5 and sum(at < pointers[0] for at in positions) < 4
    )


def _clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"
