import threading
import time
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import select

from pipeline.delivery import early_claim
from pipeline.delivery.attachments import AttachmentCache
from pipeline.delivery.rotation import Rotation
from pipeline.delivery.send import SendPool
from pipeline.messages.changes import lock_messages
from pipeline.models.messages import Message
from tests.caller import email, someone
from tests.fakes.sendgrid import refusal
from tests.pipeline.delivery.test_delivery import claimed_by_a_worker_that_stops, crowd

WINDOW = 32


@pytest.fixture
def database():
    return "postgresql"


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy test machine must not count as a slow provider."""
    monkeypatch.setattr(early_claim, "PATIENCE_SECONDS", 30)


@pytest.fixture
def outcomes(monkeypatch):
    """What each commit that was made ready ahead came to."""
    seen, real = [], early_claim.claim_early

    def watched(*arguments):
        seen.append(real(*arguments))
        return seen[-1]

    monkeypatch.setattr(early_claim, "claim_early", watched)
    return seen


def test_a_backlog_goes_once_and_never_more_than_a_window_is_in_doubt(site, sendgrid, outcomes):
    in_doubt, alone = [], threading.Lock()

    def look(mail):
        with alone, site.db.read() as conn:
            sending = set(conn.scalars(select(Message.id).where(Message.status == "sending")))
        in_doubt.append((mail.id in sending, len(sending)))
        time.sleep(0.05)

    sendgrid.react = look
    key = site.template(email("{{ 1 / (recipient.attributes.n | default(1)) }}"))
    event = site.send(key, *crowd(150), someone(attributes={"n": 0}), *crowd(150))
    assert any(outcomes)
    assert site.counts(event) == {"sent": 300, "failed": 1}
    assert len(sendgrid.attempts) == len({mail.to for mail in sendgrid.mails}) == 300
    assert all(marked and count <= WINDOW for marked, count in in_doubt)
    site.assert_rollups_match_rows()


def test_a_provider_with_a_rate_is_never_claimed_for_ahead(open_site, sendgrid, outcomes):
    site = open_site(**sendgrid.settings, sendgrid_rate="10000/1s")
    sendgrid.react = lambda mail: time.sleep(0.05)
    assert site.counts(site.send(site.template(), *crowd(150))) == {"sent": 150}
    assert not outcomes


@pytest.mark.parametrize("meanwhile", ["nothing", "pause", "refusal", "held row", "no answer"])
def test_it_is_rolled_back_unless_all_stays_ordinary(site, sendgrid, monkeypatch, meanwhile):
    event, answer = site.post(site.template(), *crowd(WINDOW + 8)), threading.Event()
    sendgrid.react = lambda mail: answer.wait(60) and (refusal(503) if meanwhile == "refusal" else None)
    with closing(SendPool("email", WINDOW, AttachmentCache(site.db))) as pool, ExitStack() as others:
        others.callback(answer.set)
        pool.send(claimed_by_a_worker_that_stops(site))
        collect = pool.collect

        def disturbed(count, seconds):
            if meanwhile == "pause":
                site.ok("PUT", "/pauses/all", {})
            if meanwhile == "held row":
                other = others.enter_context(site.db.write())
                lock_messages(other, [attempt.context.message.id for attempt in pool.out])
            if meanwhile == "no answer":
                return collect(count, 0)
            answer.set()
            return collect(WINDOW, seconds)

        monkeypatch.setattr(pool, "collect", disturbed)
        with site.db.write() as conn:
            claimed = early_claim.claim_early(conn, site.service, pool, Rotation(), 8)
    if meanwhile == "nothing":
        assert len(claimed.attempts) == 8 and site.counts(event) == {"sent": WINDOW, "sending": 8}
    else:
        assert claimed is None and site.counts(event) == {"sending": WINDOW, "waiting": 8}
    site.assert_rollups_match_rows()
