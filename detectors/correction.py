"""Notices when a later message says that the project is something else. It sees every ordinary turn."""

import re
from typing import TYPE_CHECKING

from ..state.detections import CorrectionResult
from ..state.vocabulary import CONTEXT_VALUES
from ..utils.dual import run_sync
from .changes import (
    Changes,
    ChangesVerdict,
    Context,
    describe,
    exact_changes,
    flatten,
    orders_change,
    read_changes,
    require_context,
)
from .history import require_text
from .local import LocalModel
from .steps import SURE, Detector, ask

if TYPE_CHECKING:
    from ..models.llm import Llm

PROMPT = """Does the message say that the project's own domain, intent or complexity differs from the current
context? A change of tool, plan or fact is no correction, and neither is a new request.
Give a value only for a field that the message corrects. Otherwise say unchanged."""

_ANNOUNCEMENT = re.compile(r"(?:correction|refine) ?[:,-] ?")
_FIELD_FIRST = re.compile(r"(?:project_)?(?:domain|intent|complexity|entities)\b")


class CorrectionVerdict(ChangesVerdict):
    is_correction: bool


class CorrectionDetector(Detector):
    def detect(self, text: str, context: Context | None = None) -> CorrectionResult:
        return run_sync(self.adetect(text, context))

    async def adetect(self, text: str, context: Context | None = None) -> CorrectionResult:
        message, current = flatten(require_text(text, "message")), require_context(context)
        announced = _ANNOUNCEMENT.match(message)
        body = message[announced.end() :] if announced else message
        exact = exact_changes(body)
        # Unannounced, `domain=example.com` and `retries=3` are somebody's configuration.
        if exact and (not exact.problem or (announced and _FIELD_FIRST.match(body))):
            return _correction(exact, 1, "rule")
        return await self._decide(
            lambda model: _read(model, body, current, announced=bool(announced)),
            lambda llm: _consult(llm, message, current),
            self._deserves_llm,
            screen=True,
        )

    def _deserves_llm(self, result: CorrectionResult) -> bool:
        """Only what looks more like a correction than not, so that ordinary turns cost no call."""
        if result.is_correction:
            return not result.problem and (self.mode == "llm" or result.confidence < SURE)
        return result.confidence < 0.5


def _correction(changes: Changes, confidence: float, step: str) -> CorrectionResult:
    return CorrectionResult(
        is_correction=True,
        changes=changes.values,
        problem=changes.problem,
        confidence=confidence,
        detection_type=step,
    )


def _read(model: LocalModel, text: str, context: Context, *, announced: bool) -> CorrectionResult:
    chance = model.odds("correction", text)["yes"]
    if announced:
        sets_field = max(model.odds(f"sets_{field}", text)["yes"] for field in CONTEXT_VALUES)
        names_project = chance > 0.1 or bool(_FIELD_FIRST.match(text))
        chance = max(chance, names_project * min(sets_field, model.odds("review", text)["refine"]))
    if orders_change(text):
        chance = 1
    if chance >= SURE:
        changes = read_changes(model, text, context)
        # One that is meant as a correction is echoed even if it changes nothing.
        meant = bool(changes.values) and (announced or orders_change(text) or text.startswith("actually"))
        if (
            changes.problem
            or meant
            or any(value != context.get(field) for field, value in changes.values.items())
        ):
            return _correction(changes, chance * changes.confidence, "local")
        chance = 1 - changes.confidence  # It only repeats the current context.
    return CorrectionResult(is_correction=False, confidence=1 - chance, detection_type="local")


async def _consult(llm: "Llm", text: str, context: Context) -> CorrectionResult:
    verdict = await ask(llm, CorrectionVerdict, PROMPT, describe(context, text))
    values = {field: value for field, value in verdict.changes().items() if value != context.get(field)}
    if verdict.is_correction and values and verdict.confidence >= SURE:
        return _correction(Changes(values), verdict.confidence, "llm")
    return CorrectionResult(is_correction=False, confidence=verdict.confidence, detection_type="llm")
