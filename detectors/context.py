"""Works out what a project is from its opening message."""

from typing import TYPE_CHECKING

from ..state.detections import ContextResult
from ..state.vocabulary import CONTEXT_VALUES, Complexity, Domain, Intent
from ..utils.dual import run_sync
from .entities import MOST, find_entities, tidy_entities
from .history import require_text, shorten
from .local import LocalModel, likeliest
from .steps import Detector, Verdict, ask

if TYPE_CHECKING:
    from ..models.llm import Llm

PROMPT = """Classify the software project that the message describes. Do not answer the message.
domain: what the project mainly is; other if there is no hint.
intent: new_feature builds, bug_fix repairs, refactor reworks or migrates, docs documents, question asks.
complexity: simple takes hours, medium days, complex weeks.
entities: up to 8 key terms from the message."""

_LONGEST = 6000


class ContextVerdict(Verdict):
    domain: Domain
    intent: Intent
    complexity: Complexity
    entities: list[str]


class ContextDetector(Detector):
    """`confidence` is that of the less certain of domain and intent. Complexity is a rougher guess."""

    def detect(self, text: str) -> ContextResult:
        return run_sync(self.adetect(text))

    async def adetect(self, text: str) -> ContextResult:
        text = shorten(require_text(text, "project description"), _LONGEST)
        return await self._decide(lambda model: _read(model, text), lambda llm: _consult(llm, text))


def _read(model: LocalModel, text: str) -> ContextResult:
    best = {field: likeliest(model.odds(field, text)) for field in CONTEXT_VALUES}
    return ContextResult.model_validate(
        {
            **{field: value for field, (value, _) in best.items()},
            "entities": find_entities(text),
            "confidence": min(best["domain"][1], best["intent"][1]),
            "detection_type": "local",
        }
    )


async def _consult(llm: "Llm", text: str) -> ContextResult:
    verdict = await ask(llm, ContextVerdict, PROMPT, text)
    entities = tidy_entities(verdict.entities)[:MOST] or find_entities(text)
    return ContextResult(**verdict.model_dump(exclude={"entities"}), entities=entities, detection_type="llm")
