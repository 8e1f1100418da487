"""An endpoint that answers in 50 ms, beside one worker that sends to a 50 ms provider."""

from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers
from tests.servers import eventually


def run(bench):
    keeping_up(bench, 25_600 if bench.full else 2400)


def keeping_up(bench, size):
    provider, endpoint = bench.sink(0.05), bench.sink(0.05)
    site = bench.site(**provider.settings("http"), webhook_hosts="127.0.0.1")
    start_workers(bench, site)
    template, topic = site.template(CONTENT), seed_topic(site, size)
    hook = {"url": f"http://127.0.0.1:{endpoint.http_port}/", "types": ["message.sent"]}
    lags = []

    def alone():
        return fan_out_rate(site, provider, template, topic, size)

    def with_webhook():
        endpoint.reset()
        site.ok("PUT", "/webhooks/shop", hook)
        rate = alone()
        eventually(lambda: endpoint.count >= size, 60 + size / 50)
        lags.append(endpoint.last_at - provider.last_at)
        site.ok("DELETE", "/webhooks/shop")
        assert endpoint.count == size
        return rate

    before, after = bench.medians(alone, with_webhook)
    bench.report("mail", f"{after:.0f}/s with the webhook, {before:.0f}/s without")
    bench.report("the last message.sent", f"{max(lags):.2f} s after the last mail", "within a second", max(lags) <= 1)
