"""Twilio's Messages API, and the signing of its callbacks."""

import hmac
import uuid
from base64 import b64encode
from urllib.parse import parse_qsl

from tests.fakes.http import HANG_UP, HttpFake, Reply

ACCOUNT, AUTH_TOKEN, NUMBER = "AC" + "7" * 32, "auth-token-for-tests", "+12025550100"


def twilio_refusal(code, status=400):
    return Reply(status, {"code": code, "message": "refused", "status": status})


def signature_of(url, form, auth_token=AUTH_TOKEN):
    text = url + "".join(name + form[name] for name in sorted(form))
    return b64encode(hmac.digest(auth_token.encode(), text.encode(), "sha1")).decode()


class FakeTwilio(HttpFake):
    """Set `react` to a function of the form. It returns None to accept, HANG_UP to accept silently, or a refusal."""

    def __init__(self):
        super().__init__()
        self.texts, self.attempts, self.react = [], [], lambda form: None

    @property
    def settings(self):
        account = {"twilio_account_sid": ACCOUNT, "twilio_auth_token": AUTH_TOKEN, "twilio_from": NUMBER}
        return {"sms_providers": "twilio", "twilio_url": self.url, **account}

    def answer(self, request):
        if request.headers["Authorization"] != "Basic " + b64encode(f"{ACCOUNT}:{AUTH_TOKEN}".encode()).decode():
            return twilio_refusal(20003, 401)
        if (request.method, request.path) == ("GET", f"/2010-04-01/Accounts/{ACCOUNT}.json"):
            return Reply(200, {"sid": ACCOUNT, "status": "active"})
        if request.path != f"/2010-04-01/Accounts/{ACCOUNT}/Messages.json":
            return twilio_refusal(20404, 404)
        form = dict(parse_qsl(request.body.decode()), sid=f"SM{uuid.uuid4().hex}")
        self.attempts.append(form)
        if not form["To"].startswith("+"):
            return twilio_refusal(21211)
        if not 0 < len(form.get("Body", "")) <= 1600:
            return twilio_refusal(21617 if "Body" in form else 21602)
        reply = self.react(form)
        if reply is None or reply is HANG_UP:
            self.texts.append(form)
        return reply or Reply(201, {"sid": form["sid"], "status": "queued", "num_segments": "0", "error_code": None})
