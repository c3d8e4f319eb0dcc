"""The sources' own sentences, chosen in code: what can be said with no model, or beside a weak one."""

from collections.abc import Sequence

from ...sources.lexical import terms
from ...state.records import Citation
from ...state.text import inline
from .sentences import plain, sentences

_FULL_SENTENCE_WORDS = 7


def key_sentence(passage: Citation, question: str) -> str:
    asked = set(terms(question))

    def worth(sentence: str) -> tuple[bool, int]:
        is_statement = len(sentence.split()) >= _FULL_SENTENCE_WORDS and not sentence.endswith((":", "?"))
        return is_statement and not sentence.startswith("For more"), len(asked & set(terms(sentence)))

    return max(sentences(plain(passage["quote"])), key=worth, default="")


def extracts(passages: Sequence[Citation], question: str, numbers: Sequence[int]) -> str:
    """A list with the key sentence of each of the numbered passages."""
    chosen: dict[str, int] = {}
    for number in numbers:
        chosen.setdefault(key_sentence(passages[number - 1], question), number)
    by_number = {number: sentence for sentence, number in chosen.items()}
    return "\n".join(
        f"- “{inline(by_number.get(number) or plain(passages[number - 1]['quote']), 400)}” [{number}]"
        for number in numbers
    )
