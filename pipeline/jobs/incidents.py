"""The work behind the charts and on-call's tools."""

from pipeline.incidents import held, replay
from pipeline.incidents.pauses import CLEARING
from pipeline.monitoring.backlog import sample_backlog
from pipeline.monitoring.refusals import forget_old_refusals
from pipeline.tasks import task_lane
from pipeline.work import Chore

LANES = [task_lane(replay.REPLAYING, replay.carry_on), task_lane(CLEARING, held.clear)]
CHORES = [Chore(sample_backlog, 20), Chore(forget_old_refusals, 3600)]
