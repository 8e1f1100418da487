import email as stdlib_email
import email.policy as policies
import ssl
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from hypothesis import given
from hypothesis import strategies as st

from pipeline.providers.mime import write_mail
from pipeline.providers.pool import tls_context
from pipeline.providers.protocol import Outgoing
from tests.caller import someone
from tests.fakes.smtp import HANG_UP, FakeSmtp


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
        ("RCPT", "553 5.1.8 Sender domain does not exist", ("failed", "rejected"), False),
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
    raw = write_mail(
        Outgoing("msg_1", "email", "a@example.com", fields, datetime.now(UTC), unsubscribe_url=url), "b@example.com"
    )
    mail = stdlib_email.message_from_bytes(raw, policy=policies.default)
    assert [mail["Subject"], *(part.get_content() for part in mail.iter_parts())] == [subject, text, html]
    assert f"List-Unsubscribe: <{url}>\r\n".encode() in raw and not mail.defects
    assert all(len(line) <= 998 and line[:1] != b"." and b"\n" not in line for line in raw.split(b"\r\n"))


def test_addresses_that_always_fail_do_not_keep_the_circuit_open(open_site, smtp, clock):
    site = open_site(**smtp.settings, send_window=2, retry_delays="10s")
    smtp.replies["RCPT"] = lambda address: "450 4.1.2 Domain not found" if address.endswith(".org") else None
    key = site.template()
    site.send(key, *(someone(email=f"p{n}@example.org") for n in range(25)))
    good = site.send(key, someone())
    assert site.states(good) == [("waiting", "provider_down")]
    for _ in range(12):
        clock.shift(timedelta(seconds=13))
        site.work()
    assert site.states(good) == [("sent", None)]
