"""What a source of documents is, and what it hands back."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


@dataclass(frozen=True)
class Hit:
    """A document that may be worth reading. `asdict(hit)` is plain JSON and `Hit(**data)` restores it."""

    source: str
    title: str = ""
    snippet: str = ""
    # The name of the `Source` that can read it, filled in by the library.
    origin: str = ""


class Section(NamedTuple):
    """A heading or a page, which lasts from `start` in the text until the next one."""

    start: int
    heading: str = ""
    page: int | None = None
    # How much of the text, from `start`, is the heading itself and so is left out of quotes.
    heading_chars: int = 0


@dataclass(frozen=True)
class Document:
    """A whole text. Quotes are slices of `text`, and are located by `sections` or else by line."""

    source: str
    text: str
    title: str = ""
    sections: tuple[Section, ...] = ()
    # False for text extracted from a page or a binary file, whose lines the user cannot look up.
    has_lines: bool = True
    # What could not be read, in a document that otherwise could.
    caveat: str = ""


class Source(Protocol):
    """A retriever. Its methods may be called from several threads, and raise `SourceError` on failure."""

    @property
    def name(self) -> str: ...

    def search(self, query: str, limit: int) -> list[Hit]: ...

    def read(self, source: str) -> Document: ...


@dataclass(frozen=True)
class Problem:
    """A file that was skipped or a search that failed. `asdict(problem)` is plain JSON."""

    source: str
    reason: str


@dataclass(frozen=True)
class Findings:
    hits: list[Hit] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
