"""What three follow-ups add to `POST /events`, and what planned ones cost an idle worker, on both databases."""

from datetime import timedelta
from functools import partial

from sqlalchemy import text

from pipeline.base import clock
from pipeline.worker.jobs import PERIODIC_JOBS, QUEUE_JOBS
from tests.bench.harness import seconds
from tests.bench.history import fill
from tests.pipeline.intake.timelines import timeline

CALLS, ROUNDS_OF_JOBS = 150, 20
EVA = {"id": "42", "email": "eva@example.com", "name": "Eva"}


def plan_many(site, template, size):
    """By SQL, three for each parent, due in a week."""
    now, later = (f"'{clock.now() + timedelta(days=days):%Y-%m-%d %H:%M:%S.%f}'" for days in (0, 7))
    columns = {"id": "'evt_z' || (10000000 + n)", "parent_id": "'evt_y' || (10000000 + n / 3)", "cursor": "''"}
    columns |= {"template_key": f"'{template}'", "actor": "'bench'", "broadcast": "false", "earlier_data": "'[]'"}
    columns |= dict.fromkeys(("data", "plan", "follow_up"), "'{}'") | {"priority": 1, "audience": 0, "message_count": 0}
    with site.db.write() as conn:
        fill(conn, "events", size, **columns, created_at=now, send_at=later, due_at=later)
        # On SQLite, Zvonek gives the planner fixed figures.
        if not site.db.embedded:
            conn.execute(text("ANALYZE"))


def idle_round(site):
    """Every job once, as a worker runs them when nothing is due."""
    for job in PERIODIC_JOBS:
        job.run(site.service)
    with site.db.read() as conn:
        assert not any(job.is_due(conn, clock.now()) for job in QUEUE_JOBS)


def run(bench):
    size = 1_000_000 if bench.full else 100_000
    for database in ("sqlite", "postgresql"):
        site = bench.site(database)
        plain, (followed, *_) = site.template(), timeline(site, *({"after": f"{n}d"} for n in (1, 3, 7)), goal="paid")
        posts = (partial(seconds, partial(site.post, key, EVA, data={"order": 7}), CALLS) for key in (plain, followed))
        without, with_three = bench.medians(*posts)
        figures = f"{with_three * 1000:.2f} ms against {without * 1000:.2f} ms, {with_three / without - 1:+.0%}"
        bench.report(f"{database}, POST /events with three follow-ups", figures, "+25%", with_three <= 1.25 * without)

        empty, full = sites = bench.site(database), bench.site(database)
        for each, planned in zip(sites, (3, size), strict=True):
            plan_many(each, each.template(), planned)
            idle_round(each)
        few, many = bench.medians(
            *(partial(seconds, partial(idle_round, each), ROUNDS_OF_JOBS) for each in (empty, full))
        )
        figures = f"{many * 1000:.1f} ms for a round of all jobs, against {few * 1000:.1f} ms with three"
        bench.report(f"{database}, idle with {size:,} planned", figures, "no more, within a fifth", many <= 1.2 * few)
        bench.report(f"{database}, a goal among them", f"{_goal_seconds(full) * 1000:.1f} ms")


def _goal_seconds(site):
    key, *_ = timeline(site, {"after": "3d"}, goal="paid")
    site.send(key, EVA)
    return seconds(partial(site.ok, "POST", "/goals", {"goal": "paid", "recipient": EVA["id"]}), 20)
