"""What the pipeline relies on in every provider. A new one joins by an entry in SUBJECTS."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta

import pytest

from pipeline.base import clock
from pipeline.providers.protocol import OutboundMessage
from pipeline.providers.registry import PROVIDER_SPECS, AllSettings
from pipeline.providers.webpush.vapid import new_private_key
from tests.caller import COMMON_SETTINGS, someone
from tests.fakes import smtp as relay
from tests.fakes.http import HANG_UP, Reply

TEXT = 'Příliš žluťoučký kůň & <b>"100%"</b> + 🔔'
WRONG = "wrong-secret-0123"
FATES = {"accept": None, "busy": Reply(503, b"<html>Busy</html>"), "refuse": Reply(400, b"[]"), "hang up": HANG_UP}


@dataclass
class Subject:
    fake: object
    channel: str
    texts: Callable
    """What the stand-in has taken."""
    wrong_credentials: dict
    address: str = ""
    device: dict | None = None
    unauthorised: str = "denied"

    def meet(self, fate):
        """`fate` is called for each message, and names what the stand-in does with it."""
        self.fake.react = lambda taken: FATES[fate()]


class SmtpSubject(Subject):
    def meet(self, fate):
        replies = {"accept": None, "busy": "451 4.3.0 Busy", "refuse": "554 5.6.0 No", "hang up": relay.HANG_UP}
        self.fake.replies["DATA"] = lambda address: replies[fate()]


def _mail_api(**wrong):
    return lambda fake: Subject(fake, "email", lambda: [mail.text for mail in fake.mails], wrong, "eva@example.com")


def _smtp(fake):
    def texts():
        return [mail.get_body("plain").get_content() for mail in fake.to("eva@example.com")]

    wrong = {"smtp_url": fake.settings["smtp_url"].replace("//", f"//eva:{WRONG}@")}
    return SmtpSubject(fake, "email", texts, wrong, "eva@example.com")


def _twilio(fake):
    return Subject(
        fake, "sms", lambda: [each["Body"] for each in fake.texts], {"twilio_auth_token": WRONG}, "+12025550142"
    )


def _push(fake, wrong, **more):
    registration = fake.device("phone")
    device = registration.get("subscription", registration)
    return Subject(fake, "push", lambda: [push.body for push in fake.pushes], wrong, device=device, **more)


def _chat(fake):
    device = {"service": "slack", "url": fake.hook("team")["url"]}
    texts = lambda: [post.text.removeprefix("Hello\n") for post in fake.posts]  # noqa: E731
    # A hook is its own credential. What can be wrong for the provider is the list of hosts.
    return Subject(fake, "chat", texts, {"chat_hosts": WRONG}, device=device, unauthorised="rejected")


SUBJECTS = {
    "sendgrid": _mail_api(sendgrid_api_key=WRONG),
    # Its keys are not settings of ours, but a signature for another region is as wrong.
    "ses": _mail_api(ses_region="us-east-1"),
    "postmark": _mail_api(postmark_token=WRONG),
    "mailgun": _mail_api(mailgun_api_key=WRONG),
    "smtp": _smtp,
    "twilio": _twilio,
    "fcm": lambda fake: _push(fake, {"fcm_credentials_file": fake.credentials("wrong")}),
    # A VAPID key is right or wrong for each subscription, not for the provider.
    "webpush": lambda fake: _push(fake, {"vapid_private_key": new_private_key()}, unauthorised="rejected"),
    "webhook": _chat,
}


@pytest.fixture(params=SUBJECTS)
def name(request):
    return request.param


@pytest.fixture
def subject(request, name):
    return SUBJECTS[name](request.getfixturevalue({"webhook": "chat"}.get(name, name)))


@pytest.fixture
def build(name, subject):
    with ExitStack() as stack:

        def built(**changes):
            given = {"public_url": "https://zvonek.example.com", **COMMON_SETTINGS, **subject.fake.settings, **changes}
            return stack.enter_context(closing(PROVIDER_SPECS[name].connect(AllSettings(_env_file=None, **given))))

        yield built


def outgoing(subject, text=TEXT):
    fields = {"subject": "Hello", "title": "Hello", "html": "<p>Hello</p>", "text": text, "body": text}
    expires_at = clock.now() + timedelta(hours=1)
    return OutboundMessage("msg_1", subject.channel, subject.address, fields, expires_at, device=subject.device)


def test_sendgrid_and_smtp_say_that_the_mail_is_automatic(open_site, sendgrid, smtp):
    for fake in (sendgrid, smtp):
        site = open_site(**fake.settings)
        site.send(site.template(mandatory=True), someone(email="eva@example.com"))
    for headers in (sendgrid.mails[0].headers, smtp.to("eva@example.com")[0]):
        assert (headers["Auto-Submitted"], headers.get("List-Unsubscribe")) == ("auto-generated", None)


def test_every_provider_is_here():
    assert {*SUBJECTS, "capture"} == set(PROVIDER_SPECS)


def test_each_text_arrives_once_and_unchanged_from_many_threads(name, subject, build):
    provider, texts = build(), [f"{TEXT} {number:02}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda text: provider.send(outgoing(subject, text)), texts))
    assert (provider.name, {answer.outcome for answer in answers}) == (name, {"accepted"})
    assert provider.probe().outcome == "accepted"
    assert sorted(subject.texts()) == texts


def test_a_failure_is_told_for_what_it_is_and_never_tried_again_unasked(subject, build):
    provider, fates = build(), ["busy", "refuse", "hang up", "accept"]
    subject.meet(lambda: fates.pop(0))
    answers = [provider.send(outgoing(subject, fate)) for fate in list(fates)]
    assert [answer.outcome for answer in answers] == ["retry", "rejected", "unknown", "accepted"]
    assert all(answer.detail for answer in answers[:3])
    assert subject.texts() == ["hang up", "accept"]


def test_silence_ends_in_a_time_out(subject, build):
    given_up, short = threading.Event(), timedelta(seconds=0.3)
    subject.meet(lambda: given_up.wait(60) and "hang up")
    try:
        # On a slow machine the time may run out before the request is written, which is a retry.
        answer = build(provider_timeout=short, smtp_data_timeout=short).send(outgoing(subject))
    finally:
        given_up.set()
    assert answer.outcome in ("unknown", "retry") and "timed out" in answer.detail


def test_a_provider_that_is_not_there_is_retried(subject, build):
    provider = build()
    subject.fake.close()
    subject.fake.close = lambda: None
    assert provider.send(outgoing(subject)).outcome == "retry"


def test_wrong_credentials_blame_no_recipient_and_stay_secret(subject, build, caplog):
    caplog.set_level(logging.DEBUG, "pipeline")
    answer = build(**subject.wrong_credentials).send(outgoing(subject))
    assert (answer.outcome, answer.receipts, subject.texts()) == (subject.unauthorised, (), [])
    assert answer.fault == (
        "us" if answer.outcome == "denied" else "recipient" if subject.channel == "chat" else "unclear"
    )
    assert WRONG not in answer.detail + caplog.text
