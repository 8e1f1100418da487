"""The work of previewing and importing uploaded lists."""

from pipeline.lists import background, uploads
from pipeline.tasks import task_lane
from pipeline.work import Chore

LANES = [task_lane(background.LANE, background.work_on)]
CHORES = [Chore(uploads.clear_old_uploads, 600, exclusive=True)]
