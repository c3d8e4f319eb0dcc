"""Names what a message is about, in words that stand alone, without an LLM."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .framing import subject_words, without_frame
from .history import Utterance, last_said, shorten
from .words import sentences

LONGEST = 200

_POINTER = re.compile(
    r"\b(?:it|it's|its|this|these|those|them|they|both|either|each|ones?|(?<!is )(?<!are )there"
    r"|that(?! (?:we|i|you|the|our|my|have|has|had|are|\w+ed)\b))\b",
    re.I,
)
_REACTION = re.compile(r"\W*(?:yes|yeah|yep|no|nope|ok|okay|sure|thanks|thank you|go ahead|approve)\b", re.I)
_CHOICE = re.compile(r"\b(?:or|vs|versus|between|whether|should (?:we|i))\b", re.I)
_WANTING = re.compile(r"^(?:please |(?:i|we) (?:want|need) to )?(?:build|create|make|design)\b", re.I)


def find_subject(history: Sequence[Utterance], query: str, *, follows: bool, deciding: bool = False) -> str:
    """The query without its frame. The history fills in for one that names nothing, or follows up vaguely."""
    own = without_frame(query)
    vague = _is_vague(own) or (deciding and len(subject_words(own)) < 4)
    if not own or (follows and vague and not (deciding and _poses_choice(own))):
        earlier = earlier_subject(history, deciding=deciding, choosing=deciding and "which" in query.lower())
        own = f"{_clip(earlier, LONGEST // 2)}: {own}" if earlier and own else earlier or own
    subject = own or " ".join(query.split())
    if deciding:
        subject = re.sub(r"^should (we|i)\b", r"whether \1 should", subject, flags=re.I)
        subject = re.sub(r"^(?=(?:we|i) (?:can|could|should)\b)", "whether ", subject, flags=re.I)
    return _clip(subject, LONGEST)


def earlier_subject(history: Sequence[Utterance], *, deciding: bool = False, choosing: bool = False) -> str:
    """The subject named last. A decision prefers a recent one that poses a choice, and "which" any."""
    subjects = [
        without_frame(each.text)
        for before, each in pairwise([Utterance("assistant", ""), *history[-40 if choosing else -20 :]])
        if each.role == "user" and not _only_replies(each.text, before.text)
    ][::-1]
    clear = [subject for subject in subjects if not _is_vague(subject)]
    candidates = [*subjects[:1], *(clear if choosing else clear[:2])]
    choices = [subject for subject in candidates if deciding and _poses_choice(subject)]
    answer = sentences(shorten(last_said(history, "assistant"), 2000))[:1]
    named = [subject for subject in subjects if len(subject_words(subject)) > 1]
    found = next(filter(None, [*choices, *clear, *named, *answer, *subjects]), "")
    return _clip(
        _WANTING.sub(lambda verb: f"how to {verb[0].split()[-1].lower()}", found).rstrip("."), LONGEST
    )


def _only_replies(text: str, before: str) -> bool:
    if _REACTION.match(text):
        return len(text) < 60
    return before.endswith("?") and len(text.split()) <= 4 and "?" not in text


def _poses_choice(subject: str) -> bool:
    return len(subject_words(subject)) > 1 and bool(_CHOICE.search(subject))


def _is_vague(subject: str) -> bool:
    """A pointer that comes after a few subject words usually refers to them, and so is not vague."""
    pointer = _POINTER.search(subject)
    if pointer and len(subject_words(subject[: pointer.start()])) < 4:
        return True
    named = subject_words(subject)
    return len(named) < 2 and all(word.islower() or subject.startswith(word) for word in named)


def _clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"
