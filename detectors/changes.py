"""Reads which fields of the context a message sets. Review replies and corrections share this."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from ..state.vocabulary import CONTEXT_VALUES, Complexity, Domain, Intent
from ..utils.errors import InvalidInput
from .entities import split_entities, tidy_entities
from .history import shorten
from .local import LocalModel, likeliest
from .steps import SURE, Verdict

Context = Mapping[str, Any]

_GUESSWORK = 0.2
_FIELD = "domain|intent|complexity"
_KEY = re.compile(rf"(?:^|[,;\s])(?:project[_ ]|detected[_ ])?(?:(\w+) ?=|({_FIELD}|entities) ?:) ?")
_ORDER = re.compile(
    rf"(?:please )?(?:(?:change|set|switch|update) (?:the )?(?:project )?({_FIELD}) to"
    rf"|(?:the )?({_FIELD}) should be) (?:an? )?(\w+(?:[ -]\w+)?)(?:,? please)?[.!]*"
)
_DEMAND = re.compile(rf"\b({_FIELD}) ?(?:=|->|(?:should be|must be|needs to be|to)\b) ?(?:an? )?([\w -]+)")
_COMPARISONS = {
    1: re.compile(r"\b(?:harder|bigger|larger|more (?:complex|complicated|difficult|involved))\b"),
    -1: re.compile(r"\b(?:easier|simpler|smaller|less (?:complex|complicated|difficult|involved))\b"),
}


class Changes(NamedTuple):
    values: dict[str, Any]
    problem: str | None = None
    confidence: float = 1


class ChangesVerdict(Verdict):
    domain: Domain | Literal["unchanged"]
    intent: Intent | Literal["unchanged"]
    complexity: Complexity | Literal["unchanged"]

    def changes(self) -> dict[str, Any]:
        return {field: value for field in CONTEXT_VALUES if (value := getattr(self, field)) != "unchanged"}


def require_context(context: Context | None) -> Context:
    if context is not None and not isinstance(context, Mapping):
        raise InvalidInput("The context is not a mapping. Pass a dict of its current fields, or None.")
    return context or {}


def describe(context: Context, message: str) -> str:
    """The material for the LLM step."""
    current = {field: context[field] for field in (*CONTEXT_VALUES, "entities") if field in context}
    return f"Current context: {json.dumps(current, default=str)}\nMessage: {message}"


def flatten(text: str) -> str:
    """Lower case with single spaces, and short enough for the rules to stay fast."""
    return " ".join(shorten(text, 2000).lower().replace("’", "'").split()).strip("`\"'* ")


def no_value() -> str:
    valid = "; ".join(f"{field}: {', '.join(values)}" for field, values in CONTEXT_VALUES.items())
    return f"That names no value that I know. Choose from {valid}."


def exact_changes(text: str) -> Changes | None:
    """Reads flattened text that is nothing but `field=value` pairs, or a plain order to set one field."""
    if order := _ORDER.fullmatch(text):
        field = order[1] or order[2]
        value = _value(field, order[3].removesuffix(" please"))
        return Changes({field: value}) if value else None
    lead, *parts = _KEY.split(text)
    if lead or not parts:
        return None
    values: dict[str, Any] = {}
    for assigned, labelled, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        field, given = assigned or labelled, rest.removesuffix(" and").strip(" ,;.!\"'")
        if field == "entities":
            values[field] = split_entities(given)
        elif field not in CONTEXT_VALUES:
            return Changes({}, f'"{field}" is not a field. Use domain, intent, complexity or entities.')
        elif value := _value(field, given):
            values[field] = value
        elif labelled or _leading_value(field, given):
            return None  # A sentence rather than a pair: "domain=web since it runs in a browser".
        else:
            return Changes({}, _unknown(field, given))
    return Changes(values)


def demands_change(text: str) -> bool:
    return any(_leading_value(field, given) for field, given in _DEMAND.findall(text))


def read_changes(model: LocalModel, text: str, context: Context) -> Changes:
    """The values that free text sets, given that it sets some."""
    flat = flatten(text)
    mentioned = {field: model.odds(f"sets_{field}", text)["yes"] for field in CONTEXT_VALUES}
    demanded = dict(_DEMAND.findall(flat))
    fields = [field for field, chance in mentioned.items() if chance >= 0.5 or field in demanded]
    values: dict[str, Any] = {}
    confidence = 1.0
    for field in fields or [likeliest(mentioned)[0]]:
        stated = _leading_value(field, demanded.get(field, "")) or _declared(field, flat)
        if value := stated or _relative(field, flat, context):
            values[field] = value
            continue
        odds = model.odds(field, text)
        allowed = {value: chance for value, chance in odds.items() if not _is_denied(value, flat)} or odds
        value, chance = likeliest(allowed)
        chance /= sum(allowed.values())
        if field in demanded and (chance < SURE or value == "other"):
            return Changes({}, _unknown(field, demanded[field].strip()))
        values[field] = value
        confidence *= chance * (1 if field in demanded else mentioned[field])
    # A lone word is offered as a value, so it had better be close to one.
    if confidence < (_GUESSWORK if " " in flat else SURE):
        return Changes({}, no_value(), confidence)
    return Changes(values, None, confidence)


def with_entities(values: dict[str, Any], entities: list[str] | None) -> dict[str, Any]:
    return values if entities is None else {**values, "entities": tidy_entities(entities)}


def orders_change(text: str) -> bool:
    """Only the imperative: "the complexity should be linear" is about an algorithm."""
    order = _ORDER.fullmatch(text)
    return bool(order and order[1])


def _spelling(value: str) -> str:
    return value.replace("_", "[ _-]?")


def _value(field: str, given: str) -> str | None:
    letters = re.sub(r"[\s_-]", "", given)
    return next((value for value in CONTEXT_VALUES[field] if value.replace("_", "") == letters), None)


def _leading_value(field: str, given: str) -> str | None:
    return next((value for value in CONTEXT_VALUES[field] if re.match(rf"{_spelling(value)}\b", given)), None)


def _declared(field: str, text: str) -> str | None:
    """The value in "it's a data project", whatever other values the sentence goes on to mention."""
    subject = r"\b(?:it'?s|it is|this is) (?:actually |really |mainly |mostly |more of )?an? "
    found = [v for v in CONTEXT_VALUES[field] if re.search(rf"{subject}{_spelling(v)} project\b", text)]
    return found[0] if len(found) == 1 and not re.search(r"\b(?:said|think|thought|if)\b", text) else None


def _is_denied(value: str, text: str) -> bool:
    denial = r"(?:\bnot|n't|\binstead of|\brather than) (?:really )?(?:an? )?"
    return bool(re.search(rf"{denial}{_spelling(value)}\b", text))


def _relative(field: str, text: str, context: Context) -> str | None:
    """One step from the current complexity, for "a bit harder than that"."""
    scale = CONTEXT_VALUES["complexity"]
    if field != "complexity" or context.get(field) not in scale:
        return None
    if re.search(r"\b(?:much|way|far|lot|not|simple|medium)\b|n't", text):
        return None
    steps = [step for step, pattern in _COMPARISONS.items() if pattern.search(text)]
    return scale[min(max(scale.index(context[field]) + steps[0], 0), 2)] if len(steps) == 1 else None


def _unknown(field: str, given: str) -> str:
    return f'"{shorten(given, 60)}" is not a valid {field}. Choose from: {", ".join(CONTEXT_VALUES[field])}.'
