"""Saving a result."""

from pathlib import Path

from ..utils.errors import InvalidInput
from .console import note


def check_writable(path: Path) -> Path:
    """Before any work is done, so that a result is not lost to a typo."""
    path = path.expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InvalidInput(f"Cannot write {path}. Name a file in a folder that exists.")
    return path


def save(path: Path, text: str) -> None:
    try:
        check_writable(path).write_text(text.rstrip("\n") + "\n", encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}. Name another file.") from None
    note(f"Saved {path}")
