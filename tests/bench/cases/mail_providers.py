"""Amazon SES, Postmark and Mailgun beside SendGrid: one worker at a time, on a 50 ms provider."""

import os
from functools import partial
from unittest.mock import patch

from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers
from tests.fakes.ses import ENVIRONMENT


def measure(bench, sink, name, size):
    site = bench.site(**sink.settings(name))
    (worker,) = start_workers(bench, site)
    (rate,) = bench.medians(partial(fan_out_rate, site, sink, site.template(CONTENT), seed_topic(site, size), size))
    worker.terminate()
    worker.wait()
    return rate


def run(bench, size=None):
    size, sink = size or (12_800 if bench.full else 1000), bench.sink(0.05)
    # The workers inherit it: made-up credentials, and no look-up of real ones.
    with patch.dict(os.environ, ENVIRONMENT):
        usual = measure(bench, sink, "sendgrid", size)
        for name in ("ses", "postmark", "mailgun"):
            rate = measure(bench, sink, name, size)
            figures = f"{rate:.0f}/s against SendGrid's {usual:.0f}/s, {rate / usual:.0%}"
            bench.report(name, figures, "90%", rate / usual >= 0.9)
