"""Matching by words: the terms of a text, and BM25 over a handful of texts."""

import re
import threading
import unicodedata
from collections.abc import Sequence

import Stemmer

_STOP_WORDS = """
    a about also am an and any are as at be been being but by can could did do does for from had has have
    how i if in into is it its may me might my of on or our s should so some such t than that the their them
    then there these they this those to us was we were what when where which who whom whose why will with
    would you your
"""
_IGNORED = frozenset(_STOP_WORDS.split())
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Scripts written without spaces are matched by overlapping pairs of characters.
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z]+(?:[A-Z][a-z]+)+\b")
_HUMP = re.compile(r"[A-Za-z][a-z]+")
_ACCENT = re.compile("[\u0300-\u036f]")

# A stemmer keeps state between calls, so each thread has its own.
_local = threading.local()


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning. `retryLimit` also counts as `retry` and `limit`."""
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 50_000)
    text = " ".join([text, *_HUMP.findall(" ".join(_CAMEL_CASE.findall(text)))])
    pairs: list[str] = []
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
        pairs = _PAIR.findall(text)
    words = [word for word in _WORD.findall(text.casefold()) if word not in _IGNORED]
    return _local.stemmer.stemWords(words) + pairs


def bm25(texts: Sequence[str], queries: Sequence[str]) -> list[list[float]]:
    """For each query, the score of each text."""
    import bm25s

    corpus = [terms(text) for text in texts]
    if not any(corpus):
        return [[0.0] * len(texts) for _ in queries]
    index = bm25s.BM25()
    index.index(corpus, show_progress=False)
    asked = [list(dict.fromkeys(terms(query))) for query in queries]
    return [index.get_scores(words).tolist() if words else [0.0] * len(texts) for words in asked]
