"""How often the claim check stops a falsified sentence, and how often it stops a true one.

python benchmarks/claims.py --data DIR, where DIR has corpus/. Each claim is checked against its own passage
and seven others from the same document. The baseline accepts a claim if a passage has 60% of its words.
"""

import argparse
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from segue.nodes.grounding.claims import Evidence
from segue.nodes.grounding.sentences import plain, sentences
from segue.sources.lexical import terms
from segue.sources.library import read_file
from segue.sources.passages import location, spans
from segue.state.records import Citation

NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+\d*\b")
NUMBER = re.compile(r"(?<![\w.,/\[-])\d+(?![\w/\]-]|[.,]\d)")
NEGATION = re.compile(r"(?<=\w) not\b(?! only)|(?<=can)(?:not|'t)\b|(?<!wo)(?<!ca)n't\b| never\b")
AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|must|should|will)\b(?!'| not)")
OPPOSITES = {
    "before": "after", "higher": "lower", "increased": "decreased", "enable": "disable", "more": "less",
    "maximum": "minimum", "same": "different", "new": "old", "common": "rare", "supports": "rejects",
}  # fmt: skip
WEAKER = {"all": "some", "must": "may", "can": "must", "may": "will", "only": "also", "most": "all"}
INVENTIONS = (
    "which cuts the monthly bill sharply",
    "as independent auditors have confirmed",
    "although regulators have banned this practice",
    "and it is free",
)


class Case(NamedTuple):
    sentence: str
    passages: list[Citation]
    """The first one has the sentence."""


Mutation = Callable[[Case, random.Random], str | None]


def replace_one(
    pattern: re.Pattern[str], text: str, new: Callable[[str], str], rng: random.Random
) -> str | None:
    if not (matches := list(pattern.finditer(text))):
        return None
    match = rng.choice(matches)
    return text[: match.start()] + new(match[0]) + text[match.end() :]


def from_table(table: dict[str, str]) -> Mutation:
    pattern = re.compile(rf"\b(?:{'|'.join(table)})\b")
    return lambda case, rng: replace_one(pattern, case.sentence, table.__getitem__, rng)


def from_nearby(pattern: re.Pattern[str]) -> Mutation:
    def mutate(case: Case, rng: random.Random) -> str | None:
        nearby = pattern.findall(plain(case.passages[0]["quote"]))
        others = sorted(word for word in set(nearby) if word not in case.sentence)
        return replace_one(pattern, case.sentence, lambda _: rng.choice(others), rng) if others else None

    return mutate


def exchange_names(case: Case, rng: random.Random) -> str | None:
    names = sorted(set(NAME.findall(case.sentence)))
    if len(names) < 2:
        return None
    one, other = rng.sample(names, 2)
    return NAME.sub(lambda match: {one: other, other: one}.get(match[0], match[0]), case.sentence)


def drop_condition(case: Case, _: random.Random) -> str | None:
    match = re.fullmatch(r"(?:If|When|Unless) [^,]+, (\w)([^,]+)", case.sentence)
    return match[1].upper() + match[2] if match else None


MUTATIONS: dict[str, Mutation] = {
    "a new number": lambda case, rng: replace_one(
        NUMBER, case.sentence, lambda old: str(int(old) + rng.randint(1, 9)), rng
    ),
    "another number from the passage": from_nearby(NUMBER),
    "a new name": lambda case, rng: replace_one(
        NAME, case.sentence, lambda _: rng.choice(["Azure", "Kafka", "Lisbon", "Novak"]), rng
    ),
    "another name from the passage": from_nearby(NAME),
    '"not" added': lambda case, rng: replace_one(AUXILIARY, case.sentence, lambda old: f"{old} not", rng),
    '"not" removed': lambda case, rng: replace_one(NEGATION, case.sentence, lambda _: "", rng),
    "an opposite": from_table(OPPOSITES),
    "an invented clause": lambda case, rng: f"{case.sentence[:-1]}, {rng.choice(INVENTIONS)}.",
    "a condition dropped": drop_condition,
    "two names exchanged": exchange_names,
    "all, must, only and the like changed": from_table(WEAKER),
}


def passages_of(path: Path) -> list[Citation]:
    document = read_file(path)
    return [
        {
            "source": path.name,
            "location": location(document, span),
            "quote": document.text[span.start : span.end],
        }
        for span in spans(document)
    ]


def with_others(passages: list[Citation], index: int, rng: random.Random) -> list[Citation]:
    others = passages[:index] + passages[index + 1 :]
    return [passages[index], *rng.sample(others, min(7, len(others)))]


def corpus_cases(corpus: Path, rng: random.Random) -> Iterator[Case]:
    for path in sorted(corpus.iterdir()):
        passages = passages_of(path)
        for index in rng.sample(range(len(passages)), min(4, len(passages))):
            found = sentences(plain(passages[index]["quote"]))
            prose = [each for each in found if re.fullmatch(r"[A-Z](?:[^\s|{]+ ){8,35}\S+\.", each)]
            if prose:
                yield Case(rng.choice(prose), with_others(passages, index, rng))


def paraphrase_cases(corpus: Path, split: str, rng: random.Random) -> Iterator[Case]:
    rows = tomllib.loads(Path(__file__).with_name("claim_paraphrases.toml").read_text(encoding="utf-8"))[
        split
    ]
    for name, words, paraphrase in rows:
        passages = passages_of(corpus / name)
        index = next(i for i, each in enumerate(passages) if words in " ".join(plain(each["quote"]).split()))
        yield Case(paraphrase, with_others(passages, index, rng))


def stopped(claim: str, passages: list[Citation]) -> tuple[bool, bool]:
    words = set(terms(claim))
    overlap = max(len(words & set(terms(passage["quote"]))) for passage in passages)
    return Evidence(passages).check(claim).status != "supported", overlap < 0.6 * len(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1, help="the check was tuned on seed 0")
    arguments = parser.parse_args()
    rng, corpus = random.Random(arguments.seed), arguments.data / "corpus"
    results: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for case in corpus_cases(corpus, rng):
        results["true: the sentence itself"].append(stopped(*case))
        for name, mutate in MUTATIONS.items():
            if claim := mutate(case, rng):
                results[f"false: {name}"].append(stopped(claim, case.passages))
    for split in ("tuning", "held_back"):
        for case in paraphrase_cases(corpus, split, rng):
            results[f"true: a paraphrase ({split.replace('_', ' ')})"].append(stopped(*case))
            claims = filter(None, (mutate(case, rng) for mutate in list(MUTATIONS.values())[:6]))
            if split == "held_back" and not stopped(*case)[0]:
                row = results["false: an accepted paraphrase with a number, name or “not” changed"]
                row += [stopped(claim, case.passages) for claim in claims]
    print("| Claim | Cases | Stopped by the check | Stopped by word overlap |\n|---|---|---|---|")
    for name in sorted(results, key=lambda name: not name.startswith("true")):
        ours, baseline = (sum(column) / len(column) for column in zip(*results[name], strict=True))
        print(f"| {name} | {len(results[name])} | {ours:.1%} | {baseline:.1%} |")


if __name__ == "__main__":
    main()
