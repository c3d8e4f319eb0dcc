"""From a model's name in the settings to an `Llm`. Nothing is loaded until text must be generated."""

from langchain_core.language_models import BaseChatModel

from ..utils.errors import InvalidSetting
from ..utils.settings import Settings
from . import embedded
from .endpoints import without_proxy_on_loopback
from .llm import DEFAULT_CONTEXT_TOKENS, Llm

HOSTED_CONTEXT_TOKENS = 128_000
OPENAI_URL = "https://api.openai.com/v1"


def named_llm(name: str, settings: Settings) -> Llm:
    provider, _, model = name.partition(":")
    if provider == "embedded":
        return Llm(
            lambda: embedded.chat_model(model or embedded.DEFAULT_MODEL, settings.cache_dir),
            name="The embedded model",
            embedded=True,
            context_tokens=embedded.CONTEXT_TOKENS,
        )
    key, url = settings.openai_api_key, settings.openai_base_url
    return Llm(
        lambda: _openai(model, settings),
        name=f"The model {model} at {url or 'api.openai.com'}",
        context_tokens=settings.context_tokens or (None if url else HOSTED_CONTEXT_TOKENS),
        secrets=[key.get_secret_value()] if key else [],
        hides_schema=bool(url),
    )


def _openai(model: str, settings: Settings) -> BaseChatModel:
    from langchain_openai import ChatOpenAI  # Takes seconds to import.
    from pydantic import SecretStr

    key, url = settings.openai_api_key, settings.openai_base_url
    if not (key or url):
        raise InvalidSetting(f"The model openai:{model} needs OPENAI_API_KEY or OPENAI_BASE_URL. Set one.")
    # Ollama ignores the `max_completion_tokens` that ChatOpenAI sends, and lets a small model run on.
    # OpenAI's own recent models, also behind a proxy, reject the older `max_tokens`.
    self_hosted = bool(url) and not model.startswith(("gpt-", "o1", "o3", "o4"))
    return ChatOpenAI(
        model=model,
        # Always given: the client would take an empty OPENAI_BASE_URL, or an old OPENAI_API_BASE, as the URL.
        base_url=url or OPENAI_URL,
        api_key=key or SecretStr("unused"),
        # There is no timeout by default. The client retries 429, 5xx and timeouts, honouring Retry-After.
        timeout=settings.timeout,
        # For a stream that sends only keep-alives. It counts from the first attempt, so it spans the retries.
        stream_chunk_timeout=(settings.timeout + 10) * (settings.max_retries + 1),
        max_retries=settings.max_retries,
        stream_usage=True,
        require_finish_signal=True,
        use_responses_api=False if url else None,
        extra_body={"max_tokens": _reply_tokens(settings)} if self_hosted else None,
        **without_proxy_on_loopback(url or OPENAI_URL),
    )


def _reply_tokens(settings: Settings) -> int:
    """Prompts leave a quarter of the window free, and vLLM refuses a limit that doesn't fit beside them."""
    return (settings.context_tokens or DEFAULT_CONTEXT_TOKENS) // 4
