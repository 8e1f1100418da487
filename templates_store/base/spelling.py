"""Suggestions for a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def nearest(name: str, known: Iterable[str]) -> str | None:
    by_lower = {each.lower(): each for each in known if each != name}
    if slips := sorted(each for each in by_lower.values() if is_slip(name, each)):
        return slips[0]
    return next((by_lower[each] for each in get_close_matches(name.lower()[:100], by_lower, 1, 0.7)), None)


def is_slip(typed: str, meant: str) -> bool:
    """Whether one slip of the fingers, or only capitals and underscores, separates two names.

    It says no to pairs that are as likely to be two fields: `line1` and `line2`, `item` and `items`, `date` and `rate`.
    """
    words = typed.lower().split("_"), meant.lower().split("_")
    if (
        len(words[0]) == len(words[1]) > 1
        and len(differing := [pair for pair in zip(*words, strict=True) if pair[0] != pair[1]]) == 1
    ):
        return is_slip(*differing[0])
    one, other = (name.lower().replace("_", "") for name in (typed, meant))
    start = _in_common(one, other)
    end = _in_common(one[start:][::-1], other[start:][::-1])
    wrong, right = one[start : len(one) - end], other[start : len(other) - end]
    if not wrong + right:
        return True
    if not (wrong + right).isalpha():
        return False
    if len(wrong) == 2 and wrong == right[::-1]:
        return True
    is_other_ending = not end and {wrong, right} <= {"", *"sdrxy"}
    if not start or is_other_ending or max(len(wrong), len(right)) > 1:
        return False
    return len(other) >= (6 if wrong and right else 4)


def _in_common(one: str, other: str) -> int:
    """How many characters two texts begin with alike."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion to append to an error message, or the empty text."""
    return f": did you mean `{near}`?" if (near := nearest(name, known)) else ""
