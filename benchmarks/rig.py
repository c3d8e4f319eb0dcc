"""What the benchmarks share: the tests' fake models, and made-up text."""

import random
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import workers
from fake_openai import FakeOpenAI
from scripted import ScriptedModel

__all__ = ["FakeOpenAI", "ScriptedModel", "prose", "workers", "write_documents"]

_SUBJECTS = ("The index", "Each worker", "Our queue", "The cache", "That service", "The nightly job")
_VERBS = ("stores", "retries", "compresses", "validates", "splits", "uploads", "expires")
_OBJECTS = (
    "each document",
    "the embeddings",
    "failed requests",
    "every page",
    "the audit log",
    "old sessions",
)


def prose(words: random.Random, length: int) -> str:
    text = ""
    while len(text) < length:
        parts = (words.choice(choices) for choices in (_SUBJECTS, _VERBS, _OBJECTS))
        text += f"{' '.join(parts)} within {words.randrange(2, 900)} seconds. "
    return text[:length]


def write_documents(folder: Path, count: int = 30) -> Path:
    words = random.Random(2)
    folder.mkdir()
    for number in range(count):
        paragraphs = (prose(words, 500) for _ in range(12))
        (folder / f"part-{number}.md").write_text(f"# Part {number}\n\n" + "\n\n".join(paragraphs))
    return folder
