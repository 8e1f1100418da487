"""A fan-out during an experiment, beside the same without; and one count of the experiment's results."""

from functools import partial

from pipeline.authoring.experiments.results import count_people
from templates_store.store.experiments import get_experiment
from tests.bench.harness import seconds
from tests.bench.load import CONTENT, HTML, fan_out_rate, seed_topic, start_workers
from tests.caller import email


def run(bench):
    size, sink = 10_000 if bench.full else 1000, bench.sink()
    for database in ("postgresql", "sqlite"):
        site = bench.site(database, **sink.settings("http"))
        if database == "sqlite":
            bench.processes(site, rq=False).serve()
        else:
            start_workers(bench, site)
        plain, tried, topic = site.template(CONTENT), site.template(CONTENT), seed_topic(site, size)
        site.draft(email("More news for {{ recipient.name }}", HTML), tried)
        site.ok("POST", f"/templates/{tried}/publish", {"share": 50})
        usual, split = bench.medians(*(partial(fan_out_rate, site, sink, key, topic, size) for key in (plain, tried)))
        sent = [site.ok("GET", f"/templates/{tried}/experiment")[side]["counts"]["sent"] for side in ("old", "new")]
        assert min(sent) > 0 and sum(sent) == size * bench.rounds
        figures = f"{split:.0f}/s against {usual:.0f}/s, {split / usual:.0%}"
        bench.report(f"{database}, fan-out", figures, "95%", split / usual >= 0.95)
        with site.db.read() as conn:
            counting = seconds(partial(count_people, conn, get_experiment(conn, tried), ["sendgrid"]))
        bench.report(f"{database}, counting {sum(sent):,} messages", f"{counting * 1000:.0f} ms")
