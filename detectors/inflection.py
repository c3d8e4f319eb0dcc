"""Notices when the conversation needs a specialist."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from ..state.detections import InflectionResult
from ..state.vocabulary import Agent, DetectorMode
from ..utils.dual import run_sync
from ..utils.errors import InvalidInput, UnusableReply
from .history import History, Utterance, read_history, require_text, shorten, transcript
from .local import LocalModel, likeliest
from .steps import Detector, Verdict, ask, is_unsure
from .subject import earlier_subject, find_subject

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from ..models.llm import Llm

PROMPT = """Does the new message need a specialist? Do not answer it.
research_depth: it needs sources read, for depth, evidence or a survey.
critique_assumptions: it invites a challenge, or is overconfident about a risky plan.
synthesis_decision: it wants the talk pulled together into a decision or a brief.
none: an ordinary reply will do, as for most messages.
subject: what to research, challenge or decide, in words that stand alone. reasoning: one sentence."""

NEEDS_AGENT = 0.5

_AGENTS: dict[str, Agent] = {
    "research_depth": "research",
    "critique_assumptions": "critique",
    "synthesis_decision": "brief",
}
_READINGS = {
    "none": "reads as something that an ordinary reply can serve",
    "research_depth": "calls for reading sources rather than answering from memory",
    "critique_assumptions": "puts forward a position that is worth testing before you rely on it",
    "synthesis_decision": "asks for the discussion to be drawn to a conclusion",
}


class InflectionVerdict(Verdict):
    inflection_type: Literal["none", "research_depth", "critique_assumptions", "synthesis_decision"]
    subject: str
    reasoning: str


class InflectionDetector(Detector):
    """`confidence` belongs to `inflection_type`, so a clear `none` has a high one. Test `needs_agent`."""

    def __init__(
        self, model: "BaseChatModel | Llm | None" = None, *, mode: DetectorMode = "auto", window: int = 6
    ) -> None:
        super().__init__(model, mode=mode)
        if not isinstance(window, int) or window < 1:
            raise InvalidInput(f"The window is {window!r}. Pass a number of messages, 1 or more.")
        self._window = window

    def detect(
        self, history: History, query: str, *, briefing: str = "", llm_due: bool = True
    ) -> InflectionResult:
        return run_sync(self.adetect(history, query, briefing=briefing, llm_due=llm_due))

    async def adetect(
        self, history: History, query: str, *, briefing: str = "", llm_due: bool = True
    ) -> InflectionResult:
        said, text = read_history(history), require_text(query, "query")
        if not llm_due:
            local = await self._locally(lambda model: _read(model, said, text))
            return local or _undecided("none", "rule", "There is no local model, and no LLM check was due.")
        if not said and self.mode == "llm":
            return _insufficient_context()
        return await self._decide(
            lambda model: _read(model, said, text),
            lambda llm: self._consult(llm, said, text, briefing),
            lambda result: bool(said) and is_unsure(result),
        )

    async def _consult(
        self, llm: "Llm", said: Sequence[Utterance], query: str, briefing: str
    ) -> InflectionResult:
        if not said:
            return _insufficient_context()
        recent = said[max(len(said) - self._window + 1, 0) :]
        material = f"{briefing}\n\n{transcript(recent)}\n\nNew message: {shorten(query, 2000)}".strip()
        try:
            verdict = await ask(llm, InflectionVerdict, PROMPT, material)
        except UnusableReply:
            if self.mode != "llm":
                raise
            return _undecided("parsing_error", "llm", "The model's reply could not be read.")
        kind = verdict.inflection_type
        subject = verdict.subject.strip() or find_subject(said, query, follows=True)
        return _result(kind, verdict.confidence, "llm", verdict.reasoning, subject, said)


def _read(model: LocalModel, said: Sequence[Utterance], query: str) -> InflectionResult:
    kind, confidence = likeliest(model.odds("inflection", query))
    follows = bool(said) and kind != "none" and model.odds("follow_up", query, said)["yes"] >= 0.5
    subject = find_subject(said, query, follows=follows, deciding=kind == "synthesis_decision")
    reasoning = f'"{" ".join(shorten(query, 120).split())}" {_READINGS[kind]}.'
    return _result(kind, confidence, "local", reasoning, subject, said)


def _result(
    kind: str, confidence: float, step: str, reasoning: str, subject: str, said: Sequence[Utterance]
) -> InflectionResult:
    agent = _AGENTS.get(kind)
    return InflectionResult(
        needs_agent=agent is not None and confidence >= NEEDS_AGENT,
        suggested_agent=agent,
        confidence=confidence,
        detection_type=step,
        inflection_type=kind,
        reasoning=reasoning,
        suggested_topic=subject if agent in ("research", "brief") else None,
        suggested_target=subject if agent == "critique" else None,
        context_summary=_summary(subject, said),
    )


def _summary(subject: str, said: Sequence[Utterance]) -> str:
    earlier = earlier_subject(said)
    return f"Now: {subject}." + (f" Before that: {earlier}." if earlier and earlier not in subject else "")


def _insufficient_context() -> InflectionResult:
    return _undecided("insufficient_context", "llm", "The LLM check needs at least two messages.")


def _undecided(kind: str, step: str, reasoning: str) -> InflectionResult:
    return InflectionResult(
        needs_agent=False,
        suggested_agent=None,
        confidence=0,
        detection_type=step,
        inflection_type=kind,
        reasoning=reasoning,
    )
