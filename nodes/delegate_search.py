"""The guide rail. When the chat model searches, the user gets the titles and a research card."""

from ..sources import Hit
from ..state.detections import InflectionResult
from ..state.text import inline
from ..state.thread import Update, Values
from ..utils.dual import blocking
from .offers import new_suggestion
from .places import thread_sources
from .replies import finish
from .services import Services

HITS_SHOWN = 5
REMINDER = "These are only search snippets, so I won't answer from them. Research reads the sources in full."


async def delegate_search(services: Services, state: Values) -> Update:
    searches = state["turn"].get("searches")
    if not searches:
        return {}
    sources = await blocking(thread_sources, services, state)
    library = services.library(sources, state["profile"].get("web", False))
    hits: dict[str, Hit] = {}
    for query in searches:
        hits.update((hit.source, hit) for hit in (await blocking(library.search, query, HITS_SHOWN)).hits)
    topic = "; ".join(searches)
    titles = "\n".join(f"- {inline(hit.title or hit.source, 120)}" for hit in hits.values())
    found = f"I searched for “{inline(topic)}” and found" + (f":\n\n{titles}" if titles else " nothing yet.")
    need = InflectionResult(
        needs_agent=True,
        suggested_agent="research",
        confidence=1,
        detection_type="guide_rail",
        inflection_type="research_depth",
        reasoning="Answering needs a search, and snippets are too incomplete to answer from.",
        suggested_topic=topic,
    )
    offer = await new_suggestion(services, state, need)
    return await finish(state, f"{found}\n\n{REMINDER}", kind="search", offer=offer)
