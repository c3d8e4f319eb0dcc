"""Everything that one run may search and read."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..utils.errors import InvalidInput, SourceError
from .protocol import Document, Findings, Hit, Problem, Source

if TYPE_CHECKING:
    from ..utils.settings import Settings


def resolve_sources(specs: Iterable[str | Path]) -> list[str]:
    """Absolute paths and URLs, without repeats."""
    paths = [Path(spec).expanduser().resolve() for spec in specs]
    for path in paths:
        if not path.exists():
            raise InvalidInput(f"The source {path} does not exist. Name a file, a folder or a URL.")
    return list(dict.fromkeys(map(str, paths)))


def read_file(path: str | Path) -> Document:
    """One file that the user named. Raises `SourceError` if it cannot be read."""
    try:
        return Document(str(path), Path(path).read_text(encoding="utf-8"), Path(path).name)
    except (OSError, UnicodeError) as error:
        raise SourceError(f"Cannot read {path}: {error}") from error


class Library:
    def __init__(
        self, settings: "Settings", specs: Sequence[str], *, web: bool = False, extra: Sequence[Source] = ()
    ) -> None:
        self._specs = list(specs)
        self._extra = {source.name: source for source in extra}

    @property
    def places(self) -> list[str]:
        return [*self._specs, *self._extra]

    def search(self, query: str, limit: int) -> Findings:
        findings = Findings()
        for spec in map(Path, self._specs):
            texts: list[Document] = []
            for path in sorted(spec.rglob("*.*")) if spec.is_dir() else [spec]:
                try:
                    texts.append(read_file(path))
                except SourceError as error:
                    findings.problems.append(Problem(str(path), str(error)))
            texts.sort(key=lambda one: -sum(word in one.text.lower() for word in query.lower().split()))
            findings.hits.extend(
                Hit(one.source, one.title, one.text[:200], str(spec)) for one in texts[:limit]
            )
        for name, source in self._extra.items():
            try:
                findings.hits.extend(replace(hit, origin=name) for hit in source.search(query, limit))
            except SourceError as error:
                findings.problems.append(Problem(name, str(error)))
        return findings

    def read(self, hit: Hit) -> Document:
        return (
            self._extra[hit.origin].read(hit.source) if hit.origin in self._extra else read_file(hit.source)
        )
