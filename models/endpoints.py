"""Options for `ChatOpenAI` that depend on where the endpoint is."""

from typing import Any
from urllib.parse import urlsplit


def without_proxy_on_loopback(url: str) -> dict[str, Any]:
    """The HTTP client would send even loopback calls, prompts and all, through `HTTP_PROXY`."""
    if urlsplit(url).hostname not in ("127.0.0.1", "localhost", "::1"):
        return {}
    from openai import DefaultAsyncHttpxClient, DefaultHttpxClient

    return {
        "http_client": DefaultHttpxClient(trust_env=False),
        "http_async_client": DefaultAsyncHttpxClient(trust_env=False),
    }
