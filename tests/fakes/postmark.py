"""Postmark's e-mail, server, stream and suppression calls, and its webhook."""

import base64
import json
import re
import uuid
from datetime import UTC, datetime
from email.utils import getaddresses
from urllib.parse import parse_qsl, urlsplit

from tests.fakes.http import Reply
from tests.fakes.mail_service import SENDERS, FakeMailService, Mail

TOKEN, PASSWORD, BULK_STREAM = "postmark-token-for-tests", "open-sesame-0123456789", "broadcast"
FIELDS = {
    *("From", "To", "Cc", "Bcc", "Subject", "Tag", "HtmlBody", "TextBody", "ReplyTo", "Headers", "TrackOpens"),
    *("TrackLinks", "Metadata", "Attachments", "MessageStream"),
}
REASONS = {"hard_bounce": "HardBounce", "complaint": "SpamComplaint", "opt_out": "ManualSuppression"}


def error(code, words="refused", status=422):
    return Reply(status, {"ErrorCode": code, "Message": words})


def basic(password=PASSWORD, user="zvonek"):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


class FakePostmark(FakeMailService):
    """`listed` is the usual stream's suppressions, and `listed_for_bulk` the broadcast stream's."""

    ACCOUNT_TROUBLE = error(405, "Your account has run out of credits.")

    def __init__(self):
        super().__init__()
        self.listed_for_bulk, self.server = {}, {"DeliveryType": "Live", "TrackOpens": False}
        self.stream = {"ArchivedAt": None, "SubscriptionManagementConfiguration": {"UnsubscribeHandlingType": "Custom"}}

    @property
    def settings(self):
        return {
            "email_providers": "postmark",
            "postmark_url": self.url,
            "postmark_token": TOKEN,
            "postmark_bulk_stream": BULK_STREAM,
            "postmark_webhook_password": PASSWORD,
        }

    def _list_of(self, stream):
        return {"outbound": self.listed, BULK_STREAM: self.listed_for_bulk}.get(stream)

    def answer(self, request):
        if request.headers["X-Postmark-Server-Token"] != TOKEN:
            return error(10, "Request does not contain a valid Server token.", 401)
        wants_json = ("Accept", "Content-Type") if request.body else ("Accept",)
        if any(request.headers[name] != "application/json" for name in wants_json):
            return error(409, "JSON required.")
        url = urlsplit(request.path)
        match request.method, url.path.split("/")[1:]:
            case "POST", ["email"]:
                return Reply(413) if len(request.body) > 10 * 2**20 else self._send(json.loads(request.body))
            case "GET", ["server"]:
                return Reply(200, self.server)
            case _, ["message-streams", stream, *_] if self._list_of(stream) is None:
                return error(1226, "The message stream for the provided 'ID' was not found.")
            case "GET", ["message-streams", _]:
                return Reply(200, self.stream)
            case "GET", ["message-streams", stream, "suppressions", "dump"]:
                return self.on_list_call() or self._dump(self._list_of(stream), dict(parse_qsl(url.query)))
            case "POST", ["message-streams", stream, "suppressions", "delete"]:
                return self.on_list_call() or self._delete(self._list_of(stream), json.loads(request.body))
        return Reply(404)

    def _send(self, given):
        senders, stream = getaddresses([given["From"]]), given.get("MessageStream", "outbound")
        if given.keys() - FIELDS or given["TrackLinks"] not in ("None", "HtmlAndText", "HtmlOnly", "TextOnly"):
            return error(403, "Invalid request field(s).")
        if len(senders) != 1 or len(given["From"]) > 255:
            return error(300, "Invalid 'From' address.")
        if senders[0][1] not in SENDERS:
            return error(400, f"The 'From' address you supplied ({senders[0][1]}) is not a Sender Signature.")
        if not (given["TextBody"] or given["HtmlBody"]):
            return error(300, "Provide either email TextBody or HtmlBody or both.")
        if any(len(name) > 20 or len(value) > 80 for name, value in given["Metadata"].items()):
            return error(300, "Invalid metadata content.")
        if self._list_of(stream) is None:
            return error(1235, f"The stream provided: '{stream}' does not exist on this server.")
        if given["To"].lower() in self._list_of(stream):
            return error(406, f"You tried to send to recipient(s) that have been marked as inactive: {given['To']}.")
        files = given.get("Attachments", [])
        if any(re.search(r"\.(exe|bat|vbs|scr)$", each["Name"]) for each in files):
            return error(411, "Attachment file type not allowed.")
        mail = Mail(
            id=given["Metadata"]["zvonek_id"],
            to=given["To"],
            sender=senders[0],
            reply_to=getaddresses([given["ReplyTo"]])[0][1] if "ReplyTo" in given else None,
            subject=given["Subject"],
            text=given["TextBody"],
            html=given["HtmlBody"],
            headers={each["Name"]: each["Value"] for each in given["Headers"]},
            files=[(each["Name"], each["ContentType"], base64.b64decode(each["Content"])) for each in files],
            tracks=(given["TrackOpens"] or self.server["TrackOpens"], given["TrackLinks"] != "None"),
            request=given,
            provider_id=str(uuid.uuid4()),
        )
        return self.take(mail, Reply(200, {"MessageID": mail.provider_id, "ErrorCode": 0, "Message": "OK"}))

    def _dump(self, listed, wanted):
        items = [
            {"EmailAddress": address, "SuppressionReason": REASONS[reason], "CreatedAt": "2023-11-14T17:13:20-05:00"}
            for address, reason in listed.items()
        ]
        return Reply(200, {"Suppressions": [each for each in items if wanted.items() <= each.items()]})

    def _delete(self, listed, given):
        if len(given["Suppressions"]) > 50:
            return error(1411, "At most 50 suppressions can be changed at once.")
        for each in given["Suppressions"]:
            if listed.get(each["EmailAddress"]) == "complaint":
                each |= {"Status": "Failed", "Message": "You do not have the required authority to change this."}
            else:
                listed.pop(each["EmailAddress"], None)
                each |= {"Status": "Deleted", "Message": None}
        return Reply(200, given)

    def callback(self, mail, kind):
        return json.dumps(event(kind, mail.provider_id, mail.to, mail.id)), basic()

    def forged(self, mail, kind):
        return self.callback(mail, kind)[0], basic("a-guess")


def event(kind, provider_id, address, message_id=None, **more):
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f9Z")
    failed, engaged = {"Email": address, "BouncedAt": now, "ID": 42}, {"Recipient": address, "ReceivedAt": now}
    fields = {
        "delivered": {"RecordType": "Delivery", "Recipient": address, "DeliveredAt": now, "Details": "250 OK"},
        "hard_bounce": {"RecordType": "Bounce", "Type": "HardBounce", "Details": "550 5.1.1 No such user", **failed},
        "complained": {"RecordType": "SpamComplaint", "Type": "SpamComplaint", **failed},
        "opened": {"RecordType": "Open", "UserAgent": "Mozilla/5.0 (X11; Linux)", **engaged},
        "clicked": {"RecordType": "Click", "OriginalLink": "https://example.com/reset?code=hushhush", **engaged},
    }[kind]
    return fields | {"MessageID": provider_id, "Metadata": {"zvonek_id": message_id} if message_id else {}} | more
