"""Amazon SES, Postmark and Mailgun beside SendGrid: one worker each, on a 50 ms provider."""

import os
from functools import partial
from unittest.mock import patch

from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers
from tests.fakes.ses import ENVIRONMENT

NAMES = ("sendgrid", "ses", "postmark", "mailgun")


def run(bench, size=None):
    size, sink, measures = size or (12_800 if bench.full else 1200), bench.sink(0.05), []
    # The workers inherit it: made-up credentials, and no look-up of real ones.
    with patch.dict(os.environ, ENVIRONMENT):
        for name in NAMES:
            site = bench.site(**sink.settings(name))
            start_workers(bench, site)
            measures.append(partial(fan_out_rate, site, sink, site.template(CONTENT), seed_topic(site, size), size))
        usual, *rates = bench.medians(*measures)
    for name, rate in zip(NAMES[1:], rates, strict=True):
        share = rate / usual
        bench.report(name, f"{rate:.0f}/s against SendGrid's {usual:.0f}/s, {share:.0%}", "90%", share >= 0.9)
