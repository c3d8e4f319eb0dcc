"""Reads the reply to "Approve or refine?". It approves only when sure."""

import re
from typing import TYPE_CHECKING, Any, Literal

from ..state.detections import ReviewResult
from ..state.vocabulary import CONTEXT_VALUES
from ..utils.dual import run_sync
from .changes import (
    ChangesVerdict,
    Context,
    demands_change,
    describe,
    exact_changes,
    flatten,
    no_value,
    read_changes,
    require_context,
    with_entities,
)
from .entities import edit_entities
from .history import require_text, shorten
from .local import LocalModel, likeliest
from .steps import SURE_TO_ACT, Detector, ask
from .words import WORD

if TYPE_CHECKING:
    from ..models.llm import Llm

PROMPT = """A person was shown the context detected for their project and asked to approve or refine it.
kind: approve (accepts it all, with no doubt or change), refine (gives a new value), reject (says it is wrong
but gives no value), question, or other.
Give a value only for a field that the message sets, never one that it denies. Otherwise say unchanged."""

_REFINE = re.compile(r"/?refine\b ?[:,-]? ?")
_RESERVATION = re.compile(r"\?|\b(?:but|though|tho|although|except|however|unless|apart from|other than)\b")
_PLAIN_REPLIES: dict[str, Literal["approve", "reject"]] = {
    **dict.fromkeys(("approve", "/approve", "approved", "yes", "y"), "approve"),
    **dict.fromkeys(("reject", "refine", "/refine", "no", "n"), "reject"),
}


class ReviewVerdict(ChangesVerdict):
    kind: Literal["approve", "refine", "reject", "question", "other"]


class ReviewDetector(Detector):
    def detect(self, reply: str, context: Context | None = None) -> ReviewResult:
        return run_sync(self.adetect(reply, context))

    async def adetect(self, reply: str, context: Context | None = None) -> ReviewResult:
        reply, current = require_text(reply, "reply"), require_context(context)
        text = flatten(reply)
        if kind := _PLAIN_REPLIES.get(text.rstrip(" .!:")):
            return ReviewResult(kind=kind, confidence=1, detection_type="rule")
        if prefix := _REFINE.match(text):
            text = text[prefix.end() :]
        if exact := exact_changes(text):
            return _refinement(exact.values, exact.problem, 1, "rule")

        entities, text = edit_entities(text, current.get("entities") or []) or (None, text)
        if entities is not None and not WORD.search(text):
            return _refinement({"entities": entities}, None, 1, "rule")
        result = await self._decide(
            lambda model: _read(model, text, current, whole=model.reads_whole(reply), refines=bool(prefix)),
            lambda llm: _consult(llm, shorten(reply, 4000), current),
        )
        if entities is not None and result.kind != "invalid":
            return _refinement(
                with_entities(result.changes, entities), None, result.confidence, result.detection_type
            )
        if prefix and result.kind in ("approve", "other"):
            return _refinement({}, no_value(), result.confidence, result.detection_type)
        return result


def _refinement(values: dict[str, Any], problem: str | None, confidence: float, step: str) -> ReviewResult:
    kind = "invalid" if problem else "refine"
    return ReviewResult(
        kind=kind, changes=values, problem=problem, confidence=confidence, detection_type=step
    )


def _read(model: LocalModel, text: str, context: Context, *, whole: bool, refines: bool) -> ReviewResult:
    odds = model.odds("review", text)
    kind, confidence = likeliest(odds)
    sets_field = max(model.odds(f"sets_{field}", text)["yes"] for field in CONTEXT_VALUES) >= 0.5
    if kind == "refine" or (demands_change(text) and kind != "question") or (refines and sets_field):
        changes = read_changes(model, text, context)
        confidence = changes.confidence * (
            1 if refines or changes.problem or demands_change(text) else odds["refine"]
        )
        return _refinement(changes.values, changes.problem, confidence, "local")
    if kind == "approve" and (
        confidence < SURE_TO_ACT or sets_field or not whole or _RESERVATION.search(text)
    ):
        kind, confidence = "other", odds["other"]
    return ReviewResult.model_validate({"kind": kind, "confidence": confidence, "detection_type": "local"})


async def _consult(llm: "Llm", reply: str, context: Context) -> ReviewResult:
    verdict = await ask(llm, ReviewVerdict, PROMPT, describe(context, reply))
    kind, values = verdict.kind, verdict.changes()
    if kind == "approve":  # Models like to repeat the current values, which changes nothing.
        values = {field: value for field, value in values.items() if value != context.get(field)}
    if values and kind in ("approve", "refine"):
        return _refinement(values, None, verdict.confidence, "llm")
    if kind == "refine":
        kind = "reject"
    elif kind == "approve" and (verdict.confidence < SURE_TO_ACT or demands_change(flatten(reply))):
        kind = "other"
    return ReviewResult(kind=kind, confidence=verdict.confidence, detection_type="llm")
