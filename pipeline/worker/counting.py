"""The job that folds the counters and looks at experiments."""

from datetime import datetime

from sqlalchemy import Connection, select

from pipeline.authoring.experiments import watching
from pipeline.base import clock
from pipeline.base.table_statistics import analyse_outgrown
from pipeline.messages import rollups
from pipeline.models.tracking import RollupDelta
from pipeline.runtime.service import Service
from templates_store.base.models import Experiment
from templates_store.base.orm import rows

# One statement asks for both, so that experiments cost nothing where there are none.
_DUE = select(select(RollupDelta.id).exists(), watching.ANY_DUE)


def update_counts(service: Service) -> None:
    with service.db.autocommit() as conn:
        has_deltas, has_experiments = conn.execute(_DUE, {"now": clock.now()}).one()
    if has_deltas:
        # There are deltas whenever there is traffic, and only then do tables grow.
        analyse_outgrown(service.db)
        rollups.compact(service.db)
    if has_experiments:
        watching.watch(service)


def next_decision(conn: Connection) -> datetime | None:
    """When a broadcast is next to decide its experiment."""
    running = rows(conn, select(Experiment).where(Experiment.ended_at.is_(None), Experiment.broadcast.is_not(None)))
    return min(filter(None, (watching.decides_at(conn, each) for each in running)), default=None)
