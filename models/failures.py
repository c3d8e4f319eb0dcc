"""Turns whatever a chat model raised into one line that names the cause and the fix."""

import re
from collections.abc import Iterable

from langchain_core import exceptions as provider

from ..utils.errors import ContextOverflow, ModelError, UnusableReply

# LangChain knows OpenAI's wording; llama.cpp, vLLM and Ollama each have their own.
_OVERFLOW = re.compile(r"context[ _](length|size|window)|maximum context|too many tokens", re.IGNORECASE)
# llama.cpp and some proxies answer 500 for a feature that they lack.
_FEATURE = re.compile(r"response_format|json_schema|\btools?\b")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@|\bsk-[\w*-]+")


class CutShort(ModelError):
    """The reply broke off midway. The HTTP client doesn't retry that, so `Llm` does."""


class Rejected(ModelError):
    """The server refused the request as malformed, perhaps for a feature that it lacks."""


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def explain(error: Exception, name: str, secrets: Iterable[str]) -> ModelError:
    detail = _detail(error, secrets)
    kind = type(error).__name__
    status = getattr(error, "status_code", None)
    if isinstance(error, provider.ContextOverflowError) or (status != 429 and _OVERFLOW.search(detail)):
        return ContextOverflow(
            f"The prompt does not fit the context window of {name}. "
            "Shorten the message, or set SEGUE_CONTEXT_TOKENS to the model's real window."
        )
    if status == 401:
        return ModelError(f"{name} rejected the API key (HTTP {status}). Check OPENAI_API_KEY.")
    if status == 403:
        return ModelError(f"{name} denied access (HTTP 403: {detail}). Check OPENAI_API_KEY and SEGUE_MODEL.")
    if status == 404:
        return ModelError(f"{name} was not found ({detail}). Check SEGUE_MODEL and OPENAI_BASE_URL.")
    if status == 429:
        return ModelError(f"{name} is rate limited or out of quota (HTTP 429: {detail}). Wait, then retry.")
    if status in (400, 422, 501) or (status and _FEATURE.search(detail)):
        return Rejected(f"{name} rejected the request (HTTP {status}: {detail}). Check SEGUE_MODEL.")
    if status:
        return ModelError(f"{name} failed (HTTP {status}: {detail}). Retry in a moment.")
    if isinstance(error, provider.ModelTimeoutError | TimeoutError) or "Timeout" in kind:
        return ModelError(f"{name} timed out. Retry, or raise SEGUE_TIMEOUT.")
    if isinstance(error, provider.IncompleteStreamError) or _was_dropped(error):
        return CutShort(f"{name} broke off its reply midway. Retry in a moment.")
    if isinstance(error, provider.ModelConnectionError):
        return ModelError(f"{name} cannot be reached. Check that it is running, and check OPENAI_BASE_URL.")
    if isinstance(error, provider.ModelRefusalError) or kind == "ContentFilterFinishReasonError":
        return UnusableReply(f"{name} refused to answer. Rephrase the message.")
    if kind == "LengthFinishReasonError":
        return UnusableReply(
            f"{name} ran out of room for its reply. Raise SEGUE_CONTEXT_TOKENS if it has more."
        )
    if isinstance(error, provider.OutputParserException):
        return UnusableReply(f"{name} gave a reply that could not be read. Retry, or use a larger model.")
    return ModelError(f"{name} failed ({kind}: {detail}). Retry, or check SEGUE_MODEL and OPENAI_BASE_URL.")


def _was_dropped(error: BaseException | None) -> bool:
    """By name, since each provider's client wraps its own HTTP library."""
    if error is None:
        return False
    return type(error).__name__ in ("RemoteProtocolError", "ReadError") or _was_dropped(error.__cause__)


def _detail(error: Exception, secrets: Iterable[str]) -> str:
    """The server's own words, less any key that it echoed: LangGraph stores a failed task's error."""
    body = getattr(error, "body", None)
    text = str(body.get("message", body)) if isinstance(body, dict) else str(error)
    for secret in secrets:
        text = text.replace(secret, "***")
    return " ".join(_CREDENTIALS.sub("***", text).split())[:200]
