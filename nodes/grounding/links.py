"""Keeps addresses that a model made up out of what the user sees."""

import re

from .sentences import LINK

REMOVED = "(link removed)"

_TAIL = r"[^\s<>\"'`\[\]()]"
_HOST = r"(?<![\w.@/-])(?:[a-z\d-]+\.)+"
_ADDRESS = re.compile(
    rf"(?i:\b[a-z][a-z\d+]{{1,15}}://|\bwww\.|\bmailto:|\bdoi:\s?10\.){_TAIL}+"
    rf"|{_HOST}(?:com|org|net|gov|edu|info|example)\b(?:/{_TAIL}*)?"
    rf"|{_HOST}(?:io|dev|ai|app|co|me|ly|cloud|tech|xyz|uk|de|fr|cn|ru|eu|us)/{_TAIL}+"
)
_PUNCTUATION = ".,;:!?*_"


def addresses(text: str) -> set[str]:
    return {_bare(match) for match in _ADDRESS.findall(text)}


def without_invented_links(text: str, known: set[str]) -> str:
    """Links and images become their text, and an address stays only if it is one of `known`."""

    def keep(match: re.Match[str]) -> str:
        address = match[0].rstrip(_PUNCTUATION)
        return match[0] if _bare(address) in known else REMOVED + match[0][len(address) :]

    return _ADDRESS.sub(keep, LINK.sub(r"\1", re.sub(r"\\([/:.])", r"\1", text)))


def _bare(address: str) -> str:
    return re.sub(r"^https?://", "", address.rstrip(_PUNCTUATION)).rstrip("/")
