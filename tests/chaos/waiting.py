"""Waiting that leaves the processor to what is awaited."""

import time

from tests.servers import eventually


def patiently(check):
    """Several threads wait at once, and on a loaded machine quick polling would starve a process that is starting."""
    return eventually(lambda: check() or time.sleep(0.3), 900)
