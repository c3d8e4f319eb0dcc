"""Splits text into words, and tells those that carry a subject from those that don't."""

import re

# Inner dots and dashes and trailing signs stay, for node.js, e2e-tests, c++ and c#.
WORD = re.compile(r"\w+(?:[.'’/-]\w+)*(?:\+\+|#)?")

FUNCTION_WORDS = frozenset(
    """
    a about above actually after again against ahead all almost already alright also always am an and another
    any anybody anyone anything anyway are aren't around as at away back basically be because been before
    being below best better between bit both btw but by can can't cannot cant could couldn't did didn't do
    does doesn't doing don't done dont down during each either else enough even ever every everything far few
    fine first for from further get gets getting give go going gonna good got great had has have haven't
    having he hello help her here here's hey hi him his hmm honestly how how's i i'd i'll i'm i've if im in
    instead into is isn't it it'll it's its ive just keep keeps kind know last let let's lets like little lot
    lots make many may maybe me might mine more most much must my myself need needs never next no nope nor not
    nothing now of off oh ok okay on once one ones only onto or other others our ours out over own per please
    pls plz pretty probably quite rather really right said same say says see shall she should shouldn't since
    so some someone something still stuff such sure take tell than thank thanks that that's thats the their
    them then there there's these they they're thing things think this those though through thx to together
    too try trying u under until up upon ur us use used uses using versus very via vs w wanna want wanted
    wants was wasn't way we we'd we'll we're we've well were what what's whats when where whether which while
    who who's whom whose why will with within without won't would wouldn't yeah yep yes yet you you'd you're
    your
    """.split()  # noqa: SIM905
)


def normal(word: str) -> str:
    return word.lower().replace("’", "'")


def words(text: str) -> list[str]:
    return WORD.findall(normal(text))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in FUNCTION_WORDS]


def sentences(text: str) -> list[str]:
    """Sentences and lines, without Markdown's marks."""
    parts = re.split(r"(?<=[.?!])\s+|\n", re.sub(r"\*\*|`|\[\d+\]", "", text))
    return [bare for part in parts if WORD.search(bare := part.strip(" \t\r#>*-|"))]
