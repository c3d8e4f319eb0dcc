"""Reads one document in full, and keeps its best passages."""

import time
from typing import Any

from ...sources import Hit
from ...sources.evidence import best_passages
from ...state.inquiry import Reading, ReadTask
from ...utils.dual import blocking
from ...utils.errors import SourceError
from ..events import report_progress
from ..services import Services

READERS_AT_ONCE = 4


async def read(services: Services, task: ReadTask) -> dict[str, Any]:
    reading = await blocking(_read, services, task)
    verb = "Could not read" if reading["problem"] else "Read"
    return {"readings": [reading], "progress": report_progress(task["agent"], f"{verb} {reading['source']}")}


def _read(services: Services, task: ReadTask) -> Reading:
    started, source = time.monotonic(), task["lead"]["source"]
    reading: Reading = {"source": source, "title": "", "passages": [], "problem": None, "seconds": 0}
    try:
        document = services.library(task["sources"], task["web"]).read(Hit(**task["lead"]))
    except SourceError as error:
        reading["problem"] = str(error)
    else:
        reading["title"] = document.title
        # What the passages have in common is stored once.
        shared = {("source", source), ("title", document.title)}
        reading["passages"] = [
            {key: value for key, value in passage.items() if (key, value) not in shared}
            for passage in best_passages(document, task["questions"])
        ]
    return {**reading, "seconds": time.monotonic() - started}
