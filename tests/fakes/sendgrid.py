"""SendGrid's mail/send, and the signing of its Event Webhook."""

import base64
import json
import time
import uuid

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.fakes.http import HANG_UP, HttpFake, Reply

API_KEY = "SG.for-tests"


def refusal(status, words="refused", **headers):
    return Reply(status, {"errors": [{"message": words, "field": None}]}, headers)


class Mail:
    def __init__(self, payload):
        (self.person,) = payload["personalizations"]
        parts = {part["type"]: part["value"] for part in payload["content"]}
        self.payload, self.subject, self.at = payload, payload["subject"], time.time()
        self.to, self.id = self.person["to"][0]["email"], self.person["custom_args"]["zvonek_id"]
        self.text, self.html, self.headers = parts["text/plain"], parts.get("text/html"), self.person.get("headers", {})
        self.is_probe = payload.get("mail_settings", {}).get("sandbox_mode", {}).get("enable", False)


class FakeSendGrid(HttpFake):
    """Set `react` to a function of the Mail. It returns None to accept, HANG_UP to accept silently, or a refusal."""

    def __init__(self):
        super().__init__()
        self.mails, self.attempts = [], []
        self.react = lambda mail: None
        self._key = ec.generate_private_key(ec.SECP256R1())

    @property
    def settings(self):
        public = self._key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        return {
            "email_providers": "sendgrid",
            "sendgrid_url": self.url,
            "sendgrid_api_key": API_KEY,
            "sendgrid_webhook_key": base64.b64encode(public).decode(),
        }

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {API_KEY}":
            return refusal(401, "The provided authorization grant is invalid")
        if request.path != "/v3/mail/send":
            return refusal(404)
        mail = Mail(json.loads(request.body))
        if not mail.subject or not all(part["value"] for part in mail.payload["content"]):
            return refusal(400, "The subject and content must not be empty")
        if mail.is_probe:
            return self.react(mail) or Reply(200)
        self.attempts.append(mail)
        reply = self.react(mail)
        if reply is None or reply is HANG_UP:
            self.mails.append(mail)
        return reply or Reply(202, headers={"X-Message-Id": f"Sg{mail.id[-20:]}"})

    def to(self, address):
        return [mail for mail in self.mails if mail.to == address]

    def signed(self, events):
        """The body and headers of a webhook call, framed with CR LF as the real ones are."""
        body = "[{}]\r\n".format(",\r\n".join(map(json.dumps, events))).encode()
        stamp = f"{time.time():.0f}"
        signature = base64.b64encode(self._key.sign(stamp.encode() + body, ec.ECDSA(SHA256()))).decode()
        prefix = "X-Twilio-Email-Event-Webhook"
        return body, {f"{prefix}-Signature": signature, f"{prefix}-Timestamp": stamp}


def told(event, message, **more):
    """A webhook event about a message as the API gives it."""
    ours = {"email": message["address"], "zvonek_id": message["id"]}
    return {"event": event, "sg_event_id": uuid.uuid4().hex, "timestamp": int(time.time()), **ours, **more}


HARD = {"type": "bounce", "status": "5.1.1", "reason": "550 5.1.1 No such user"}
FULL = {"type": "blocked", "status": "5.2.2", "reason": "552 5.2.2 Mailbox full"}
BLOCKED = {"type": "blocked", "status": "5.7.1", "reason": "550 5.7.1 Refused by policy"}
