"""Reads the file under critique, and plans the search for what speaks against the position."""

import re
from typing import Any

from ...sources.lexical import terms
from ...sources.library import read_file
from ...sources.passages import location, spans
from ...state.inquiry import CritiqueState, Inquiry, Target
from ...state.records import Citation, Draft
from ...utils.dual import blocking
from ...utils.errors import InvalidInput, SourceError
from ..events import report_progress
from ..grounding.budget import Allowance
from ..grounding.wording import wording
from ..research.plan import open_inquiry, question_of
from ..services import Services

PROMPT = """The question below is a position that is about to be challenged. Give up to three questions whose
answers could show it to be wrong: about failures, limits, costs or alternatives. Each is also a search query:
keep it short, name its subject, and leave out private details of the project."""

_MOST_TARGET_CHARS = 24_000
_STANCE = re.compile(
    r"\b(?:sure|certain|convinced|think|believe|assume|plan|skip|drop|ignore|need|bother|just|really|simply"
    r"|safely|enough|fine|missing|wrong|critique|challenge|use|go|not|no|never|\w+['’](?:t|m|re|ll|s))\b|[,?!]",
    re.IGNORECASE,
)


async def frame(services: Services, state: CritiqueState, allowance: Allowance) -> dict[str, Any]:
    assignment, path = state["assignment"], state["assignment"]["target_file"]
    target: Target = {"passages": [], "whole": True}
    progress: list[str] = []
    if path:
        target = await blocking(_read_target, path)
        progress = report_progress("critique", f"Read {path}")
    position = assignment["question"] if path else question_of(assignment)
    position = "\n".join([position, *(passage["quote"] for passage in target["passages"][:4])])
    # With no sources a library falls back on the web, where a critique goes only on request.
    searches = assignment["sources"] or assignment["web"] or services.retrievers
    places = services.library(assignment["sources"], assignment["web"]).places if searches else []
    update = await open_inquiry(services, assignment, allowance, "critique", PROMPT, position, places)
    inquiry = _aimed(update["inquiry"], assignment["earlier"])
    return {**update, "inquiry": inquiry, "target": target, "progress": progress + update["progress"]}


def _aimed(inquiry: Inquiry, earlier: list[Draft]) -> Inquiry:
    """No source answers a mistaken position, so the search is for what the position is about."""
    topic = " ".join(filter(terms, _STANCE.sub(" ", inquiry["question"]).split())) or inquiry["question"]
    # With no plan from the model, the names in the latest artifact's title tie the search to the thread.
    names = [
        word.text for each in earlier[-1:] for word in wording(each["title"]).words if word.kind == "name"
    ]
    unplanned = [" ".join([*names, topic])] if names else []
    return {**inquiry, "question": topic, "subquestions": inquiry["subquestions"] or unplanned}


def _read_target(path: str) -> Target:
    try:
        document = read_file(path)
    except SourceError as error:
        raise InvalidInput(f"Cannot critique {path}: {error}") from None
    passages: list[Citation] = []
    covered = 0
    for span in spans(document):
        # Spans overlap, and the critic should read each sentence once.
        quote = document.text[max(span.start, covered) : span.end].lstrip()
        place = location(document, span._replace(start=span.end - len(quote)))
        passages.append({"source": document.source, "location": place, "quote": quote})
        covered = span.end
        if covered > _MOST_TARGET_CHARS:
            return {"passages": passages, "whole": not document.text[covered:].strip()}
    if not passages:
        raise InvalidInput(f"Cannot critique {path}: it has no text. Name another file.")
    return {"passages": passages, "whole": not document.caveat}
