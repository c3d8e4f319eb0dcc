"""Turns what a model wrote into checked Markdown: cited, marked, or left out, sentence by sentence."""

import re
from collections.abc import Sequence
from typing import Literal

from ...state.records import Citation
from ...state.text import inline
from .claims import Evidence, Origin, Verdict
from .links import REMOVED, addresses, without_invented_links
from .sentences import CODE_SPAN, plain, printable, sentences
from .wording import Wording, is_content, wording

UNVERIFIED = "*(unverified)*"

Standard = Literal["sourced", "reasoned", "proposed"]
"""What a sentence must meet. Sourced: a passage supports it. Reasoned: it may be the model's own view, but
contradicts no passage and invents no figure. Proposed: as a test or a step, it may bring its own figures."""

_CLAIMED = re.compile(
    r"\s*(?:[\[【]\^?(?:(?:source|passage|ref)s?\.? ?)?\d+(?:\s*[,;–-]\s*\d+)*[\]】]"
    r"|\((?:see )?(?:source|passage)s?:? \d+(?:(?:,| and) \d+)*\))",
    re.IGNORECASE,
)
_DOUBTED = re.compile(r"\s*[*_]?\(unverified\)[*_]?", re.IGNORECASE)
_LEAD_IN = re.compile(r"\*\*([^*]{1,60}?)(?::\*\*|\*\*:)\s*")
_MARKUP = re.compile(r"(?<!\\)([\[\]<`])")
# Out of its passage, such a word would tie a sentence to the wrong one before it.
_CONNECTIVE = re.compile(r"^(?:Therefore|Thus|However|Alternatively|Also|In addition|For example), (\w)")
_FACT_WORDS = 4


class Checker:
    def __init__(
        self, passages: Sequence[Citation], *, subject: str = "", given: str = "", verbatim: bool = False
    ) -> None:
        """`given` is text that may be repeated but not cited, such as the user's own words.

        With `verbatim`, a sentence gives way to those that it was taken from. A small model's paraphrase
        can keep every word and still change the meaning.
        """
        self._verbatim = verbatim
        self._evidence = Evidence(passages, subject)
        self._given = frozenset(wording(plain(f"{subject}\n{given}")).keys)
        texts = [subject, given, *(f"{each['source']} {each['quote']}" for each in passages)]
        self._addresses = addresses("\n".join(texts))
        self._quoted = " ".join(" ".join(texts[1:]).split())
        self._seen: set[frozenset[str]] = set()
        self.supported: list[str] = []
        self.unverified = 0
        self.dropped = 0

    def prose(self, text: str, standard: Standard, *, once: bool = False) -> str:
        """One line of checked sentences. With `once`, a sentence that was already said is left out."""
        text = " ".join(without_invented_links(printable(text), self._addresses).split())
        lead = ""
        if match := _LEAD_IN.match(text):
            label, text = self.label(match[1]), text[match.end() :]
            lead = f"**{label}:** " if label else ""
        checked = " ".join(filter(None, (self._sentence(each, standard, once) for each in sentences(text))))
        return lead + checked if checked or not text else ""

    def label(self, text: str) -> str:
        """A heading, or nothing if it brings a figure or a name of its own or contradicts a passage."""
        text = without_invented_links(printable(_outside_code(_CLAIMED, text)), self._addresses)
        text = " ".join(plain(text).strip("#*_: \t").split())
        # Headings come in title case, where a capital is no sign of a name.
        lowered = re.sub(r"\b[A-Z][a-z]+\b", lambda match: match[0].lower(), text)
        words = wording(lowered).words
        invents = any(word.kind in ("number", "name") and not self._knows(word.key) for word in words)
        contradicts = len(words) > 3 and "contradicted" in {
            self._evidence.check(each).status for each in (lowered, text.capitalize())
        }
        return "" if invents or contradicts or REMOVED in text else _escaped(text)

    def code(self, text: str) -> tuple[str, bool]:
        """A block of code without invented addresses, and whether it was taken from what the model read."""
        copied = " ".join(text.split()) in self._quoted
        return without_invented_links(printable(text), self._addresses), copied

    def _knows(self, key: str) -> bool:
        return key in self._given or key in self._evidence.vocabulary

    def _sentence(self, written: str, standard: Standard, once: bool) -> str:
        undoubted = _DOUBTED.sub("", written)
        text = _outside_code(_CLAIMED, undoubted).strip().lstrip("#> ")
        claim = wording(plain(text))
        gist = claim.content | {f"not {scope[0]}" for scope in claim.negated}
        if not claim.words or (once and gist in self._seen):
            return ""
        self._seen.add(gist)
        # A sentence that leans on a made-up address is as false as one with a changed number.
        verdict = Verdict("contradicted") if REMOVED in text else self._evidence.check(text)
        whole = [origin for origin in verdict.origins[:2] if origin.text.endswith(".")]
        if self._verbatim and whole:
            return self._restated(whole)
        # A question, or a few words of advice, is no fact from a source even if a passage has its words.
        is_fact = not text.endswith("?") and (standard == "sourced" or len(claim.content) >= _FACT_WORDS)
        if verdict.status == "supported" and undoubted == written and is_fact:
            self.supported.append(plain(text))
            return f"{_escaped(text)} {''.join(f'[{index + 1}]' for index in verdict.passages)}"
        if verdict.status == "contradicted" and standard == "sourced":
            self.dropped += 1
            return ""
        claims_source = text != undoubted.strip() and standard != "proposed"
        doubtful = (
            verdict.status == "contradicted"
            or undoubted != written
            or (standard != "proposed" and self._invents_figure(claim))
            or ((standard == "sourced" or claims_source) and not self._only_introduces(text, claim))
        )
        self.unverified += doubtful
        return f"{_escaped(text)} {UNVERIFIED}" if doubtful else _escaped(text)

    def _restated(self, origins: list[Origin]) -> str:
        texts = {_CONNECTIVE.sub(lambda match: match[1].upper(), each.text): each.passage for each in origins}
        fresh = [text for text in texts if text not in self.supported]
        self.supported += fresh
        return " ".join(f"{inline(text, 2000)} [{texts[text] + 1}]" for text in fresh)

    def _invents_figure(self, claim: Wording) -> bool:
        return any(word.text[:1].isdigit() and not self._knows(word.key) for word in claim.words)

    def _only_introduces(self, text: str, claim: Wording) -> bool:
        """Such as "The steps are:", which says nothing that a passage could support."""
        unknown = [word for word in claim.words if is_content(word) and not self._knows(word.key)]
        plain_words = len(unknown) <= 1 and all(word.kind == "word" for word in unknown)
        return not claim.content or (text.endswith(":") and plain_words)


def _outside_code(pattern: re.Pattern[str], text: str) -> str:
    parts = CODE_SPAN.split(text)
    return "".join(part if index % 2 else pattern.sub("", part) for index, part in enumerate(parts))


def _escaped(text: str) -> str:
    """Emphasis and code survive; links, HTML and anything that looks like a citation become text."""
    parts = CODE_SPAN.split(text)
    return "".join(part if index % 2 else _MARKUP.sub(r"\\\1", part) for index, part in enumerate(parts))
