"""Checks each part of the set-up by using it."""

import asyncio
from collections.abc import Callable
from functools import partial

from langchain_core.messages import HumanMessage

from ..detectors import ContextDetector
from ..knowledge.shelf import load_shelf
from ..models import embedded
from ..models.catalog import named_llm
from ..sources.library import Library, resolve_sources
from ..utils.dual import run_sync
from ..utils.errors import InvalidSetting, SegueError, SourceError
from ..utils.settings import Settings, load_settings
from ..utils.storage import open_database
from .console import out, plain, write_json
from .notices import show_notices


def examine(sources: list[str], as_json: bool) -> bool:
    show_notices()
    settings = load_settings()
    models = dict.fromkeys(filter(None, (settings.model_name, settings.detection_model)))
    checks: list[tuple[str, Callable[[], str]]] = [
        ("storage", lambda: asyncio.run(_storage(settings))),
        ("detectors", partial(_detectors, settings)),
        *(("model", partial(_model, settings, name)) for name in models),
        *(("source", partial(_source, settings, spec)) for spec in (*settings.sources, *sources)),
        ("web search", partial(_search, settings)),
        ("knowledge", partial(_knowledge, settings)),
    ]
    results = []
    for name, check in checks:
        try:
            detail, ok = check(), True
        except SegueError as error:
            detail, ok = str(error), False
        results.append({"check": name, "ok": ok, "detail": detail})
        if not as_json:
            verdict = plain("ok    ", "green") if ok else plain("FAIL  ", "red")
            out.print(verdict + plain(f"{name}: {detail}", "default"), soft_wrap=True)
    if as_json:
        write_json(results)
    return all(result["ok"] for result in results)


async def _storage(settings: Settings) -> str:
    async with open_database(settings) as database:
        with database.explaining():
            async with database.lock("doctor"):
                await database.store.aput(("doctor",), "probe", {})
                await database.store.adelete(("doctor",), "probe")
            return f"{len(await database.heads())} threads in {database.location}"


def _detectors(settings: Settings) -> str:
    if settings.detectors != "llm":
        ContextDetector(mode="local").detect("Add a login page")
    return f"mode {settings.detectors}" + ("" if settings.detectors == "llm" else "; the local models work")


def _model(settings: Settings, name: str) -> str:
    llm = named_llm(name, settings)
    model = name.partition(":")[2] or embedded.DEFAULT_MODEL
    is_file = model.lower().endswith(".gguf")
    if llm.embedded and not is_file and not embedded.weights_path(model, settings.cache_dir).exists():
        return f"embedded {model}, which is downloaded at the first reply"
    run_sync(llm.text([HumanMessage("Say OK.")], max_tokens=5))
    return f"{llm.name} answers"


def _source(settings: Settings, spec: str) -> str:
    library = Library(settings, resolve_sources([spec]))
    found = library.search("overview", 1)
    if found.hits:
        library.read(found.hits[0])
    if failed := [problem for problem in found.problems if problem.source in library.places]:
        raise SourceError(failed[0].reason)
    skipped = "".join(
        f"\n        skipped {problem.source}: {problem.reason}" for problem in found.problems[:10]
    )
    return f"{library.places[0]} can be read{skipped}"


def _search(settings: Settings) -> str:
    if settings.search == "tavily" and not settings.tavily_api_key:
        raise InvalidSetting("SEGUE_SEARCH is tavily, but there is no key. Set TAVILY_API_KEY.")
    if settings.search == "searxng" and not settings.searxng_url:
        raise InvalidSetting("SEGUE_SEARCH is searxng, but there is no address. Set SEGUE_SEARXNG_URL.")
    return "off" if settings.search == "off" else f"{settings.search} (set up; no query was sent)"


def _knowledge(settings: Settings) -> str:
    shelf = load_shelf(settings)
    return f"{len(shelf.guide_rails)} guide rails, {len(shelf.skills)} skills"
