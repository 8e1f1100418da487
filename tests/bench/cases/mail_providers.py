"""Amazon SES, Postmark and Mailgun beside SendGrid: one worker each, in turn, on a 50 ms provider."""

import os
from functools import partial
from unittest.mock import patch

from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers
from tests.fakes.ses import ENVIRONMENT

NAMES = ("sendgrid", "ses", "postmark", "mailgun")


def measure(bench, sink, name, size):
    site = bench.site(**sink.settings(name))
    start_workers(bench, site)
    return partial(fan_out_rate, site, sink, site.template(CONTENT), seed_topic(site, size), size)


def run(bench):
    size, sink = 12_800 if bench.full else 1600, bench.sink(0.05)
    # The workers inherit it: made-up credentials, and no look-up of real ones.
    with patch.dict(os.environ, ENVIRONMENT):
        usual, *rates = bench.medians(*[measure(bench, sink, name, size) for name in NAMES])
    for name, rate in zip(NAMES[1:], rates, strict=True):
        bench.report(
            name, f"{rate:.0f}/s against SendGrid's {usual:.0f}/s, {rate / usual:.0%}", "90%", rate / usual >= 0.9
        )
