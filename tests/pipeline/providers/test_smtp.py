import email as stdlib_email
import email.policy as policies
import re
import ssl
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from email.header import decode_header, make_header

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from pipeline.models.messages import Message
from pipeline.providers.mime import write_mail
from pipeline.providers.pool import tls_context
from pipeline.providers.protocol import OutboundMessage
from pipeline.providers.smtp.replies import SmtpReply, refusal
from tests.caller import someone
from tests.fakes.smtp import HANG_UP, FakeSmtp
from tests.servers import eventually


@pytest.fixture
def site(open_site, smtp):
    return open_site(**smtp.settings, send_window=2)


def test_a_server_that_hangs_up_now_and_then_costs_no_mail_and_no_retry(site, smtp):
    asked = Counter()

    def every_fiftieth(address):
        asked["MAIL"] += 1
        return HANG_UP if asked["MAIL"] % 50 == 0 else None

    smtp.replies["MAIL"] = every_fiftieth
    event = site.send(site.template(), *(someone() for _ in range(200)))
    assert site.counts(event) == {"sent": 200} and len({to for to, _ in smtp.mails}) == len(smtp.mails) == 200
    assert len(smtp.sessions) <= 2 + 4


@pytest.mark.parametrize(
    ("stage", "reply", "state", "suppressed"),
    [
        ("MAIL", "454 4.7.0 Try later", ("waiting", "retry"), False),
        ("MAIL", "530 5.7.0 Authentication required", ("waiting", "provider_down"), False),
        ("RCPT", HANG_UP, ("waiting", "retry"), False),
        ("RCPT", "550 5.1.1 No such user", ("bounced", "hard_bounce"), True),
        ("RCPT", "552 5.2.2 Mailbox full", ("bounced", "soft_bounce"), False),
        ("RCPT", "550 5.7.1 Unknown user, or spam", ("bounced", "blocked"), False),
        ("RCPT", "553 5.1.8 Sender domain does not exist", ("waiting", "provider_down"), False),
        ("DATA", "451 4.3.0 Queue full", ("waiting", "retry"), False),
        ("DATA", "552 5.3.4 Too large", ("failed", "rejected"), False),
        ("DATA", HANG_UP, ("unknown", "no_answer"), False),
    ],
)
@pytest.mark.parametrize("pipelining", [True, False])
def test_the_stage_and_the_code_decide_the_outcome(site, smtp, pipelining, stage, reply, state, suppressed):
    smtp.pipelining = pipelining
    smtp.replies[stage] = lambda address: reply
    assert site.states(site.send(site.template(), someone())) == [state]
    assert bool(site.ok("GET", "/suppressions")["items"]) == suppressed


@pytest.mark.parametrize(
    ("step", "reply", "outcome", "fault"),
    [
        ("RCPT", "550 relay not permitted", "denied", "us"),
        ("RCPT", "550 5.7.54 SMTP; Unable to relay recipient in non-accepted domain", "denied", "us"),
        ("RCPT", "550 5.7.1 Relaying denied", "denied", "us"),
        ("RCPT", "550 5.1.1 <help@example.com>: Sender address rejected: User unknown", "denied", "us"),
        ("RCPT", "550 Sender verify failed", "denied", "us"),
        ("RCPT", "554 5.7.1 Service unavailable; Client host [192.0.2.1] blocked using a list", "denied", "us"),
        ("RCPT", "550 5.4.5 Daily SMTP relay limit exceeded for user", "denied", "us"),
        ("RCPT", "550 Daily quota exceeded", "denied", "us"),
        ("DATA", "550 5.4.5 Daily user sending quota exceeded", "denied", "us"),
        ("DATA", "454 Throttling failure: Maximum sending rate exceeded", "retry", "us"),
        ("DATA", "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException", "denied", "us"),
        ("RCPT", "421 4.7.0 Too many errors", "retry", "us"),
        ("RCPT", "452 Mailbox full", "retry", "recipient"),
        ("RCPT", "450 4.2.0 Greylisted", "retry", "recipient"),
        ("RCPT", "450 4.2.1 This user is over the hourly receiving limit", "retry", "recipient"),
        ("RCPT", "550 <daily.limit@example.com> no such user", "bounced", "recipient"),
        ("RCPT", "552 Quota exceeded", "bounced", "recipient"),
        ("DATA", "550 5.1.1 No such user", "bounced", "recipient"),
        ("DATA", "554 5.7.1 This looks like spam", "rejected", "message"),
        ("RCPT", "552 5.2.3 Too long for this mailbox", "rejected", "message"),
        ("RCPT", "550 No", "bounced", "unclear"),
        ("RCPT", "451 4.3.0 Temporary lookup failure", "retry", "unclear"),
        ("DATA", "554 Message rejected: Email address is not verified", "rejected", "unclear"),
    ],
)
def test_a_reply_is_about_the_recipient_the_message_or_us(step, reply, outcome, fault):
    answer = refusal(SmtpReply(int(reply[:3]), reply[4:].encode()), step, "msg_1", "help@example.com", own_sender=False)
    assert (answer.outcome, answer.fault, answer.detail, bool(answer.receipts)) == (
        outcome,
        fault,
        reply,
        outcome == "bounced",
    )


