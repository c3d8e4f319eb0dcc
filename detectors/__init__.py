"""The detectors. Each works alone, without a graph, and without an LLM."""

from .confirmation import ConfirmationDetector
from .context import ContextDetector
from .correction import CorrectionDetector
from .follow_up import ChatFollowUpDetector, FollowUpDetector
from .inflection import InflectionDetector
from .review import ReviewDetector

__all__ = [
    "ChatFollowUpDetector",
    "ConfirmationDetector",
    "ContextDetector",
    "CorrectionDetector",
    "FollowUpDetector",
    "InflectionDetector",
    "ReviewDetector",
]
