"""Which files and folders a thread may read. These functions touch the disk."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..sources.library import resolve_sources
from ..state.thread import Values
from ..utils.errors import InvalidInput
from .services import Services

_FIRST_WORD = re.compile(r"""["']([^"']+)["']|(\S+)""")
_LOOKS_LIKE_FILE = re.compile(r"\S+\.(md|txt|rst|pdf|docx|html?)|[.~]{0,2}/\S*\.\w+", re.IGNORECASE)


def _absolute(spec: str) -> str:
    return spec if "://" in spec else os.path.realpath(os.path.expanduser(spec))  # noqa: PTH111 (never raises)


def thread_sources(services: Services, state: Values) -> list[str]:
    return list(
        dict.fromkeys([*state["profile"].get("sources", []), *map(_absolute, services.settings.sources)])
    )


def may_name(services: Services, spec: str) -> bool:
    if not services.confined or spec.startswith(("http://", "https://")):
        return True
    if "\0" in spec or "://" in spec:
        return False
    # A pasted path loses its spaces and quotes when it is resolved, so both readings must be inside.
    paths = {Path(_absolute(each)) for each in (spec, spec.strip().strip("\"'"))}
    roots = [_absolute(root) for root in services.settings.sources]
    return all(any(_shows(root, path) for root in roots) for path in paths)


def _shows(root: str, path: Path) -> bool:
    """Hidden files, such as `.env` and those in `.git`, are no part of a source."""
    return path.is_relative_to(root) and not any(
        part.startswith(".") and part != ".github" for part in path.relative_to(root).parts
    )


def named_sources(services: Services, specs: Iterable[str]) -> list[str]:
    """The refusal comes before the look, so that a remote caller cannot learn what exists."""
    for spec in specs:
        if not may_name(services, spec):
            raise InvalidInput(
                f"{spec!r} is outside this server's sources. Name a path within SEGUE_SOURCES."
            )
    return resolve_sources(specs)


def named_file(services: Services, text: str) -> str | None:
    """The file that the text is, or starts with."""
    first = _FIRST_WORD.match(text)
    for candidate in (text, (first[1] or first[2]) if first else text):
        if "\0" not in candidate and "://" not in candidate and may_name(services, candidate):
            path = _absolute(candidate)
            if os.path.isfile(path):  # noqa: PTH113 (never raises)
                return path
    if _LOOKS_LIKE_FILE.fullmatch(text) and "://" not in text:
        raise InvalidInput(f"There is no file {text!r} that Segue may read. Check the path.")
    return None
