"""Reads the reply to an offer to run a specialist. It confirms only when sure."""

import re
from typing import TYPE_CHECKING, Literal

from ..state.detections import ConfirmationResult
from ..utils.dual import run_sync
from .history import require_text, shorten
from .local import LocalModel, likeliest
from .rider import find_rider
from .steps import SURE_TO_ACT, Detector, Verdict, ask

if TYPE_CHECKING:
    from ..models.llm import Llm

PROMPT = """The assistant made an offer. Classify the reply.
confirm: says to do this very thing now. decline: refuses or postpones it.
clarify: asks about the offer itself. ignore: anything else, even if it starts like a yes or a no.
rider: a condition that comes with a confirm, in the person's words; otherwise empty."""

_PLAIN_REPLIES: dict[str, Literal["confirm", "decline"]] = {
    "yes": "confirm",
    "y": "confirm",
    "no": "decline",
    "n": "decline",
}
_AGENT = re.compile(r"\b(research|critique|brief)\b")
# As the thing asked for: "run the brief" names a specialist, "keep it brief" and "recent research" don't.
_AGENT_WANTED = re.compile(
    r"(?:\b(?:run|do|start|try|write|want|prefer|rather|with|use|me|make it)(?: have)?(?: the| an?| some)? "
    r"(?!(?<=make it )brief)|^(?=\w+ (?:instead|please|first|it)\b))(research|critique|brief)\b"
    r"(?! (?:summary|overview|list|note|papers?|from|we|you))"
    r"|\b(research|critique|brief)(?: it| this| that)? instead\b"
)


class ConfirmationVerdict(Verdict):
    intent: Literal["confirm", "decline", "clarify", "ignore"]
    rider: str


class ConfirmationDetector(Detector):
    """The first specialist that `offer` names is taken to be the one on offer."""

    def detect(self, offer: str, reply: str) -> ConfirmationResult:
        return run_sync(self.adetect(offer, reply))

    async def adetect(self, offer: str, reply: str) -> ConfirmationResult:
        offer, reply = require_text(offer, "offer"), shorten(require_text(reply, "reply"), 4000)
        if intent := _PLAIN_REPLIES.get(reply.lower().rstrip(" .!")):
            return ConfirmationResult(intent=intent, confidence=1, detection_type="rule")
        return await self._decide(
            lambda model: _read(model, offer, reply), lambda llm: _consult(llm, offer, reply)
        )


def _wants_another(offer: str, reply: str) -> bool:
    offered = _AGENT.search(offer.lower())
    wanted = {match[1] or match[2] for match in _AGENT_WANTED.finditer(reply.lower())}
    return bool(offered and wanted and offered[1] not in wanted)


def _read(model: LocalModel, offer: str, reply: str) -> ConfirmationResult:
    odds = model.odds("confirmation", reply)
    if _wants_another(offer, reply):
        # As an ordinary turn, the message can earn a card for the specialist that it does want.
        odds["ignore"] += odds.pop("confirm") + odds.pop("decline")
    intent, confidence = likeliest(odds)
    if intent == "confirm" and (confidence < SURE_TO_ACT or not model.reads_whole(reply)):
        # Both of these leave the card standing, so a plainer yes can still start it.
        intent, confidence = likeliest({each: odds[each] for each in ("ignore", "clarify")})
    return ConfirmationResult.model_validate(
        {
            "intent": intent,
            "rider": find_rider(reply) if intent == "confirm" else None,
            "confidence": min(confidence, 1),
            "detection_type": "local",
        }
    )


async def _consult(llm: "Llm", offer: str, reply: str) -> ConfirmationResult:
    verdict = await ask(llm, ConfirmationVerdict, PROMPT, f"Offer: {shorten(offer, 600)}\nReply: {reply}")
    intent, confidence = verdict.intent, verdict.confidence
    if intent == "confirm" and (confidence < SURE_TO_ACT or _wants_another(offer, reply)):
        intent, confidence = "ignore", 1 - confidence
    rider = verdict.rider.strip() if intent == "confirm" else ""
    return ConfirmationResult(intent=intent, rider=rider or None, confidence=confidence, detection_type="llm")
