"""Answers a question asked during review, then pauses again."""

from langchain_core.messages import HumanMessage, SystemMessage

from ..state.text import clip, one_line
from ..state.thread import Update, Values, amend_turn, context_of, opening_of
from ..state.vocabulary import CONTEXT_VALUES
from ..utils.errors import ModelError
from .cards import review_pause
from .conversation import query_of
from .services import Services

FACTS = (
    "I inferred this from your first message. It sets the focus and depth of my later answers and picks the "
    "skills that I use, and you can correct it at any time. The choices are: "
    + "; ".join(f"{field}: {', '.join(values)}" for field, values in CONTEXT_VALUES.items())
    + "."
)

PROMPT = """You are Segue. You showed the user the context that you detected for their project, and they ask a
question before approving it. Answer in three sentences at most. Do not start on the project itself.

Their first message: {opening}
Detected: {context}
What you know: {facts}"""


async def explain_context(services: Services, state: Values) -> Update:
    if state["turn"].get("review") != "question" or state["turn"].get("answered"):
        return {}
    context = context_of(state)
    prompt = PROMPT.format(opening=one_line(opening_of(state), 600), context=context, facts=FACTS)
    try:
        question = HumanMessage(clip(query_of(state), 4000))
        answer = await services.llm.text([SystemMessage(prompt), question], max_tokens=120)
    except ModelError as error:
        # Raising would take the thread off its pause.
        answer = f"{error}\n\n{FACTS}"
    return {**review_pause(context, answer), **amend_turn(state, answered=True)}
