"""Tells a follow-up from a new topic."""

import inspect
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from ..state.detections import FollowUpResult
from ..state.vocabulary import DetectorMode
from ..utils.dual import blocking, either, run_sync
from ..utils.errors import InvalidInput
from .history import History, Utterance, read_history, require_text, shorten, transcript
from .local import LocalModel, likeliest
from .steps import Detector, Verdict, ask

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from ..models.llm import Llm

PROMPT = """Is the new message a follow-up? A follow-up continues the subject of the last exchange:
it asks about it, answers the assistant, reacts, or wants a rewrite.
Any other subject is a new topic, even within the same project. Do not answer the message."""

Callback = Callable[[Any, str], bool | Coroutine[Any, Any, bool]]


@runtime_checkable
class FollowUpDetector(Protocol):
    """Implement this for a history in a format of your own."""

    def detect(self, history: Any, query: str) -> FollowUpResult: ...

    async def adetect(self, history: Any, query: str) -> FollowUpResult: ...


class FollowUpVerdict(Verdict):
    is_follow_up: bool


class ChatFollowUpDetector(Detector):
    """Reads LangChain messages, role/content dicts and watsonx Orchestrate messages.

    `detect_follow_up` gets the history and the query as they were passed. `prompt` replaces the LLM's
    instructions; the conversation follows it in a message of its own.
    """

    def __init__(
        self,
        model: "BaseChatModel | Llm | None" = None,
        *,
        mode: DetectorMode = "auto",
        detect_follow_up: Callback | None = None,
        prompt: str = PROMPT,
    ) -> None:
        super().__init__(model, mode=mode)
        self._callback = detect_follow_up
        self._prompt = require_text(prompt, "prompt")

    def detect(self, history: History, query: str) -> FollowUpResult:
        return run_sync(self.adetect(history, query))

    async def adetect(self, history: History, query: str) -> FollowUpResult:
        said, text = read_history(history), require_text(query, "query")
        if not said:
            raise InvalidInput(
                "The history is empty. Pass at least one message from the user or the assistant."
            )
        if self._callback and await _called_back(self._callback, history, query):
            return FollowUpResult(is_follow_up=True, confidence=1, detection_type="detect_follow_up_callback")
        if _picks_option(said, text):
            # Misspelled as in agent-lifecycle-toolkit, whose users compare against it.
            return FollowUpResult(is_follow_up=True, confidence=1, detection_type="choosen_option")
        return await self._decide(
            lambda model: _read(model, said, text), lambda llm: self._consult(llm, said, text)
        )

    async def _consult(self, llm: "Llm", said: Sequence[Utterance], query: str) -> FollowUpResult:
        material = f"{transcript(said[-4:])}\n\nNew message: {shorten(query, 2000)}"
        verdict = await ask(llm, FollowUpVerdict, self._prompt, material)
        return FollowUpResult(**verdict.model_dump(), detection_type="llm")


async def _called_back(callback: Callback, history: History, query: str) -> bool:
    answer = await blocking(callback, history, query)
    if not inspect.iscoroutine(answer):
        return bool(answer)

    def refuse() -> bool:
        answer.close()
        raise InvalidInput("The detect_follow_up callback is async. Call adetect, or pass a plain function.")

    return bool(await either(refuse, lambda: answer))


def _picks_option(said: Sequence[Utterance], query: str) -> bool:
    options = next((each.options for each in reversed(said) if each.role == "assistant"), ())
    return query.casefold() in map(str.casefold, options)


def _read(model: LocalModel, said: Sequence[Utterance], query: str) -> FollowUpResult:
    answer, confidence = likeliest(model.odds("follow_up", query, said))
    return FollowUpResult(is_follow_up=answer == "yes", confidence=confidence, detection_type="local")
