"""Rows put together from phrases, for two things that the written examples are too few to teach.

One is that "X, not Y" and "not X, Y" differ only in order. The other is that a subject sets the domain
whatever is wanted of it, so "build a document store" is no request for docs.
"""

import random
from collections.abc import Iterable, Iterator

COUNT = 1300

PHRASES = {
    "domain": {
        "ai": "ai|ML|an AI project|machine learning|an LLM app|a chatbot|computer vision|NLP|model training",
        "web": "web|a website|a web app|frontend|a browser app|full stack|a React site|an online shop",
        "api": "api|an API|backend|a REST service|a GraphQL server|a gRPC service|server-side endpoints",
        "data": "data|a data project|ETL|analytics|a database job|a warehouse|data engineering|BI reporting",
        "mobile": "mobile|a mobile app|an iOS app|Android|a phone app|a Flutter app|an iPad app",
        "devops": "devops|infra|CI/CD|infrastructure|ops work|Kubernetes stuff|deployment|SRE work",
        "security": "security|infosec|an auth project|a pentest|appsec|cryptography|compliance work",
        "game": "game|a game|gamedev|a Unity game|a platformer|a video game|a Godot project",
        "other": "a CLI tool|firmware|a desktop app|a compiler|embedded|a general library",
    },
    "intent": {
        "new_feature": "new_feature|a new feature|a feature|something new|greenfield|a new build",
        "bug_fix": "bug_fix|a bug|a bug fix|a bugfix|a fix|debugging|a regression|a repair",
        "refactor": "refactor|a refactor|refactoring|cleanup|a migration|restructuring|tech debt",
        "docs": "docs|documentation|a docs task|writing a guide|a README job",
        "question": "question|a question|just a question|only me asking|a how-to question",
    },
    "complexity": {
        "simple": "simple|easy|trivial|small|tiny|a quick one|an hour of work|straightforward",
        "medium": "medium|moderate|mid-sized|a few days of work|medium sized|middling",
        "complex": "complex|hard|huge|complicated|a big job|months of work|really difficult",
    },
}
OPENINGS = "||||no, |nope, |actually |yes but |ok but |close, but |looks good, except |almost: |approve, but "
CONTRASTS = (
    "{right}, not {wrong}|not {wrong}, {right}|it's {right}, not {wrong}|it isn't {wrong}, it's {right}|"
    "{right} rather than {wrong}|{right} instead of {wrong}|instead of {wrong} put {right}|"
    "more {right} than {wrong}|not {wrong} but {right}|you said {wrong} but this is {right}|"
    "change {wrong} to {right}|{wrong} is wrong, should be {right}|{field} is {right}, not {wrong}|"
    "why {wrong}? it's {right}|less {wrong}, more {right}|from {wrong} to {right}"
)
MAINLY = (
    "it's {right} with some {wrong}|mainly {right}, {wrong} is a small part|"
    "this is {right} that uses {wrong}|there's a bit of {wrong} but mostly it's {right}|"
    "{right} with {wrong} on the side|this is {right} with {wrong} features|"
    "really {right}, with a few {wrong} bits"
)
STATEMENTS = "it's {right}|this is {right}|{field} should be {right}|make it {right}|{right}|I'd say {right}"
KEPT = "{field} is fine but |{wrong} is right, but |keep the {field}, |yes to {wrong}, but |{field} ok, "
DENIALS = "it's not {wrong}|not {wrong}|this isn't {wrong}|{wrong} is wrong|the {field} is not {wrong}"


def composed_refinements(chance: random.Random) -> Iterator[dict[str, str]]:
    def pick(choices: str) -> str:
        return chance.choice(choices.split("|"))

    def say(frames: str, field: str) -> tuple[str, str]:
        right, wrong = chance.sample(list(PHRASES[field]), 2)
        phrases = {"right": pick(PHRASES[field][right]), "wrong": pick(PHRASES[field][wrong])}
        return pick(frames).format(field=field, **phrases), right

    for _ in range(COUNT):
        field = chance.choices(list(PHRASES), weights=(5, 3, 2))[0]
        other = chance.choice([name for name in PHRASES if name != field])
        shape = chance.choices(["contrast", "mainly", "two", "kept", "denial"], weights=(9, 2, 4, 3, 2))[0]
        if shape == "denial":
            yield {"text": say(DENIALS, field)[0], "kind": "reject"}
            continue
        field = "domain" if shape == "mainly" else field
        text, value = say({"contrast": CONTRASTS, "mainly": MAINLY}.get(shape, STATEMENTS), field)
        values = {field: value}
        if shape == "two":
            more, values[other] = say(STATEMENTS, other)
            text += pick(", | and |, also |. ") + more
        opening = say(KEPT, other)[0] if shape == "kept" else pick(OPENINGS)
        yield {"text": opening + text, "kind": "refine", **values}


REQUESTS = {
    "new_feature": "Build {}|build {}|Create {}|Add {}|I want to make {}|We need {}|Help me design {}|"
    "Set up {}|Implement {}|Can you put together {}?|we're starting on {} from scratch|"
    "I'd like to develop {}",
    "bug_fix": "Fix {}|{} is broken|{} stopped working yesterday|{} keeps failing, help|there's a bug in {}|"
    "{} gives wrong results since the last release|debug {}|getting errors from {}|{} hangs now and then",
    "refactor": "Refactor {}|clean up {}|{} works but is a mess|simplify {}|speed up {}|modernise {}|"
    "restructure {} without changing behaviour|upgrade {} to the latest version|split {} into smaller parts",
    "docs": "Document {}|write a guide to {}|{} needs a README|write up how {} works for new hires|"
    "the docs for {} are stale|add comments explaining {}|draft a tutorial on {}",
    "question": "How does {} work?|what's the best approach to {}?|explain {} to me|"
    "what are the pros and cons of {}|is {} hard to get right?|curious how people usually do {}",
    "other": "estimate the cost of {}|we're hiring someone for {}|plan the sprint around {}|"
    "who on the team should own {}|just daydreaming about {}",
}


def composed_openings(subjects: Iterable[dict[str, str]], chance: random.Random) -> Iterator[dict[str, str]]:
    for each in subjects:
        for intent in ("new_feature", *chance.sample(list(REQUESTS), 3)):
            text = chance.choice(REQUESTS[intent].split("|")).format(each["subject"])
            # A subject's size is that of building it, and says little about fixing it.
            size = {"complexity": each["complexity"]} if intent == "new_feature" else {}
            yield {"text": text, "domain": each["domain"], "intent": intent, **size}
