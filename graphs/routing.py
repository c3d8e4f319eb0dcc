"""Where each step leads. Pure functions of the state, so that edited and imported threads route too."""

from typing import Literal

from ..state.thread import Values, has_context, has_findings, is_approved

End = Literal["__end__"]
END: End = "__end__"


def _is_over(state: Values) -> bool:
    return not is_approved(state) or bool(state["turn"].get("answered"))


def after_receive(
    state: Values,
) -> Literal[
    "detect_context", "review_context", "read_review_reply", "dispatch", "confirmation", "detect_correction",
    "__end__",
]:  # fmt: skip
    turn = state["turn"]
    if has_context(state) and not is_approved(state):
        return "review_context" if turn.get("answered") else "read_review_reply"
    if turn.get("answered") or "query_id" not in turn:
        return END
    if not has_context(state):
        return "detect_context"
    if turn.get("run"):
        return "dispatch"
    return "confirmation" if state.get("suggestion") else "detect_correction"


def after_review(
    state: Values,
) -> Literal[
    "review_context", "refine_context", "explain_context", "dispatch", "detect_follow_up", "__end__"
]:
    turn = state["turn"]
    if is_approved(state) or not has_context(state):
        return END if _is_over(state) else "dispatch" if turn.get("run") else "detect_follow_up"
    if turn.get("answered"):
        return "review_context"
    return (
        "refine_context"
        if turn.get("changes")
        else "explain_context"
        if turn.get("review") == "question"
        else "review_context"
    )


def after_refine(state: Values) -> Literal["review_context", "__end__"]:
    return END if is_approved(state) else "review_context"


def after_confirmation(state: Values) -> Literal["dispatch", "respond", "detect_correction", "__end__"]:
    if _is_over(state):
        return END
    if state["turn"].get("run"):
        return "dispatch"
    return "respond" if state["turn"].get("confirmation") in ("clarify", "decline") else "detect_correction"


def after_correction(state: Values) -> Literal["refine_context", "detect_follow_up", "__end__"]:
    if _is_over(state):
        return END
    return "refine_context" if state["turn"].get("changes") else "detect_follow_up"


def after_inflection(state: Values) -> Literal["dispatch", "respond", "discuss_artifact", "__end__"]:
    turn = state["turn"]
    if _is_over(state):
        return END
    if turn.get("run"):
        return "dispatch"
    # A message that earns another specialist's card has moved past what the artifact can answer.
    about_it = has_findings(state) and not turn.get("offer") and not turn.get("small_talk")
    return "discuss_artifact" if about_it else "respond"


def after_dispatch(state: Values) -> str:
    run = state["turn"].get("run")
    return END if _is_over(state) or not run else run["agent"]
