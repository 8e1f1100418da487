"""Asks whether jobs have work, in a form that lets one statement ask for all of them."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, literal, select, union_all

from templates_store.base.orm import UtcDateTime
from templates_store.base.prepared import Prepared

NOW = bindparam("now", type_=UtcDateTime())


class _Job(NamedTuple):
    name: str


class DueWork:
    """A job has work at the time `NOW` if this query finds a row.

    It must be answered by an index, and hold no `IN` with a list of values, which cannot be prepared.
    """

    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        self.first = query.limit(1).subquery()

    def __call__(self, conn: Connection, now: datetime) -> bool:
        return bool(self._alone.due(conn, now))

    @cached_property
    def _alone(self) -> "DueJobs":
        return DueJobs({"job": self})


class DueJobs:
    def __init__(self, by_name: Mapping[str, DueWork]) -> None:
        each = (select(literal(name).label("name")).select_from(work.first) for name, work in by_name.items())
        self._query = Prepared(_Job, select(union_all(*each).subquery()))

    def due(self, conn: Connection, now: datetime) -> list[str]:
        return [job.name for job in self._query.run(conn, {"now": now})]
