"""Loads guide rails and skills from the package, team, personal and project folders."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..utils.errors import InvalidInput
from ..utils.settings import Settings
from .skills import Skill, parse_skill

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 100_000
T = TypeVar("T")


@dataclass(frozen=True)
class Shelf:
    guide_rails: list[str]
    skills: dict[str, Skill]

    def active_skills(self, pinned: Sequence[str], domain: str | None) -> list[Skill]:
        if pinned:
            return [self.skills[name] for name in pinned if name in self.skills]
        return [skill for skill in self.skills.values() if domain in skill.domains]

    def require(self, names: Iterable[str]) -> list[str]:
        wanted = list(dict.fromkeys(name.strip().lower() for name in names))
        if unknown := [name for name in wanted if name not in self.skills]:
            raise InvalidInput(f"There is no skill {unknown[0]!r}. Choose from: {', '.join(self.skills)}.")
        return wanted


def load_shelf(settings: Settings) -> Shelf:
    """Guide rails add up. Of two skills with one name, that of the later folder is used."""
    package = Path(__file__).parent
    folders = [
        *(("team", Path(folder).expanduser()) for folder in settings.team_dirs),
        ("personal", settings.home),
        ("project", Path.cwd() / ".segue"),
    ]
    rails = list(_load(package.glob("rails/*.md"), str.strip))
    for origin, folder in folders:
        if origin == "team" and not folder.is_dir():
            log.warning("Skipped the team folder %s: it does not exist. Check SEGUE_TEAM_DIRS.", folder)
        rails.extend(_load(folder.glob("knowledge/*.md"), str.strip))
    skills = {
        skill.name: skill
        for origin, folder in [("built-in", package), *folders]
        for skill in _load(folder.glob("skills/*/SKILL.md"), partial(parse_skill, origin=origin))
    }
    return Shelf(list(dict.fromkeys(filter(None, rails))), skills)


def _load(paths: Iterable[Path], parse: Callable[[str], T]) -> Iterator[T]:
    for path in sorted(paths):
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"it is over {MAX_FILE_BYTES // 1000} KB")
            yield parse(path.read_text(encoding="utf-8-sig"))
        except UnicodeError:
            log.warning("Skipped %s: it is not saved as UTF-8.", path)
        except (OSError, ValueError) as error:
            log.warning("Skipped %s: %s.", path, error)
