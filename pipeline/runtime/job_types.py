"""The two kinds of background job. `pipeline.worker.jobs` lists them all, and a runner runs them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from pipeline.runtime.due_work import DueWork
from pipeline.runtime.service import Service


@dataclass(frozen=True)
class QueueJob:
    """A job that drains work waiting in the database.

    Each has its own thread in every worker, so none waits for another.
    """

    name: str
    is_due: DueWork
    """Whether work is due at the given time. The testing mode also asks about the future, to find its next stop."""
    drain: Callable[[Service, threading.Event], None]
    """Works until nothing is due or the flag is set."""


@dataclass(frozen=True)
class PeriodicJob:
    """A job that runs at a fixed interval."""

    name: str
    """Names its thread and its lease, so no two jobs may share one."""
    run: Callable[[Service], object]
    seconds: float
    exclusive: bool = False
    """If true, one worker runs it in each interval, under a lease. Otherwise all do, and that must be safe."""
    only_when: DueWork | None = None
    """If given, a runner leaves the job out while this finds nothing, so that it costs an idle worker no statement."""
    next_due: Callable[[Connection], datetime | None] | None = None
    """When its next work falls due, if that moment matters. The testing mode's clock stops there.

    Every periodic job also runs where that clock starts and ends, so housekeeping needs none.
    """
