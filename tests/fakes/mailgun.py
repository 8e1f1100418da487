"""Mailgun's MIME, domain and suppression calls, and the signing of its webhook."""

import base64
import hmac
import io
import json
import secrets
import time
from urllib.parse import parse_qsl, unquote, urlsplit

from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from tests.fakes.http import Reply
from tests.fakes.mail_service import FakeMailService, Mail

API_KEY, SENDING_KEY, WEBHOOK_KEY, DOMAIN = "key-for-tests", "key-for-sending-only", "signing-key", "mg.example.com"
LISTS = {"bounces": "hard_bounce", "complaints": "complaint", "unsubscribes": "opt_out"}
SWITCHES = {"o:tracking": ("yes", "no"), "o:tracking-opens": ("yes", "no"), "o:tracking-clicks": ("htmlonly", "no")}


def error(status, words):
    return Reply(status, {"message": words})


class FakeMailgun(FakeMailService):
    """`tags` holds, for an unsubscribed address, the tag that it left, if that was not all of them."""

    ACCOUNT_TROUBLE = error(400, f"Domain {DOMAIN} is not allowed to send: Account is disabled")

    def __init__(self):
        super().__init__()
        self.domain, self.adds_unsubscribe, self.tags = {"state": "active", "type": "custom"}, False, {}
        # Mailgun does not document it.
        self.status_without_mail = 400

    @property
    def settings(self):
        return {
            "email_providers": "mailgun",
            "mailgun_url": self.url,
            "mailgun_api_key": API_KEY,
            "mailgun_domain": DOMAIN,
            "mailgun_webhook_key": WEBHOOK_KEY,
        }

    def answer(self, request):
        url, log_in = urlsplit(request.path), base64.b64decode(request.headers["Authorization"][6:]).decode()
        parts, query = url.path.split("/")[1:], dict(parse_qsl(url.query))
        if log_in != f"api:{API_KEY}" and (log_in, parts[-1]) != (f"api:{SENDING_KEY}", "messages.mime"):
            return Reply(401, b"Forbidden")
        if parts[0] in ("v3", "v4") and DOMAIN not in parts:
            return error(404, "Domain not found")
        match request.method, parts:
            case "POST", ["v3", _, "messages.mime"]:
                return self._send(request)
            case "GET", ["v4", "domains", _]:
                key = {"name": f"k1._domainkey.{DOMAIN}", "record_type": "TXT", "value": "k=rsa; p=" + "A" * 392}
                records = [key | {"valid": "unknown"}, {"name": DOMAIN, "valid": "valid"}]
                return Reply(200, {"domain": self.domain, "sending_dns_records": records})
            case "GET", ["v3", "domains", _, "tracking"]:
                return Reply(200, {"tracking": {"unsubscribe": {"active": self.adds_unsubscribe}}})
            case "GET", ["v3", _, name] if name in LISTS:
                return self.on_list_call() or self._page(name, query)
            case "DELETE", ["v3", _, name, address] if name in LISTS:
                return self.on_list_call() or self._delete(name, unquote(address), query)
        return Reply(200, b"Mailgun Magnificent API")

    def _send(self, request):
        if len(request.body) > 25 * 2**20:
            return error(413, "request entity too large")
        media_type, options = parse_options_header(request.headers["Content-Type"])
        _, form, files = FormDataParser(silent=False).parse(io.BytesIO(request.body), media_type, None, options)
        raw = [(each.read(), each.close())[0] for each in files.getlist("message")]
        if "to" not in form or not raw:
            return error(self.status_without_mail, f"{'message' if 'to' in form else 'to'} parameter is missing")
        if any(name.startswith("o:") and value not in SWITCHES.get(name, ()) for name, value in form.items()):
            return error(400, "invalid o: parameter")
        tracks = tuple("no" not in (form.get("o:tracking"), form.get(f"o:tracking-{x}")) for x in ("opens", "clicks"))
        mail = Mail.of_mime(raw[0], id=form["v:zvonek_id"], to=form["to"], tracks=tracks, request=form.to_dict())
        if not mail.sender[1].endswith("@example.com"):
            return error(400, "from parameter is not a valid address. please check documentation")
        mail.provider_id = f"20261201.{secrets.token_hex(8)}@{DOMAIN}"
        return self.take(mail, Reply(200, {"id": f"<{mail.provider_id}>", "message": "Queued. Thank you."}))

    def _page(self, name, query):
        addresses = sorted(each for each, reason in self.listed.items() if reason == LISTS[name])
        page = [each for each in addresses if each > query.get("address", "")][: self.page_size]
        items = [{"address": each, "created_at": "Tue, 14 Nov 2023 22:13:20 UTC"} for each in page]
        for each in items if name == "unsubscribes" else ():
            each["tags"] = [self.tags.get(each["address"], "*")]
        after = page[-1].replace("+", "%2B") if page else ""
        return Reply(
            200, {"items": items, "paging": {"next": f"{self.url}/v3/{DOMAIN}/{name}?page=next&address={after}"}}
        )

    def _delete(self, name, address, query):
        tag = self.tags.get(address, "*")
        if self.listed.get(address) != LISTS[name] or query.get("tag", tag) != tag:
            return error(404, f"Address not found in {name} table")
        del self.listed[address]
        return error(200, "The address has been removed")

    def callback(self, mail, kind):
        return signed(event(kind, mail.provider_id, mail.to, mail.id)), {}

    def forged(self, mail, kind):
        return signed(event(kind, mail.provider_id, mail.to, mail.id), key=API_KEY), {}


def signed(event, key=WEBHOOK_KEY, token=None, at=None):
    stamp, token = f"{at or time.time():.0f}", token or secrets.token_hex(25)
    signature = hmac.new(key.encode(), (stamp + token).encode(), "sha256").hexdigest()
    return json.dumps({"signature": {"timestamp": stamp, "token": token, "signature": signature}, "event-data": event})


def event(kind, provider_id, address, message_id=None, **more):
    dead = {"severity": "permanent", "reason": "bounce", "delivery-status": {"message": "550 5.1.1 No such user"}}
    fields = {
        "hard_bounce": {"event": "failed", **dead},
        "clicked": {"event": "clicked", "url": "https://example.com/reset?code=hushhush", "client-info": {"bot": ""}},
    }.get(kind, {"event": kind})
    return {
        "id": secrets.token_urlsafe(16),
        "timestamp": time.time(),
        "recipient": address,
        "message": {"headers": {"message-id": provider_id}},
        "user-variables": {"zvonek_id": message_id} if message_id else {},
        **fields,
        **more,
    }
