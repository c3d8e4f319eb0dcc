"""Questions about an artifact, and rewrites of it. Neither searches again."""

import re
from collections.abc import Sequence

from ...detectors.revision import asks_for_shorter
from ...models.usage import metered
from ...sources.lexical import terms
from ...state.assignment import Line
from ...state.records import Draft
from ...state.text import inline
from ...utils.dual import blocking
from ..services import Services
from .budget import NOTHING, Allowance, default_budget
from .checker import UNVERIFIED, Checker, Standard
from .earlier import recalled, trusted
from .extracts import bearing_on, digest
from .markdown import check_markdown
from .report import cited_in, compose, place, renumber, take_apart
from .reshape import as_bullets, shorten
from .sentences import plain, sentences
from .writing import MATERIAL_ONLY, UNUSABLE, Prompt, Written, clipped, latest, numbered, sections, write_text

ANSWER = f"""Answer the question from the document and its passages alone, in a few sentences. Keep their
numbers, names and wording. If they do not answer it, reply NOT COVERED. {MATERIAL_ONLY}"""

SHORT_ANSWER = "Answer the question in one or two sentences, using only the text given. Keep its wording."

REVISE = """Rewrite the document as the instruction asks. Add no facts. Keep its numbers, names, wording and
marks in brackets. Reply with the new Markdown only, without a title or a list of sources."""

# A shorter version is at most this share of the original, and is cut to the smaller one if it isn't.
_SHORTER, _CUT_TO = 0.8, 0.6
_BULLETS = re.compile(r"\bbullet|\b(?:as|into|it) a list\b", re.IGNORECASE)
_NOT_BULLETS = re.compile(
    r"\b(?:no|not|without|instead of|remove|drop|fewer)\b|prose|paragraph|table", re.IGNORECASE
)
_LOOK_FURTHER = "Ask for research on it to look further."
# Words that ask about the artifact itself, which it need not contain.
_ASKING = frozenset(
    terms(
        "explain elaborate expand mean more detail example say said tell sure really exactly please thanks "
        "point part one first second third last report brief critique source quote come get go work happen "
        "matter important need think know understand again not yes simple term just else other ever much "
        "many now compare properly evidence want like would could also instead actually"
    )
)
_PLEASANTRY = re.compile(
    r"(?:\W*\b(?:thanks?|you|thx|ty|cheers|ok(?:ay)?|cool|great|nice|good|perfect|fine|got|it|makes|sense|"
    r"help(?:s|ful)|useful|interesting|noted|understood|right|i|see|no|not|now|later|never|mind|very|much|"
    r"a|lot|that|s|is|wow|hm+)\b)*[^\w?]*",
    re.IGNORECASE,
)


def is_pleasantry(message: str) -> bool:
    """Whether a follow-up asks nothing, so that answering it from the artifact would be absurd."""
    return len(message) < 80 and "?" not in message and bool(_PLEASANTRY.fullmatch(message))


async def answer_from(
    services: Services, draft: Draft, briefing: str, conversation: Sequence[Line], query: str
) -> str:
    body, passages, small = take_apart(draft).body, draft["citations"], services.llm.embedded
    standard, closest = _standard(draft), await blocking(recalled, [draft], query)

    def prompt(room: int) -> tuple[str, str]:
        if small:
            return SHORT_ANSWER, sections(
                room,
                ("Text", clipped(" ".join(trusted(body))), 3),
                ("Facts", digest(closest[:2], query, 2), 2),
                ("Question", clipped(query), 1),
            )
        return ANSWER, sections(
            room,
            ("Background", clipped(briefing), 1),
            ("Document", clipped(body), 3),
            ("Passages", numbered(passages), 4),
            ("Conversation", latest(conversation[-6:]), 1),
            ("Question", clipped(query), 2),
        )

    written = await _write(services, prompt, 160)
    uncovered = f"The {draft['kind']} and its quotes don't cover that. {_LOOK_FURTHER}"
    if written.value is None:
        return f"{written.problem} The {draft['kind']} in short: {inline(draft['summary'], 400)}"
    if re.search(r"NOT[ _]COVERED|^\W*(?i:not covered)", written.value):
        return uncovered
    checker = Checker(
        passages,
        subject=draft["title"],
        given="\n".join([*trusted(body), query]),
        verbatim=small and standard == "sourced",
    )
    answer = await blocking(check_markdown, checker, _still_doubted(written.value, body), standard)
    if not answer:
        return uncovered
    if absent := absent_from(query, draft):
        answer = answer if checker.supported or standard != "sourced" else _LOOK_FURTHER
        answer = f"The {draft['kind']} and its quotes don't mention {absent}.\n\n{answer}"
    elif standard == "sourced" and not checker.supported:
        answer = f"This is the model's own view; it could not be matched to the report's quotes.\n\n{answer}"
        if nearest := bearing_on(passages, query, query, 2):
            answer += f"\n\nThe closest that the sources come:\n\n{nearest}"
    places = "\n".join(f"- [{number}] {place(passages[number - 1])}" for number in sorted(cited_in(answer)))
    return f"{answer}\n\n{places}".strip()


