"""Mangled callbacks with good signatures, through the route and into the database."""

import json
from contextlib import closing
from urllib.parse import urlencode

from sqlalchemy import func, select

from pipeline.models.tracking import Suppression
from pipeline.providers.mailgun import events as mailgun_events
from pipeline.providers.postmark import events as postmark_events
from pipeline.providers.sendgrid import events as sendgrid_events
from pipeline.providers.ses import events as ses_events
from pipeline.providers.twilio import events as twilio_events
from pipeline.tracking import early_receipts, posted_receipts
from pipeline.tracking.receipts import receive
from tests.caller import someone
from tests.fakes import mailgun, postmark, ses
from tests.fakes.sendgrid import BLOCKED, HARD, told
from tests.fakes.twilio import signature_of
from tests.fuzz.mangling import mangled_json, mangled_text
from tests.fuzz.running import both_databases_at_length, fuzz
from tests.fuzz.text_targets import BOUNCES, MAIL_FRAGMENTS
from tests.pipeline.tracking.bounce_mail import mails

KINDS = ("delivered", "hard_bounce", "complained", "opened", "clicked")
PHONE = "+420601123456"
ID, ADDRESS = mails.ID, mails.EVA
_MESSAGE = {"id": ID, "address": ADDRESS}


def _events(fake):
    return [fake.event(kind, "their-id", ADDRESS, ours) for kind in KINDS for ours in (ID, None)]


INPUTS = {
    "sendgrid": lambda: mangled_json(
        [
            [told("bounce", _MESSAGE, **each), told("click", _MESSAGE, url="https://a.example/b")]
            for each in (HARD, BLOCKED)
        ]
        + [[told("dropped", _MESSAGE, reason="Bounced Address", sg_message_id="a.b")]],
        [*sendgrid_events.KINDS, *sendgrid_events.LISTED_AS, "expired"],
    ),
    "ses": lambda: mangled_json(_events(ses), [*ses_events.EVENTS, *ses_events.NOT_TRIED, "Transient"]),
    "postmark": lambda: mangled_json(_events(postmark), [*postmark_events.BOUNCES, "SubscriptionChange"]),
    "mailgun": lambda: mangled_json(_events(mailgun), [*mailgun_events.KINDS, *mailgun_events.FAILURES]),
    "twilio": lambda: mangled_json(
        [
            {"MessageSid": "SM1", "MessageStatus": "undelivered", "ErrorCode": "30005", "To": PHONE, "id": ID},
            {"MessageSid": "SM2", "Body": "Stop", "From": PHONE, "OptOutType": "STOP"},
        ],
        [*twilio_events.PROGRESS, *twilio_events.FAILURES, *twilio_events.KEYWORDS, "21610", "30003"],
    ),
    "receipts": lambda: mangled_json(
        [
            {"items": [{"message": ID, "kind": kind, "at": "2026-03-28T08:00:00Z", "detail": "550 5.1.1 No such user"}]}
            for kind in KINDS
        ]
        + [{"items": [{"provider_id": "<their-id>", "kind": "blocked"}, {"message": ID, "kind": "soft_bounce"}]}]
    ),
    "bounce mail": lambda: mangled_text(BOUNCES, MAIL_FRAGMENTS),
}


class Callers:
    """Each method sends a payload as its provider would. Its name is that of the input, with `_` for a space."""

    def __init__(self, site, sendgrid, sns):
        self._site, self._sendgrid, self._sns = site, sendgrid, sns

    def _post(self, provider, body, headers=None):
        return self._site.app.test_client().post(f"/webhooks/{provider}", data=body, headers=headers)

    def sendgrid(self, events):
        return self._post("sendgrid", *self._sendgrid.signed(events if isinstance(events, list) else [events]))

    def ses(self, event):
        return self._post("ses", json.dumps(self._sns.envelope(json.dumps(event))))

    def postmark(self, event):
        return self._post("postmark", json.dumps(event), postmark.basic())

    def mailgun(self, event):
        return self._post("mailgun", mailgun.signed(event))

    def twilio(self, fields):
        form = {name: str(value).encode(errors="replace").decode() for name, value in _as_dict(fields).items()}
        path = f"twilio?{urlencode({twilio_events.ID_ARGUMENT: form.pop('id', '')})}"
        signature = signature_of(f"http://localhost/webhooks/{path}", form)
        return self._post(path, urlencode(form), {"X-Twilio-Signature": signature})

    def receipts(self, body):
        return self._site.api("POST", "/receipts", json.dumps(body).encode())

    def bounce_mail(self, text):
        return self._site.api("POST", "/bounce-mail", text.encode())


def _as_dict(fields):
    return fields if isinstance(fields, dict) else {"Body": fields}


@both_databases_at_length
def test_an_authentic_callback_is_applied_or_refused_however_mangled(open_site, sendgrid, twilio, monkeypatch, caplog):
    received = []

    def counted(service, provider, receipts):
        received.extend(receipts)
        return receive(service, provider, receipts)

    for module in (early_receipts, posted_receipts):
        monkeypatch.setattr(module, "receive", counted)
    with closing(ses.FakeSns()) as sns:
        secrets = {"postmark_webhook_password": postmark.PASSWORD, "mailgun_webhook_key": mailgun.WEBHOOK_KEY}
        site = open_site(**sendgrid.settings | twilio.settings | secrets, ses_topic_arns=ses.TOPIC, ses_sns_url=sns.url)
        callers, template = Callers(site, sendgrid, sns), site.template()
        for name, inputs in INPUTS.items():
            message = site.outcome(template, someone())

            def check(payload, name=name, message=message):
                aimed = json.loads(json.dumps(payload).replace(ID, message["id"]).replace(ADDRESS, message["address"]))
                received.clear()
                reply = getattr(callers, name.replace(" ", "_"))(aimed)
                assert reply.status_code in (200, 204, 400, 422), reply.text
                assert not [each for each in caplog.records if each.exc_info], caplog.text
                if reply.status_code >= 400:
                    return "refused"
                is_applied = received or (
                    name == "bounce mail" and any(each["message"] for each in reply.json["items"])
                )
                return "receipts applied" if is_applied else "no receipt in it"

            assert fuzz(f"{name} callbacks", inputs(), check, cost=4)["receipts applied"]
    with site.db.read() as conn:
        assert conn.scalar(select(func.count()).select_from(Suppression))
    site.assert_rollups_match_rows()