def test_the_reply_to_a_whole_mail_may_outlast_the_timeout_and_the_lease(open_site, smtp):
    site = open_site(**smtp.settings, provider_timeout="1s", lease="2s")
    scanned = threading.Event()
    smtp.replies["DATA"] = lambda address: scanned.wait(60) and None
    event = site.post(site.template(), someone())
    site.drain("fan_out")

    def lease_until():
        with site.db.read() as conn:
            return conn.scalar(select(Message.lease_until))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(site.drain, "email")
        try:
            first = eventually(lease_until)
            eventually(lambda: datetime.now(UTC) > first)
            assert eventually(lease_until, 1) > first
            assert site.states(event) == [("sending", None)]
        finally:
            scanned.set()
    assert site.states(event) == [("sent", None)]


def test_the_sender_is_one_mailbox_and_the_domain_is_ascii(site, smtp):
    site.send(site.template(), someone(email="Eva@Háčky.example.com"))
    (mail,) = smtp.to("Eva@xn--hky-ela4t.example.com")
    assert [(each.display_name, each.addr_spec) for each in mail["From"].addresses] == [
        ("Podpora, Účtárna", "help@example.com")
    ]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("trusted", "status"), [(True, "sent"), (False, "waiting")])
def test_the_password_travels_only_over_verified_tls(open_site, trusted, status):
    authority, context, logins = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("127.0.0.1").configure_cert(context)
    if trusted:
        authority.configure_trust(tls_context())

    def authenticate(server, session, envelope, mechanism, given):
        logins.append(given.password)
        return AuthResult(success=True)

    with closing(FakeSmtp(tls_context=context, authenticator=authenticate)) as relay:
        site = open_site(email_providers="smtp", smtp_url=f"smtp://eva:p%40ss@127.0.0.1:{relay.port}")
        assert site.outcome(site.template(), someone())["status"] == status
    assert logins == ([b"p@ss"] if trusted else [])


TEXT = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("=?.\r\n -"), max_size=1200)
LINE = (TEXT | st.just("=?utf-8?q?x?=") | st.just("long " * 400)).map(lambda text: " ".join(text.split()))


@given(subject=LINE, text=TEXT, html=TEXT)
def test_the_standard_parser_reads_back_what_we_write(subject, text, html):
    url = "https://example.com/unsubscribe/" + "x" * 200
    fields = {"subject": subject, "text": text, "html": html}
    message = OutboundMessage("msg_1", "email", "a@example.com", fields, datetime.now(UTC), unsubscribe_url=url)
    raw = bytes(write_mail(message, "b@example.com"))
    mail = stdlib_email.message_from_bytes(raw, policy=policies.default)
    assert [mail["Subject"], *(part.get_content() for part in mail.iter_parts())] == [subject, text, html]
    assert f"List-Unsubscribe: <{url}>\r\n".encode() in raw and not mail.defects
    assert all(len(line) <= 998 and line[:1] != b"." and b"\n" not in line for line in raw.split(b"\r\n"))


@given(name=st.text("Příliš žluťoučký kůň鐘🔔", max_size=100).map(lambda text: " ".join(f"Ž{text}".split())))
def test_encoded_words_and_their_lines_are_as_short_as_rfc_2047_asks(name):
    fields, mailbox = {"subject": name, "text": "", "html": ""}, f"{name} <help@example.com>"
    message = OutboundMessage("msg_1", "email", "a@example.com", fields, datetime.now(UTC), reply_to=mailbox)
    raw = bytes(write_mail(message, mailbox))
    assert max(map(len, re.findall(rb"=\?\S+\?=", raw))) <= 75
    assert max(len(line) for line in raw.splitlines() if b"=?" in line) <= 76
    mail = stdlib_email.message_from_bytes(raw)
    read = [str(make_header(decode_header(mail[header]))) for header in ("Subject", "From", "Reply-To")]
    assert read == [name, mailbox, mailbox]