async def revise(services: Services, draft: Draft, instruction: str) -> Draft:
    old, partial, notes = take_apart(draft)
    shorter = await asks_for_shorter(instruction)
    bullets = bool(_BULLETS.search(instruction)) and not _NOT_BULLETS.search(instruction)
    in_code = shorter or bullets
    # Asked for either, the embedded model takes a minute to copy the text out.
    rewritten = (
        Written[str](None)
        if in_code and services.llm.embedded
        else await _rewritten(services, draft, old, instruction)
    )
    body = rewritten.value or old
    if shorter and len(body) > _SHORTER * len(old):
        body = shorten(old, int(_CUT_TO * len(old)))
    elif rewritten.value and rewritten.problem:
        partial = rewritten.problem
    if bullets:
        body = as_bullets(body)
    if body == old and not in_code:
        partial = f"{rewritten.problem or 'The model did not follow the instruction.'} The text is unchanged."
    passages = draft["citations"]
    return compose(
        draft["kind"], draft["title"], draft["summary"], body, passages,
        notes=notes, partial=partial, keep=[] if shorter else passages, excerpts=shorter,
    )  # fmt: skip


async def _rewritten(services: Services, draft: Draft, old: str, instruction: str) -> Written[str]:
    shown = old

    def prompt(room: int) -> tuple[str, str]:
        nonlocal shown
        shown = old if len(old) <= room * 0.8 else shorten(old, int(room * 0.8))
        return REVISE, sections(
            room, ("Document", clipped(shown), 8), ("Instruction", clipped(instruction), 1)
        )

    written = await _write(services, prompt, 400)
    checker = Checker(
        draft["citations"], subject=draft["title"], given="\n".join([*trusted(old), instruction])
    )
    body = await blocking(check_markdown, checker, _still_doubted(written.value or "", old), _standard(draft))
    if not (checker.supported if draft["kind"] == "research" else _is_about(body, old)):
        return Written(None, written.problem or UNUSABLE)
    return Written(
        body, written.problem or ("" if shown == old else "The model took in only part of the text.")
    )


async def _write(services: Services, prompt: Prompt, max_tokens: int) -> Written[str]:
    with metered() as meter:
        allowance = Allowance(default_budget(services), NOTHING, meter)
        return await write_text(services.llm, allowance, prompt, max_tokens)


def _standard(draft: Draft) -> Standard:
    return "sourced" if draft["kind"] == "research" else "reasoned"


def _still_doubted(text: str, body: str) -> str:
    """Repeating an unverified statement without its mark does not clear it."""
    doubted = [set(terms(renumber(each, lambda _: None))) for each in sentences(body) if UNVERIFIED in each]
    for sentence in sentences(text):
        words = set(terms(renumber(sentence, lambda _: None)))
        if UNVERIFIED not in sentence and any(len(words & old) > 0.7 * len(words | old) for old in doubted):
            text = text.replace(sentence, f"{sentence} {UNVERIFIED}")
    return text


def _is_about(new: str, old: str) -> bool:
    words = set(terms(new))
    return len(words & set(terms(old))) > max(len(words) / 3, 2)


def absent_from(query: str, draft: Draft) -> str:
    """The question's words that the artifact lacks, if they are most of what it asks about."""
    known = set(terms(plain(" ".join([draft["markdown"], *(each["quote"] for each in draft["citations"])]))))
    asked = [word for word in dict.fromkeys(re.findall(r"\w{3,}", query)) if set(terms(word)) - _ASKING]
    missing = [word for word in asked if not set(terms(word)) <= known]
    return " or ".join(f"“{inline(word)}”" for word in missing[:3]) if len(missing) > len(asked) / 2 else ""
