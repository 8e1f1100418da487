"""Strategies that damage real examples a little, so that most of each stays valid and gets deep into its parser."""

from copy import deepcopy

from hypothesis import strategies as st

ODD_CHARACTERS = [
    *"\0\x01\x0b\x1c\x7f\x85\t\r\n \xa0\u2028\u200b\u202e\ufeff\ufffe\U0010ffff\u0301",
    *"İıßſKﬃﷺŉǅ²½٣３①😀\\'\"%_*?^$|()[]{}<>&#@:;,.+-=/~`09aZ",
]
ODD_TEXTS = [
    *("", " ", "\0", "a\0b", "\ud800", "x" * 5000, "😀" * 1200, "٣", "²", "-1", "1e999", "NaN", "9" * 5000),
    *("@", "a@", "<>", "Eva <eva@example.com>", "a@" + "ü" * 70 + ".cz", "ﷺ" * 60 + "@example.com", "+0", "http://["),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "1970-01-01T00:00:00Z", "2026-02-30", "3650d", "0s"),
]
ODD_NUMBERS = [0, -1, 0.5, -0.0, 2**31, 2**63, -(2**63) - 1, 10**400, 1e308, 253402300800, float("inf"), float("nan")]
ODD_VALUES = [None, True, False, [], {}, [None], [[]], [{}], {"": {}}, *ODD_NUMBERS, *ODD_TEXTS]
_PLACES = st.integers(0, 10_000)


def mangled_text(examples, fragments=()):
    """An example in which a few stretches are cut, repeated or replaced, or have something put before them."""
    piece = st.sampled_from(fragments or examples) | st.sampled_from(ODD_CHARACTERS)
    kinds = st.sampled_from(["insert", "insert", "replace", "cut", "repeat", "flood"])
    is_short = max(map(len, examples)) < 60
    edits = st.lists(
        st.tuples(kinds, _PLACES, st.integers(1, 3 if is_short else 12), piece), max_size=2 if is_short else 4
    )
    return st.builds(_edited, st.sampled_from(examples), edits)


def _edited(text, edits):
    for kind, place, length, piece in edits:
        start = place % (len(text) + 1)
        stretch = text[start : start + length]
        new = {"insert": piece + stretch, "replace": piece, "repeat": stretch * 3, "flood": piece * length**2 + stretch}
        text = text[:start] + new.get(kind, "") + text[start + length :]
    return text


def mangled_json(examples, words=()):
    """An example in which a few values are replaced, dropped, wrapped, repeated or borrowed from another example."""
    known = [parent[key] for example in examples for parent, key in slots([example])]
    value = st.sampled_from(ODD_VALUES) | st.sampled_from(known) | st.sampled_from(words or known)
    kinds = st.sampled_from(["replace", "replace", "replace", "splice", "drop", "wrap", "repeat"])
    return st.builds(_altered, st.sampled_from(examples), st.lists(st.tuples(kinds, _PLACES, value), max_size=2))


def slots(parent):
    """Every list or object within, with each of its keys."""
    for key in parent if isinstance(parent, dict) else range(len(parent)):
        if isinstance(parent[key], dict | list):
            yield from slots(parent[key])
        yield parent, key


def _altered(example, edits):
    root = [deepcopy(example)]
    for kind, place, value in edits:
        places = list(slots(root))
        parent, key = places[place % len(places)]
        old = parent[key]
        if kind == "drop" and parent is not root:
            del parent[key]
        elif kind == "wrap":
            parent[key] = [old]
        elif kind == "repeat" and isinstance(old, list | str):
            parent[key] = deepcopy(old) + deepcopy(old)
        elif kind == "splice" and isinstance(old, str):
            parent[key] = old[: place % 7] + ODD_CHARACTERS[place % len(ODD_CHARACTERS)] + old[place % 7 :]
        else:
            parent[key] = deepcopy(value)
    return root[0]
