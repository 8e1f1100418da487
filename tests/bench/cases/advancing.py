"""`POST /testing/advance`: a quiet week, a quiet year, and weeks with more and more moments at which work is due."""

from datetime import datetime, timedelta
from functools import partial

from tests.bench.harness import seconds
from tests.caller import someone
from tests.e2e.install import Install


def run(bench):
    lab = bench.keep(Install(bench.folder(), testing="true"))
    lab.serve()
    template = lab.template()

    def advancing(by, moments=0):
        now = datetime.fromisoformat(lab.ok("POST", "/testing/reset")["now"])
        times = [now + timedelta(days=6) * (n + 1) / moments for n in range(moments)]
        events = [lab.post(template, someone(), send_at=at.isoformat()) for at in times]
        took = seconds(partial(lab.advance, by))
        assert all(lab.counts(event) == {"sent": 1} for event in events)
        return took

    week, year = bench.medians(partial(advancing, "7d"), partial(advancing, "365d"))
    bench.report("a quiet week", f"{week:.2f} s", "a few seconds", week <= 3)
    bench.report("a quiet year", f"{year:.2f} s", "at most twice the week", year <= 2 * week)
    few = 100 if bench.full else 10
    short, long = bench.medians(partial(advancing, "7d", few), partial(advancing, "7d", 10 * few))
    figures = f"{short:.2f} s with {few}, {long:.2f} s with {10 * few}"
    bench.report("a week of events at separate times", figures, "at most 12 times as long", long <= 12 * short)
