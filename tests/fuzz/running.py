"""Runs a check on many inputs, and counts how far they got. `make fuzz` sets the length and the seed."""

import os
import signal
from collections import Counter
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

LENGTH = int(os.environ.get("FUZZ_LENGTH", 0))
"""Inputs for a target that needs no database. Without it, as in `make test`, each target gets a handful."""
SEED = int(os.environ.get("FUZZ_SEED", 1))
HANDFUL = 6
HANG_SECONDS = 10

both_databases_at_length = pytest.mark.both_databases if LENGTH else lambda test: test


class Hang(BaseException):
    """Not an Exception, which the code under test might catch."""


@contextmanager
def watched(seconds=HANG_SECONDS):
    """Interrupts after so much processor time. The short pass is not timed."""

    def interrupt(*_):
        raise Hang(f"no answer after {seconds} s of processor time")

    if not LENGTH:
        yield
        return
    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def fuzz(name, inputs, check, *, cost=1):
    """`check` asserts what must always hold, and returns what became of the input. A costly one gets fewer inputs."""
    outcomes = Counter()

    @seed(SEED)
    # An input is close to its example already, and shrinking one that hangs would take hours.
    @settings(
        max_examples=max(LENGTH // cost, HANDFUL), suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(inputs)
    def run(value):
        try:
            with watched():
                outcomes[check(value)] += 1
        except Hang as hang:
            raise AssertionError(hang) from hang

    run()
    report(name, outcomes)
    return outcomes


def report(name, outcomes):
    total = outcomes.total()
    shares = ", ".join(f"{outcome} {count / total:.0%}" for outcome, count in outcomes.most_common(8))
    print(f"\n{name}: {total:,} inputs: {shares}", end=" ", flush=True)
