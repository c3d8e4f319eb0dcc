"""The key terms of a project: found in its description, and edited by the person."""

import re
from collections.abc import Iterable, Sequence

from .words import FUNCTION_WORDS, WORD, normal

MOST = 8

_TASK_WORDS = frozenset(
    """
    able add adding broken build building built change create creating currently design develop explain fix
    fixing implement implementing improve looking making move new project put set setting setup show start
    turn update work working works write writing
    """.split()  # noqa: SIM905
)
_FIELD = r"(?:the |your |my )?(?:list of )?(?:entit(?:y|ies)|key ?(?:words?|terms?))(?: list)?"
_ADD, _REMOVE = "add|include", "remove|drop|delete"
_EDIT = re.compile(
    rf"\b(?P<verb>{_ADD}|{_REMOVE}) (?:(?P<before>[^;?!]+?) (?:to|from|in|as an?|as) {_FIELD}\b"
    rf"|{_FIELD}:? (?P<after>[^;?!]+))"
    rf"|\b{_FIELD} (?:should be|must be|to|=) (?P<all>[^;?!]+)"
)


def find_entities(text: str) -> list[str]:
    """In the text's order. When there are too many, names and acronyms come before plain words."""
    salience: dict[str, float] = {}
    for match in WORD.finditer(text):
        word, term = match[0], normal(match[0]).removesuffix("'s")
        mid_sentence = text[max(match.start() - 3, 0) : match.start()].strip()[-1:] not in ("", ".", "?", "!")
        is_name = word[0].isupper() and mid_sentence and not word.isupper()
        if (term in FUNCTION_WORDS and not (is_name and term == "go")) or term in _TASK_WORDS:
            continue
        if len(term) > 40 or not any(map(str.isalpha, term)) or (len(term) == 1 and not word.isupper()):
            continue
        technical = is_name or not word[1:].islower() or not word.isalpha()
        salience[term] = salience.get(term, 2 * technical + min(len(term), 8) / 8) + 0.5
    kept = set(sorted(salience, key=salience.__getitem__, reverse=True)[:MOST])
    return [term for term in salience if term in kept]


def tidy_entities(terms: Iterable[str]) -> list[str]:
    bare = (" ".join(term.lower().split()).strip("\"'`[]() ").rstrip(".") for term in terms)
    return list(dict.fromkeys(filter(None, bare)))


def split_entities(listing: str) -> list[str]:
    return tidy_entities(re.split(r"[,;|]|\band\b", listing))


def edit_entities(text: str, current: Sequence[str]) -> tuple[list[str], str] | None:
    """The list after an edit such as "drop redis from the entities", and the rest of the text."""
    edited = list(current)
    edits = list(_EDIT.finditer(text))
    for edit in edits:
        terms = split_entities(edit["before"] or edit["after"] or edit["all"])
        if edit["all"]:
            edited = terms
        elif re.fullmatch(_ADD, edit["verb"]):
            edited = tidy_entities([*edited, *terms])
        else:
            edited = [term for term in edited if term.lower() not in terms]
    return (edited, _EDIT.sub("", text).strip(" ,.;")) if edits else None
