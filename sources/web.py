"""Web search through ddgs, Tavily or SearXNG."""

from typing import TYPE_CHECKING, Any

import httpx

from ..utils.errors import SourceError
from .addresses import web_url
from .deadline import within
from .protocol import Hit

if TYPE_CHECKING:
    from ..utils.settings import Settings

MAX_SECONDS = 30
# Tavily rejects a longer query, and more results than this.
MAX_QUERY_CHARS = 400
MAX_RESULTS = 20

_OUT_OF_CREDIT = "The plan's limit is reached; see your Tavily account."
_ADVICE = {
    ("Tavily", 401): "Check TAVILY_API_KEY.",
    ("Tavily", 403): "Check what the key is allowed to do.",
    ("Tavily", 432): _OUT_OF_CREDIT,
    ("Tavily", 433): _OUT_OF_CREDIT,
    ("SearXNG", 403): "Add json to search.formats in its settings.yml.",
}


def search_web(settings: "Settings", query: str, limit: int) -> list[Hit]:
    query = " ".join(query.split())[:MAX_QUERY_CHARS]
    if not query or limit < 1:
        return []
    engine = {"ddgs": _ddgs, "tavily": _tavily, "searxng": _searxng}[settings.search]
    hits = within(MAX_SECONDS, settings.search, lambda: engine(settings, query, min(limit, MAX_RESULTS)))
    return hits[:limit]


def _ddgs(_settings: "Settings", query: str, limit: int) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        return _hits(DDGS().text(query, max_results=limit), "href", "body")
    except DDGSException as error:
        if str(error) == "No results found.":  # It says the same when every engine has refused.
            raise SourceError(
                "The web search found nothing, or its engines refused. Retry, or set SEGUE_SEARCH."
            ) from None
        raise SourceError(
            f"The ddgs search failed ({_one_line(error, 120)}). Check the connection, or set SEGUE_SEARCH."
        ) from error


def _tavily(settings: "Settings", query: str, limit: int) -> list[Hit]:
    if not settings.tavily_api_key:
        raise SourceError("Tavily needs a key. Set TAVILY_API_KEY.")
    headers = {"Authorization": f"Bearer {settings.tavily_api_key.get_secret_value().strip()}"}
    body = {"query": query, "max_results": limit}
    reply = _ask("Tavily", "POST", settings.tavily_url, headers=headers, json=body)
    return _hits(reply["results"], "url", "content")


def _searxng(settings: "Settings", query: str, _limit: int) -> list[Hit]:
    if not settings.searxng_url:
        raise SourceError("SearXNG needs an address. Set SEGUE_SEARXNG_URL.")
    reply = _ask("SearXNG", "GET", settings.searxng_url, params={"q": query, "format": "json"})
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise SourceError("SearXNG found nothing, and some of its engines did not answer. Try again later.")
    return _hits(reply["results"], "url", "content")


def _ask(engine: str, method: str, base: object, **options: Any) -> dict[str, Any]:
    """The user chose this address, so it may be a private one."""
    url = str(base).rstrip("/").removesuffix("/search") + "/search"
    try:
        response = httpx.request(method, url, timeout=MAX_SECONDS, follow_redirects=True, **options)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        # Only the error's type is passed on, because its text can repeat the key.
        problem = (
            f"{engine} could not be reached ({type(error).__name__}). Check its address and the connection."
        )
        raise SourceError(problem) from None
    if not response.is_success:
        advice = _ADVICE.get((engine, response.status_code), "Try again later.")
        raise SourceError(f"{engine} answered {response.status_code}. {advice}")
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if not isinstance(reply, dict) or not isinstance(reply.get("results"), list):
        raise SourceError(f"{engine} did not answer with search results. Check its address.")
    return reply


def _hits(results: list[Any], url_key: str, snippet_key: str) -> list[Hit]:
    hits: dict[str, Hit] = {}
    for result in results:
        try:
            url = str(web_url(result[url_key]).copy_with(fragment=None))
        except (SourceError, KeyError, TypeError):
            continue
        hits.setdefault(
            url, Hit(url, _one_line(result.get("title"), 200), _one_line(result.get(snippet_key), 500))
        )
    return list(hits.values())


def _one_line(value: object, length: int) -> str:
    return " ".join(str(value or "").split())[:length]
