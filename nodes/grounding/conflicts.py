"""Ways in which a claim can say something other than the sentences that it was taken from."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from .wording import OPPOSITES, Word, Wording, is_content

_SHORT_EDIT = 3
_ABSOLUTE = frozenset(("all", "every", "always", "must", "will", "only"))
_QUALIFIED = frozenset(
    ("some", "most", "many", "often", "sometimes", "usually", "may", "might", "can", "also")
)

Edit = tuple[Sequence[Word], Sequence[Word], set[tuple[str, str]]]


def conflicts(claim: Wording, origins: Sequence[Wording]) -> bool:
    """`origins` are the sentences that the claim draws on, the closest first."""
    return (
        _swapped(claim, origins)
        or _miscounted(claim, origins)
        or _negation_added(claim, origins)
        or _negation_dropped(claim, origins)
        or _reversed(claim, origins)
        or _exchanged(claim, origins[0])
        or _restrengthened(claim, origins[0])
    )


def _edits(claim: Wording, origin: Wording) -> Iterator[Edit]:
    """Short differences amid shared words: each side of one, and the claim's word pairs there."""
    keys = claim.keys
    steps = SequenceMatcher(None, keys, origin.keys, autojunk=False).get_opcodes()
    for index, (tag, start, end, other_start, other_end) in enumerate(steps):
        around = [step[2] - step[1] for step in steps[max(index - 1, 0) : index + 2] if step[0] == "equal"]
        if tag == "equal" or sum(around) < 2:
            continue
        ours, theirs = claim.words[start:end], origin.words[other_start:other_end]
        if len(around) == 1:  # At an end of the claim, the origin may go on for much longer.
            theirs = theirs[-len(ours) - 1 :] if index == 0 else theirs[: len(ours)]
        if len(ours) <= _SHORT_EDIT and len(theirs) <= _SHORT_EDIT and (ours or len(around) == 2):
            yield ours, theirs, set(pairwise(keys[max(start - 1, 0) : end + 1]))


def _swapped(claim: Wording, origins: Sequence[Wording]) -> bool:
    """A number, name or unit stands where the origin has another, or a "not" came or went."""
    closest = origins[0]
    attested = {pair for origin in origins for pair in pairwise(origin.keys)}
    for ours, theirs, pairs in _edits(claim, closest):
        if pairs and pairs <= attested and len(origins) > 1 and ours:
            continue
        for kind in ("number", "name", "unit"):
            new, old = ({word.key for word in side if word.kind == kind} for side in (ours, theirs))
            reordered = kind == "name" and new <= closest.content and old <= claim.content
            if new - old and old - new and not reordered:
                return True
        ours_not, theirs_not = (sum(word.kind == "not" for word in side) for side in (ours, theirs))
        only_not = {word.key for word in ours if is_content(word)} == {w.key for w in theirs if is_content(w)}
        if ours_not != theirs_not and only_not and _negations(claim) != _negations(closest):
            return True
    return False


def _negations(wording: Wording) -> int:
    return sum(word.kind == "not" for word in wording.words)


def _miscounted(claim: Wording, origins: Sequence[Wording]) -> bool:
    """The origins count the same thing with another number, or the same number in another unit."""
    counts = {pair for origin in origins for pair in _counts(origin, reach=3)}
    direct = {pair for origin in origins for pair in _counts(origin, reach=1)}
    keyed = {(number, thing.key) for number, thing in counts}
    for number, thing in _counts(claim, reach=1):
        if (number, thing.key) not in keyed and any(
            other.key == thing.key or (count == number and other.kind == thing.kind == "unit")
            for count, other in direct
        ):
            return True
    return False


def _counts(wording: Wording, reach: int) -> Iterator[tuple[str, Word]]:
    for index, word in enumerate(wording.words):
        if word.kind == "number":
            following = wording.words[index + 1 : index + 1 + reach]
            yield from ((word.key, each) for each in following if each.kind in ("word", "name", "unit"))


def _negation_added(claim: Wording, origins: Sequence[Wording]) -> bool:
    affirmed = {key for origin in origins for key in origin.affirmed}
    denied = {key for origin in origins for scope in origin.negated for key in scope}
    for scope in claim.negated:
        if scope[0] in affirmed and scope[0] not in denied and not _is_antonym(scope[0], origins):
            # "No data is lost" and "data is not lost" deny the same thing.
            if not any(other[0] in scope for origin in origins for other in origin.negated):
                return True
        elif (
            not denied and len(affirmed & set(scope)) > len(scope) / 2 and not _is_antonym(scope[0], origins)
        ):
            return True
    return False


def _is_antonym(key: str, origins: Sequence[Wording]) -> bool:
    """Whether "not X" restates an origin's opposite of X."""
    return any(key not in origin.content and _opposite_in(key, origin.content) for origin in origins)


def _negation_dropped(claim: Wording, origins: Sequence[Wording]) -> bool:
    denied = {key for scope in claim.negated for key in scope}
    affirmed = {key for origin in origins for key in origin.affirmed}
    for scope in (scope for origin in origins for scope in origin.negated):
        if denied & set(scope) or _opposite_in(scope[0], claim.content):
            continue
        telling = set(scope) - affirmed
        if scope[0] in telling & claim.affirmed or len(telling & claim.affirmed) >= max(len(telling) / 2, 2):
            return True
    return False


def _reversed(claim: Wording, origins: Sequence[Wording]) -> bool:
    known = frozenset(key for origin in origins for key in origin.content)
    negated = {key for each in (claim, *origins) for scope in each.negated for key in scope[:1]}
    return any(
        (new, old) in OPPOSITES and not {new, old} & negated
        for new in claim.content - known
        for old in known - claim.content
    ) or any(
        (new.key, old.key) in OPPOSITES and new.kind == old.kind
        for ours, theirs, _ in _edits(claim, origins[0])
        if len(ours) == len(theirs) == 1
        for new, old in zip(ours, theirs, strict=True)
    )


def _exchanged(claim: Wording, closest: Wording) -> bool:
    """Two names have changed roles in an otherwise copied sentence. A list's order doesn't matter."""
    if sorted(claim.keys) != sorted(closest.keys):
        return False
    moved = [index for index, key in enumerate(closest.keys) if claim.words[index].key != key]
    if not moved or any(claim.words[index].kind != "name" for index in moved[1:-1] + moved[-1:]):
        return False
    between = claim.words[moved[0] + 1 : moved[-1]]
    return any(word.kind != "name" and word.key not in ("and", "or", "the") for word in between)


def _restrengthened(claim: Wording, closest: Wording) -> bool:
    """Such as "all" for "some", or "may" for "must"."""
    changes = (
        {word.text.lower() for word in (*ours, *theirs)}
        for ours, theirs, _ in _edits(claim, closest)
        if len(ours) == len(theirs) == 1
    )
    return any(change & _ABSOLUTE and change & _QUALIFIED for change in changes)


def _opposite_in(key: str, keys: frozenset[str]) -> bool:
    return any((key, other) in OPPOSITES for other in keys)
