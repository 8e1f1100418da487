"""The work behind the charts and on-call's tools."""

from pipeline.monitoring.backlog import sample_backlog
from pipeline.monitoring.refusals import forget_old_refusals
from pipeline.work import Chore

CHORES = [Chore(sample_backlog, 20), Chore(forget_old_refusals, 3600)]
