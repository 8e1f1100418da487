"""Looks for time that grows faster than the input, by repeating fragments. It is timed, so only `make fuzz` runs it."""

import random
import time
from collections import Counter

import pytest

from tests.fuzz.running import LENGTH, SEED, Hang, report, watched
from tests.fuzz.text_targets import TARGETS

SIZES = (4000, 16_000, 64_000)
# Four times the input should take four times as long. If the time is quadratic, it takes sixteen.
MOST_GROWTH = 9
NEGLIGIBLE_SECONDS = 0.01


# These were once quadratic, or worse.
KNOWN = {
    "text part": [('<a style="a:b', " ", 'c!">x</a>')],
    "inlined styles": [('<a title="', "<!--", '">'), ('<a title="', "&{", '">')],
    "date pattern": [("d ", "a", "b"), ("d ", "[", "")],
    "digest entry": [("", "<ol></x>", ""), ("", "<div><b>", "")],
    "digest starter": [("<html>", "<body>", "")],
    "printed link": [("=", " ", "x script:")],
    "html mail": [('<a href="https://example.com/{{ 1', " ", '+ 1 }}">x</a>')],
}


def shapes(target):
    """What comes before, what is repeated and what follows: each fragment alone, then pairs inside examples."""
    chance = random.Random(SEED)
    yield from (("", fragment, "") for fragment in target.fragments)
    for _ in range(LENGTH // 20 // target.cost):
        example, (first, second) = chance.choice(target.examples), chance.choices(target.fragments, k=2)
        at = chance.randrange(len(example) + 1)
        before, repeated = chance.choice([(first, second), ("", first + second), ("", first)])
        yield example[:at] + before, repeated, example[at:]


def seconds(check, shape, size):
    before, repeated, after = shape
    began = time.process_time()
    with watched(5):
        check(before + repeated * (size // len(repeated)) + after)
    return time.process_time() - began


def verdict(check, shape):
    """A shape must grow too fast twice running, so that one slow measurement proves nothing."""
    try:
        earlier = seconds(check, shape, SIZES[0])
        for size in SIZES[1:]:
            later = seconds(check, shape, size)
            if later < max(MOST_GROWTH * earlier, NEGLIGIBLE_SECONDS):
                return None
            earlier = later
    except Hang as hang:
        return str(hang)
    except Exception as error:
        return repr(error)[:200]
    return f"{later:.1f} s for {SIZES[-1]:,} characters"


@pytest.mark.parametrize("name", TARGETS)
def test_time_grows_no_faster_than_the_text(name):
    target, outcomes, faults = TARGETS[name], Counter(), []
    target.check(target.examples[0])
    for shape in (*KNOWN.get(name, ()), *shapes(target)):
        found = verdict(target.check, shape)
        outcomes["faulty" if found else "linear"] += 1
        faults += [f"{shape[1]!r} repeated between {shape[0][-60:]!r} and {shape[2][:20]!r}: {found}"] if found else []
        if len(faults) == 4:
            break
    report(f"growth of {name}", outcomes)
    assert not faults, "\n".join(faults)
