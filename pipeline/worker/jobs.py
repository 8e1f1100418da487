"""The list of all background jobs. Both runners run exactly these."""

from functools import partial

from pipeline.authoring.editing import part_changes
from pipeline.authoring.timelines import planned_steps
from pipeline.broadcasts import audience
from pipeline.delivery import circuits, claim, rejudging, sweeps
from pipeline.delivery.in_app import deliver_due
from pipeline.delivery.sender import send_due
from pipeline.imports import background, uploads
from pipeline.incidents import held, replay
from pipeline.intake import fan_out
from pipeline.intake.events import FAN_OUT
from pipeline.intake.refused_calls import forget_old_refusals
from pipeline.messages.pauses import CLEARING
from pipeline.monitoring.alerts import notices
from pipeline.monitoring.backlog import sample_backlog
from pipeline.monitoring.monitor import PAUSE_SECONDS, AlertMonitor
from pipeline.privacy.purge import purge
from pipeline.privacy.wiping import wipe_secrets
from pipeline.runtime import leases
from pipeline.runtime.due_work import DueJobs
from pipeline.runtime.job_types import PeriodicJob, QueueJob
from pipeline.runtime.tasks import task_job
from pipeline.webhooks import job as webhooks
from pipeline.worker.alert_jobs import run_on_monitor
from pipeline.worker.counting import next_decision, update_counts
from templates_store.documents.channels import PROVIDER_CHANNELS

QUEUE_JOBS = [
    QueueJob(FAN_OUT, fan_out.IS_DUE, fan_out.fan_out),
    *(QueueJob(each, claim.due_on(each), partial(send_due, each)) for each in PROVIDER_CHANNELS),
    QueueJob("inapp", claim.due_on("inapp"), deliver_due),
    QueueJob(webhooks.JOB, webhooks.IS_DUE, webhooks.post_due),
    task_job(background.QUEUE, background.run_import),
    task_job(replay.REPLAYING, replay.run_replay),
    task_job(CLEARING, held.clear),
    task_job(audience.COUNTING, audience.run_counting),
    task_job(part_changes.CHANGING, part_changes.run_change),
    task_job(planned_steps.STOPPING, planned_steps.stop_step),
]
PERIODIC_JOBS = [
    PeriodicJob("check_for_alerts", partial(run_on_monitor, AlertMonitor.check), PAUSE_SECONDS),
    PeriodicJob("send_alerts", partial(run_on_monitor, AlertMonitor.notify), PAUSE_SECONDS, only_when=notices.ANY_DUE),
    PeriodicJob("survey_domains", partial(run_on_monitor, AlertMonitor.survey), PAUSE_SECONDS),
    PeriodicJob("probe_providers", partial(run_on_monitor, AlertMonitor.probe), PAUSE_SECONDS),
    PeriodicJob("clear_old_uploads", uploads.clear_old_uploads, 600, exclusive=True),
    PeriodicJob("sample_backlog", sample_backlog, 20),
    PeriodicJob("forget_old_refusals", forget_old_refusals, 3600),
    PeriodicJob("purge", purge, 5, exclusive=True),
    PeriodicJob("wipe_secrets", wipe_secrets, 10, exclusive=True),
    PeriodicJob("settle_lost", sweeps.settle_lost, 1, only_when=sweeps.ANY_LOST, next_due=sweeps.next_lost),
    PeriodicJob(
        "resend_unknown", sweeps.resend_unknown, 1, only_when=sweeps.ANY_TO_RESEND, next_due=sweeps.next_resend
    ),
    PeriodicJob("release_after_outage", sweeps.release_after_outage, 0.5, only_when=sweeps.ANY_AWAITS_PROVIDER),
    PeriodicJob("release_after_pause", sweeps.release_after_pause, 0.5, only_when=sweeps.ANY_PAUSED),
    PeriodicJob("rejudge_changed_recipients", rejudging.rejudge_changed_recipients, 1, only_when=rejudging.ANY_MARKED),
    PeriodicJob("rejudge_changed_caps", rejudging.rejudge_changed_caps, 1, only_when=rejudging.HAVE_CAPS_CHANGED),
    PeriodicJob("forget_lapsed_leases", lambda service: leases.forget_lapsed(service.db), 3600, exclusive=True),
    PeriodicJob("expire_held", sweeps.expire_held, 10, next_due=sweeps.next_expiry),
    PeriodicJob(
        "probe_open_circuits",
        circuits.probe_open_circuits,
        0.5,
        only_when=circuits.ANY_TO_PROBE,
        next_due=circuits.next_probe,
    ),
    PeriodicJob("update_counts", update_counts, 5, next_due=next_decision),
]
TICK = DueJobs(
    {job.name: job.is_due for job in QUEUE_JOBS} | {job.name: job.only_when for job in PERIODIC_JOBS if job.only_when}
)
"""The one statement by which a worker looks for work."""
