import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from pipeline.models.callback_tokens import CallbackToken
from pipeline.providers.mailgun.events import receipt_of
from tests.fakes.http import Reply
from tests.fakes.mailgun import DOMAIN, SENDING_KEY, WEBHOOK_KEY, error, event, signed
from tests.pipeline.providers.mailing import connected, issues_of, mail, post, verdict

EVA = "eva@example.com"


def test_each_error_is_blamed_on_whom_it_is_about(mailgun):
    cases = [
        (error(400, "Sandbox subdomains are for test purposes only."), ("denied", "us")),
        (error(429, f"Domain {DOMAIN} is not allowed to send: recipient limit exceeded"), ("denied", "us")),
        (error(402, "Payment required"), ("denied", "us")),
        (Reply(200, b"Mailgun Magnificent API"), ("denied", "us")),
        (error(400, "'to' parameter is not a valid address."), ("rejected", "message")),
        (Reply(413), ("rejected", "message")),
    ]
    with connected(mailgun) as provider, connected(mailgun, mailgun_domain="other.example.com") as misnamed:
        for result in (misnamed.send(mail()), misnamed.probe()):
            assert result.outcome == "denied" and "region" in result.detail
        assert "Domain not found" in misnamed.suppression_lists.lift({EVA: {"hard_bounce"}})
        for reply, expected in cases:
            mailgun.react = lambda mail, reply=reply: reply
            assert verdict(provider.send(mail())) == expected, reply


def test_the_probe_passes_with_a_sending_key_and_the_doctor_reads_the_domain(mailgun):
    with (
        connected(mailgun) as provider,
        connected(mailgun, mailgun_api_key=SENDING_KEY) as sending,
        connected(mailgun, mailgun_api_key="wrong") as wrong,
    ):
        assert [each.probe().outcome for each in (provider, sending, wrong)] == ["accepted", "accepted", "denied"]
        for status, outcome in {415: "accepted", 500: "accepted", 503: "retry", 403: "denied"}.items():
            mailgun.status_without_mail = status
            assert (sending.probe().outcome, wrong.probe().outcome) == (outcome, "denied")
        assert issues_of(provider) == [] and "cannot be lifted" in issues_of(sending)[0][1]
        mailgun.domain["state"], mailgun.adds_unsubscribe = "unverified", True
        (_, unverified), (_, unsubscribe) = issues_of(provider)
        assert f"(k1._domainkey.{DOMAIN})" in unverified and "unsubscribe link" in unsubscribe
        mailgun.domain["state"] = "disabled"
        assert provider.probe().outcome == "denied"
    assert not mailgun.mails


def test_an_unsubscribe_from_another_senders_tag_is_neither_read_nor_lifted(mailgun):
    mailgun.listed, mailgun.tags = {EVA: "opt_out", "all@example.com": "opt_out"}, {EVA: "their-newsletter"}
    with connected(mailgun) as provider:
        lists = provider.suppression_lists
        assert [each.address for _, pages in lists.read() for page in pages for each in page] == ["all@example.com"]
        assert lists.lift({address: {"opt_out"} for address in mailgun.listed}) is None
    assert mailgun.listed == {EVA: "opt_out"}


@pytest.mark.both_databases
def test_a_token_serves_one_body_in_every_process(mailgun, open_site, clock):
    sites = [open_site(**mailgun.settings | {"mailgun_webhook_key": f"an-older-key,{WEBHOOK_KEY}"}) for _ in range(2)]
    assert all(site.app for site in sites)
    now = time.time()
    bodies = [
        signed(event("complained", "id", f"p{number}@example.com"), token="a" * 50, at=now) for number in range(4)
    ]

    def answers():
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda site, body: post(site, "mailgun", body).status_code, sites * 2, bodies))

    first = answers()
    sites.reverse()
    clock.shift(timedelta(hours=8))
    assert sorted(first) == [200, 403, 403, 403] and answers() == first
    suppressed = [each["address"] for each in sites[0].ok("GET", "/suppressions")["items"]]
    assert suppressed == [f"p{first.index(200)}@example.com"]

    # An event that means nothing to us uses its token up too.
    assert post(sites[0], "mailgun", signed({"event": "stored"}, token="b", at=now)).status_code == 200
    assert post(sites[1], "mailgun", signed(event("complained", "id", EVA), token="b", at=now)).status_code == 403

    # By the time that a token is forgotten, its signature is too old.
    clock.shift(timedelta(hours=6))
    assert post(sites[0], "mailgun", signed({"event": "stored"})).status_code == 200
    with sites[0].db.read() as conn:
        assert conn.scalar(select(func.count()).select_from(CallbackToken)) == 1
    assert answers() == [403] * 4


def test_events_are_translated():
    def failed(reason, said="", severity="permanent"):
        return event(
            "hard_bounce", "id", EVA, reason=reason, severity=severity, **{"delivery-status": {"message": said}}
        )

    cases = [
        (failed("bounce"), ("hard_bounce", None)),
        (failed("bounce", "552 5.2.2 Mailbox full"), ("soft_bounce", None)),
        (failed("generic"), ("soft_bounce", None)),
        (failed("generic", "550 5.1.1 No such user"), ("hard_bounce", None)),
        (failed("generic", "452 4.2.2 Try later", "temporary"), ("deferred", None)),
        (failed("espblock"), ("blocked", None)),
        (failed("old"), ("soft_bounce", None)),
        (failed("suppress-bounce"), ("dropped", "hard_bounce")),
        (failed("suppress-complaint"), ("dropped", "complaint")),
        (failed("suppress-unsubscribe"), ("dropped", "opt_out")),
        (event("rejected", "id", EVA), ("dropped", None)),
        (event("unsubscribed", "id", EVA), ("unsubscribed", None)),
        (event("opened", "id", EVA, **{"client-info": {"bot": "apple"}}), ("machine_opened", None)),
        ({"event": "delivered", "user-variables": [], "message": None, "timestamp": "soon"}, ("delivered", None)),
        (event("stored", "id", EVA), None),
    ]
    for given, expected in cases:
        assert ((receipt := receipt_of(given)) and (receipt.kind, receipt.suppress_as)) == expected, given
    today, next_day = (event("opened", "id", EVA, id="reused", timestamp=1.7e9 + day * 86400) for day in range(2))
    assert receipt_of(today).id != receipt_of(next_day).id
