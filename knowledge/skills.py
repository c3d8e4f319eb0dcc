"""Skills: folders with a `SKILL.md`, in the Agent Skills format."""

import re
from dataclasses import dataclass

import yaml

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    domains: tuple[str, ...]
    instructions: str
    origin: str


def parse_skill(text: str, origin: str) -> Skill:
    """Raises ValueError with what is wrong."""
    parts = _FRONT_MATTER.fullmatch(text)
    if not parts:
        raise ValueError("it has no front matter between --- lines")
    try:
        header = yaml.safe_load(parts[1])
    except yaml.YAMLError:
        raise ValueError("its front matter is not valid YAML") from None
    for field in ("name", "description"):
        if not (isinstance(header, dict) and isinstance(header.get(field), str) and header[field].strip()):
            raise ValueError(f"its front matter has no {field}")
    # The format has no field for domains; `metadata` is its place for a client's own.
    metadata = header.get("metadata")
    fields = {**header, **(metadata if isinstance(metadata, dict) else {})}
    domains = re.findall(r"\w+", str(fields.get("domains") or fields.get("domain") or "").lower())
    description = " ".join(header["description"].split())
    return Skill(header["name"].strip().lower(), description, tuple(domains), parts[2].strip(), origin)
