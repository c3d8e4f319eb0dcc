"""Which files of a folder count as its documents."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from ..utils.errors import SourceError
from .protocol import Problem

MAX_FILES = 20_000

_NOT_DOCUMENTS = """
    .png .jpg .jpeg .gif .webp .bmp .ico .svg .tif .tiff .heic .mp3 .wav .ogg .mp4 .mov .webm .ttf .otf
    .woff .woff2 .zip .gz .tgz .bz2 .xz .tar .7z .jar .whl .pyc .class .o .a .so .dll .dylib .exe .wasm
    .db .sqlite .sqlite3 .npy .npz .onnx .safetensors .gguf .lock -lock.json -lock.yaml .min.js .min.css .map
"""
_IGNORED_ENDINGS = tuple(_NOT_DOCUMENTS.split())
_IGNORED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}

# The rules of each .gitignore that applies, with the folder that it is in, outermost first.
_Rules = list[tuple[Path, GitIgnoreSpec, GitIgnoreSpec]]


@dataclass
class Listing:
    stamps: dict[Path, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def stamp(path: Path) -> str:
    """Changes whenever the file does, even if a tool puts its modification time back."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def list_files(root: Path) -> Listing:
    listing = Listing()
    waiting = [(root, _inherited_rules(root))]
    while waiting:
        folder, rules = waiting.pop()
        try:
            rules = rules + _rules_in(folder)
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            reason = f"The folder or its .gitignore cannot be read ({error.strerror}). Check that it can."
            listing.problems.append(Problem(str(folder), reason))
            continue
        for entry in entries:
            path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
            if _is_clutter(entry.name) or _is_ignored(path, is_folder, rules):
                continue
            if (shown := os.fsencode(path).decode(errors="replace")) != str(path):
                listing.problems.append(Problem(shown, "Its name is not valid Unicode. Rename it."))
            elif is_folder:
                waiting.append((path, rules))
            else:
                _add_file(listing, path, root)
            if len(listing.stamps) > MAX_FILES:
                raise SourceError(f"{root} has more than {MAX_FILES:,} files. Name a smaller folder.")
    return listing


def _add_file(listing: Listing, path: Path, root: Path) -> None:
    try:
        if not path.is_symlink():
            listing.stamps[path] = stamp(path)
        # A link is never followed. If its target is in the folder, that is read under its own name.
        elif not Path(os.path.realpath(path)).is_relative_to(root):
            reason = f"{path.name} is a link that leads out of the folder. Name its target as a source."
            listing.problems.append(Problem(str(path), reason))
    except OSError as error:
        listing.problems.append(Problem(str(path), f"{path.name} cannot be opened ({error.strerror})."))


def _is_clutter(name: str) -> bool:
    hidden = name.startswith((".", "~$")) and name != ".github"
    return hidden or name in _IGNORED_FOLDERS or name.lower().endswith(_IGNORED_ENDINGS)


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for base, for_files, for_folders in reversed(rules):
        spec = for_folders if is_folder else for_files
        verdict = spec.check_file(path.relative_to(base).as_posix()).include
        if verdict is not None:
            return verdict
    return False


def _rules_in(folder: Path) -> _Rules:
    file = folder / ".gitignore"
    if file.is_symlink() or not file.is_file():
        return []
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    # pathspec ranks `*` above a later `!*/`, where git takes the last. So folders are matched as names.
    return [(folder, _spec(lines), _spec([line.rstrip().removesuffix("/") for line in lines]))]


def _spec(lines: list[str]) -> GitIgnoreSpec:
    patterns = []
    for line in lines:
        try:
            patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
        except (ValueError, re.error):  # Git also passes over a malformed pattern.
            continue
    return GitIgnoreSpec(patterns)


def _inherited_rules(root: Path) -> _Rules:
    """Those of the repository above `root`, less any that would hide the folder that the user named."""
    top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), root)
    above = [folder for folder in reversed(root.parents) if folder.is_relative_to(top)]
    return [rule for folder in above for rule in _rules_in(folder) if not _is_ignored(root, True, [rule])]
