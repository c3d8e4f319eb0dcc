"""The sources' own sentences, chosen in code: what can be said with no model, or handed to a weak one."""

import re
from collections.abc import Callable, Sequence

from ...sources.lexical import bm25, terms
from ...state.records import Citation
from ...state.text import clip, inline
from .sentences import plain, sentences

_POINTER = re.compile(r"^For (?:more|detail|info)|, see |\bfollow(?:s|ing)\b|^[|#]")
_STATEMENT = re.compile(r"[^a-z](?:\S* ){6,}\S*[.!]|.*。")
_DEPENDENT = re.compile(r"(?:This|These|That|It|They|However|Alternatively|Otherwise|Then|Also)\b")


def key_sentences(passage: Citation, question: str) -> list[str]:
    """The passage's sentences, led by those that state something about the question and can stand alone."""
    asked = set(terms(question))

    def worth(sentence: str) -> tuple[bool, int]:
        return _states(sentence), len(asked & set(terms(sentence))) - bool(_DEPENDENT.match(sentence))

    return sorted(sentences(plain(passage["quote"])), key=worth, reverse=True) or [passage["quote"]]


def _states(sentence: str) -> bool:
    return bool(_STATEMENT.fullmatch(sentence)) and not _POINTER.search(sentence)


def extracts(passages: Sequence[Citation], question: str, numbers: Sequence[int], said: str = "") -> str:
    """A list with one sentence from each of the numbered passages, preferring one not yet said."""
    lines = []
    for number in numbers:
        ranked = key_sentences(passages[number - 1], question)
        sentence = next((each for each in ranked if each not in said), ranked[0])
        said += sentence
        lines.append(_item(sentence, number))
    return "\n".join(lines)


def bearing_on(passages: Sequence[Citation], topic: str, points: str, count: int) -> str:
    """A list of the sentences on the topic that come closest to the points made, one a passage at most."""
    wanted = set(terms(topic))
    found = [
        (sentence, number)
        for number, passage in enumerate(passages, 1)
        for sentence in sentences(plain(passage["quote"]))
        if _states(sentence)
        and len(wanted & set(terms(sentence))) >= min(len(wanted), 2)
        and sentence not in points
    ]
    scores = bm25([sentence for sentence, _ in found], [f"{topic} {points}"])[0]
    chosen: dict[int, str] = {}
    for _, (sentence, number) in sorted(zip(scores, found, strict=True), reverse=True):
        if len(chosen) < count and sentence not in chosen.values():
            chosen.setdefault(number, sentence)
    return "\n".join(_item(sentence, number) for number, sentence in chosen.items())


def _item(sentence: str, number: int) -> str:
    return f"- “{inline(sentence, 400)}” [{number}]"


def digest(passages: Sequence[Citation], question: str, each: int) -> Callable[[int], str]:
    """A few sentences a passage. Given whole passages, the embedded model copies one and ignores the rest."""
    facts: list[str] = []
    for passage in passages:
        ranked = key_sentences(passage, question)
        best = [ranked[0], *filter(_states, ranked[1:each])]
        facts += [fact for fact in sentences(plain(passage["quote"])) if fact in best and fact not in facts]

    def fit(room: int) -> str:
        text = "\n".join(f"- {clip(fact, 400)}" for fact in facts)
        return text if len(text) <= room else text[:room].rpartition("\n")[0] or clip(text, room)

    return fit
