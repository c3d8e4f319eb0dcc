"""Fitting text into a line or a budget."""

import re

_MARKUP = re.compile(r"([\\`*\[\]<>|]|(?<!\w)_|_(?!\w))")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text[: limit * 4].split()), limit)


def inline(text: str, limit: int = 300) -> str:
    """Somebody else's words, made safe to put in a line of Markdown."""
    return _MARKUP.sub(r"\\\1", one_line(text, limit))
