"""What a run looked at and what it could not, for the reader of its result."""

from ...state.inquiry import InquiryState
from ...state.text import inline
from ..grounding.report import literal
from ..grounding.sentences import printable


def coverage(state: InquiryState) -> list[str]:
    places, readings = state["inquiry"]["places"], state["readings"]
    if not places:
        return []
    read = sum(not reading["problem"] for reading in readings)
    return [
        f"Looked in {', '.join(map(literal, places))}. Documents read in full: {read}.",
        *(
            f"Could not read {literal(reading['source'])}: {inline(printable(reading['problem']))}"
            for reading in readings
            if reading["problem"]
        ),
    ]
