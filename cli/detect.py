"""One detector over rows of JSON."""

import io
import json
import sys
from collections.abc import Callable
from typing import Any

from ..detectors import ChatFollowUpDetector, ConfirmationDetector, ContextDetector, InflectionDetector
from ..models.catalog import named_llm
from ..state.detections import Detection
from ..utils.errors import InvalidInput
from ..utils.settings import load_settings
from .console import complain, write_json
from .notices import show_notices

_KEYS = {
    "context": ("text",),
    "follow-up": ("history", "query"),
    "inflection": ("history", "query"),
    "confirmation": ("offer", "reply"),
}


def detect_rows(task: str) -> bool:
    """A bad row gets a row with `error` in its place, so that input and output stay aligned."""
    show_notices()
    detect, all_read = _detector(task), True
    for number, line in enumerate(io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "surrogateescape"), 1):
        if not line.strip():
            continue
        try:
            write_json(detect(*_arguments(line, _KEYS[task])).model_dump(mode="json"))
        except InvalidInput as error:
            all_read = False
            complain(f"Line {number}: {error}")
            write_json({"error": str(error), "line": number})
    return all_read


def _detector(task: str) -> Callable[..., Detection]:
    settings = load_settings()
    llm, mode = named_llm(settings.detection_model or settings.model_name, settings), settings.detectors
    if task == "inflection":
        return InflectionDetector(llm, mode=mode, window=settings.analysis_messages).detect
    kinds = {
        "context": ContextDetector,
        "follow-up": ChatFollowUpDetector,
        "confirmation": ConfirmationDetector,
    }
    return kinds[task](llm, mode=mode).detect


def _arguments(line: str, keys: tuple[str, ...]) -> list[Any]:
    try:
        line.encode()
        row = json.loads(line.lstrip("\ufeff"), strict=False)
    except UnicodeError:
        raise InvalidInput("The input is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too deeply nested")
        raise InvalidInput(f"This is not JSON ({reason}). Give one UTF-8 JSON object a line.") from None
    if not isinstance(row, dict) or not row.keys() >= set(keys):
        raise InvalidInput(f"Each row must be an object with {' and '.join(map(repr, keys))}.")
    return [row[key] for key in keys]
