"""A small shelf of documents, and short ways to run a specialist on it."""

import re
from collections import Counter

from scripted import ScriptedModel

from segue.graphs.research import build_research
from segue.models.llm import Llm
from segue.nodes.services import Services
from segue.sources import Document, Hit
from segue.utils.errors import SourceError
from segue.utils.settings import load_settings

QUESTION = "How does Vault encrypt volumes?"
TEXTS = {
    "encryption.md": "Vault encrypts volumes with a data key using the AES-256 algorithm. The data key is "
    "never stored in plaintext. Vault rotates the master key every 90 days.",
    "snapshots.md": "Snapshots of volumes that Vault encrypts are encrypted with the same key. "
    "Without a snapshot, a deleted volume cannot be recovered.",
    "pricing.md": "Cold archive storage costs 4 dollars for each terabyte in a month.",
}
NO_PLAN = {"subquestions": []}
REPORT = """Vault encrypts volumes with AES-256 and a data key [2].

## Keys
- The data key is never stored in plaintext.
- Vault rotates the master key every 90 days.

## Snapshots
- Snapshots are encrypted with the same key.
- A deleted volume cannot be recovered without a snapshot."""


class Shelf:
    """A retriever that finds a text by its long words, and counts what it is asked to read."""

    name = "shelf"

    def __init__(self, texts=TEXTS, failures=None):
        self.texts, self.failures, self.reads, self.queries = texts, failures or {}, Counter(), []

    def search(self, query, limit):
        self.queries.append(query)
        words = re.findall(r"\w{5,}", query.lower())
        found = [name for name, text in self.texts.items() if any(word in text.lower() for word in words)]
        return [Hit(name, snippet="SNIPPET says that Vault encrypts volumes with ROT13.") for name in found]

    def read(self, source):
        if failure := self.failures.get(source):
            if not isinstance(failure, SourceError):
                del self.failures[source]
            raise failure
        self.reads[source] += 1
        return Document(source, self.texts[source])


def services_with(*script, shelf=None, embedded=False, context_tokens=None, **settings):
    model = ScriptedModel(script=list(script))
    services = Services.create(load_settings(**settings), model, retrievers=[shelf] if shelf else [])
    services.llm = Llm(lambda: model, name="The model", embedded=embedded, context_tokens=context_tokens)
    return services, model


def task(question=QUESTION, **fields):
    blank = {"rider": None, "briefing": "", "conversation": [], "earlier": [], "sources": [], "web": False}
    return {
        "assignment": {**blank, "question": question, "evidence_only": False, "target_file": None, **fields}
    }


def report(text=REPORT):
    services, _ = services_with(NO_PLAN, text, shelf=Shelf())
    return build_research(services).invoke(task())["draft"]


def body(draft):
    return draft["markdown"].partition("\n---\n")[0]


def source_of(draft, sentence):
    number = re.search(rf"{re.escape(sentence)} \[(\d+)\]", draft["markdown"])[1]
    return draft["citations"][int(number) - 1]["source"]
