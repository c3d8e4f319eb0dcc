"""Chooses between the local model and the LLM, the last two steps of every detector."""

import logging
import threading
from collections.abc import Awaitable, Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar, get_args

from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import BaseModel, Field, field_validator

from ..state.detections import Detection
from ..state.vocabulary import DetectorMode
from ..utils.dual import blocking
from ..utils.errors import InvalidInput, ModelError
from .local import LocalModel, local_model

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from ..models.llm import Llm

log = logging.getLogger(__name__)
_first_try = threading.Lock()

SURE = 0.7
"""Below this the local model is unsure, and `auto` asks the LLM."""
SURE_TO_ACT = 0.8
"""The least confidence at which a reply approves the context or starts a specialist."""

Result = TypeVar("Result", bound=Detection)
Answer = TypeVar("Answer", bound=BaseModel)


class Verdict(BaseModel):
    """The base of the LLM's answers. It has no bounds in its schema, since some servers reject them."""

    confidence: float = Field(description="From 0 to 1", allow_inf_nan=False)

    @field_validator("confidence")
    @classmethod
    def _as_fraction(cls, value: float) -> float:
        return min(max(value / 100 if value > 1 else value, 0), 1)


async def ask(llm: "Llm", schema: type[Answer], instructions: str, material: str) -> Answer:
    return await llm.structured(schema, [SystemMessage(instructions), HumanMessage(material)])


def is_unsure(result: Detection) -> bool:
    return result.confidence < SURE


class Detector:
    def __init__(self, model: "BaseChatModel | Llm | None" = None, *, mode: DetectorMode = "auto") -> None:
        if mode not in get_args(DetectorMode):
            raise InvalidInput(f"{mode!r} is not a detector mode. Use auto, local or llm.")
        if mode == "llm" and model is None:
            raise InvalidInput("The llm mode needs a chat model. Pass one, or use the auto or local mode.")
        self.mode: DetectorMode = mode
        self._llm: Llm | None = None
        if model is not None and mode != "local":
            from ..models import llm  # Local detection should not pay for this import.

            wrapped = llm.Llm.of(model)
            self._llm = None if wrapped.embedded and mode == "auto" else wrapped

    async def _locally(self, read: Callable[[LocalModel], Result]) -> Result | None:
        """None if the encoder can't be had and an LLM can stand in for it."""
        model = await blocking(_model_if_available if self._llm else local_model)
        return await blocking(read, model) if model else None

    async def _decide(
        self,
        read: Callable[[LocalModel], Result],
        consult: Callable[["Llm"], Awaitable[Result]],
        unsure: Callable[[Result], bool] = is_unsure,
        *,
        screen: bool = False,
    ) -> Result:
        """With `screen`, the local model picks the messages that reach the LLM even in `llm` mode."""
        if self._llm is None:
            return await blocking(lambda: read(local_model()))
        local = await self._locally(read) if self.mode == "auto" or screen else None
        if local and not unsure(local):
            return local
        try:
            return await consult(self._llm)
        except ModelError as error:
            local = local or await self._locally(read)
            if local is None:
                raise
            _say_once(f"The local detector's answer stands, as the LLM step failed. {error}")
            return local


def _model_if_available() -> LocalModel | None:
    with _first_try:
        return _try_once()


@cache
def _try_once() -> LocalModel | None:
    """A failed download is not tried again in this process, or every turn would wait for it."""
    try:
        return local_model()
    except ModelError as error:
        log.warning("%s For now the detectors use the chat model.", error)
        return None


@lru_cache(maxsize=32)
def _say_once(notice: str) -> None:
    log.warning(notice)
