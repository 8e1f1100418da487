"""Signed batches of receipts, beside the rate at which one worker sends to a 50 ms provider."""

from sqlalchemy import select

from pipeline.models.messages import Message
from tests.bench.harness import seconds
from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers
from tests.fakes.sendgrid import FakeSendGrid, told

BATCH = 1000


def run(bench):
    size, sink, signer = 2000, bench.sink(0.05), bench.keep(FakeSendGrid())
    site = bench.site(**signer.settings | sink.settings("http"))
    start_workers(bench, site)
    template, topic = site.template(CONTENT), seed_topic(site, size)

    def receipt_rate():
        with site.db.read() as conn:
            sent = conn.execute(select(Message.id, Message.address).where(Message.status == "sent")).all()
        events = [told(kind, each._asdict()) for each in sent for kind in ("processed", "delivered")]
        batches = [events[at : at + BATCH] for at in range(0, len(events), BATCH)]
        took = seconds(lambda: [site.tell(signer, *batch) for batch in batches])
        assert site.ok("GET", "/stats")["counts"]["sent"] == 0 and len(sent) == size
        return len(events) / took

    sending, applying = bench.medians(lambda: fan_out_rate(site, sink, template, topic, size), receipt_rate)
    figures = f"{applying:.0f}/s against {sending:.0f}/s, {applying / sending:.1f} times"
    bench.report("receipts applied", figures, "3", applying / sending >= 3)
