"""Everything that one run may search and read."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ..utils.errors import InvalidInput, SourceError
from .addresses import web_url
from .fetch import read_url
from .folder import Folder, open_folder
from .protocol import Document, Findings, Hit, Problem, Source
from .readers import read_file
from .web import search_web

if TYPE_CHECKING:
    from ..utils.settings import Settings

__all__ = ["Library", "read_file", "resolve_sources"]

log = logging.getLogger(__name__)

T = TypeVar("T")


def resolve_sources(specs: Iterable[str | Path]) -> list[str]:
    """Absolute paths and URLs, without repeats."""
    given = [specs] if isinstance(specs, str | Path) else specs
    return list(dict.fromkeys(_resolve(str(spec)) for spec in given))


def _resolve(spec: str) -> str:
    # A path that was pasted or dragged into a terminal can come with spaces and quotes around it.
    spec = spec if os.path.lexists(spec) else spec.strip().strip("\"'")
    if _is_url(spec):
        try:
            web_url(spec)
        except SourceError as error:
            raise InvalidInput(str(error)) from None
        return spec
    try:
        if spec:
            return str(Path(spec).expanduser().resolve(strict=True))
    except (OSError, RuntimeError, ValueError):
        pass
    raise InvalidInput(f"The source {spec!r} does not exist. Name a file, a folder or an https:// URL.")


def _is_url(spec: str) -> bool:
    return "://" in spec


class Library:
    """The user's folders, files and URLs, a caller's retrievers and the web. Making one does no I/O."""

    def __init__(
        self, settings: "Settings", specs: Sequence[str], *, web: bool = False, extra: Sequence[Source] = ()
    ) -> None:
        self._settings = settings
        self._specs = list(specs)
        self._extra = {source.name: source for source in extra}
        if len(self._extra) < len(extra):
            raise InvalidInput("Two sources have the same name. Give each its own.")
        searches_web = settings.search != "off" and (web or not (specs or extra))
        self._web = f"the web ({settings.search})" if searches_web else None

    @property
    def places(self) -> list[str]:
        return [*self._specs, *self._extra, *([self._web] if self._web else [])]

    def search(self, query: str, limit: int) -> Findings:
        """Every named file and URL, then up to `limit` hits taken from the other places in turn."""
        named: list[Hit] = []
        rankings: list[list[Hit]] = []
        problems: list[Problem] = []
        for place in self.places:
            if place in self._specs and (_is_url(place) or not os.path.isdir(place)):  # noqa: PTH112 (never raises)
                named.append(Hit(place, place if _is_url(place) else Path(place).name, origin=place))
                continue
            try:
                found = self._search(place, query, limit)
            except SourceError as error:
                found = Findings(problems=[Problem(place, str(error))])
            rankings.append([replace(hit, origin=place) for hit in found.hits])
            problems.extend(found.problems)
        hits = {hit.source: hit for hit in named}
        for hit in (hit for rank in zip_longest(*rankings) for hit in rank if hit):
            if len(hits) < len(named) + limit:
                hits.setdefault(hit.source, hit)
        return Findings(list(hits.values()), list(dict.fromkeys(problems)))

    def read(self, hit: Hit) -> Document:
        """The whole document, never its snippet. Raises `SourceError` if it cannot be had."""
        if source := self._extra.get(hit.origin):
            document = _from_caller(source, partial(source.read, hit.source))
            return replace(document, title=document.title or hit.title)
        if hit.origin not in self.places:
            raise SourceError(f"{hit.source} came from a source that this run doesn't have. Search again.")
        if hit.origin == self._web or _is_url(hit.origin):
            document = read_url(hit.source, allow_private=self._settings.allow_private_urls)
        elif hit.origin == hit.source:
            document = read_file(hit.source)
        else:
            return self._folder(hit.origin).read(hit.source)  # Its search has reported any caveat.
        if document.caveat:
            log.warning("%s: %s", hit.source, document.caveat)
        return document

    def _search(self, place: str, query: str, limit: int) -> Findings:
        if source := self._extra.get(place):
            return Findings(_from_caller(source, lambda: list(source.search(query, limit))))
        if place == self._web:
            return Findings(search_web(self._settings, query, limit))
        return self._folder(place).find(query, limit)

    def _folder(self, place: str) -> Folder:
        return open_folder(Path(place).resolve(), self._settings.cache_dir)


def _from_caller(source: Source, call: Callable[[], T]) -> T:
    """One failing retriever doesn't end the run. Its error's text, which may hold a secret, is left out."""
    try:
        return call()
    except SourceError:
        raise
    except Exception as error:
        raise SourceError(
            f"The source {source.name} raised {type(error).__name__}. Check its code."
        ) from error
