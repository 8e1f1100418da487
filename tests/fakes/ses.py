"""The SES v2 API, judged by botocore's service model, and the SNS topic that its events come through."""

import base64
import hashlib
import hmac
import json
import re
import time
import uuid
from datetime import UTC, datetime, timedelta
from email.header import decode_header, make_header
from functools import cache
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA1, SHA256
from cryptography.hazmat.primitives.serialization import Encoding

from tests.fakes.http import HttpFake, Reply
from tests.fakes.mail_service import SENDERS, FakeMailService, Mail

REGION, CONFIGURATION_SET = "eu-central-1", "events"
TOPIC = f"arn:aws:sns:{REGION}:123456789012:ses-events"
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "AKIAFORTESTS",
    "AWS_SECRET_ACCESS_KEY": "a-made-up-secret",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": "/dev/null",
    "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
    "BOTO_CONFIG": "/dev/null",
}
CERTIFICATE = "/SimpleNotificationService-0123456789abcdef.pem"
REASONS = {"hard_bounce": "BOUNCE", "complaint": "COMPLAINT"}
ALL_EVENTS = ["SEND", "REJECT", "BOUNCE", "COMPLAINT", "DELIVERY", "OPEN", "CLICK", "DELIVERY_DELAY"]
OPERATIONS = (
    "SendEmail",
    "GetAccount",
    "GetEmailIdentity",
    "GetConfigurationSetEventDestinations",
    "ListSuppressedDestinations",
    "GetSuppressedDestination",
    "DeleteSuppressedDestination",
)


def error(status, kind, words="refused"):
    return Reply(status, {"message": words}, {"x-amzn-ErrorType": f"{kind}:http://internal.amazon.com/coral/"})


@cache
def service_model():
    from botocore.session import Session

    return Session().get_service_model("sesv2")


def _called(request):
    """The operation at this method and path, and its parameters from the path, the query and the body."""
    url = urlsplit(request.path)
    for operation in map(service_model().operation_model, OPERATIONS):
        found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", operation.http["requestUri"]), url.path)
        if found and operation.http["method"] == request.method:
            in_path = {name: unquote(value) for name, value in found.groupdict().items()}
            in_query = {name: int(value) if name == "PageSize" else value for name, value in parse_qsl(url.query)}
            return operation, in_path | in_query | json.loads(request.body or "{}")
    return None, {}


def _model_errors(shape, value):
    from botocore.validate import ParamValidator

    return ParamValidator().validate(value, shape).generate_report() or ", ".join(_outside_enums(shape, value))


def _outside_enums(shape, value):
    """botocore's validator leaves these to the service."""
    if shape.type_name == "structure":
        return [bad for name, each in value.items() for bad in _outside_enums(shape.members[name], each)]
    if shape.type_name == "list":
        return [bad for each in value for bad in _outside_enums(shape.member, each)]
    return [value] if getattr(shape, "enum", None) and value not in shape.enum else []


def _is_signed(request):
    """Signature Version 4, worked out from what arrived and with none of botocore's code."""
    given = dict(re.findall(r"(\w+)=([^,\s]+)", request.headers.get("Authorization", "")))
    stamp, url = request.headers.get("X-Amz-Date", ""), urlsplit(request.path)
    scope, names = f"{stamp[:8]}/{REGION}/ses/aws4_request", given.get("SignedHeaders", "")
    query = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(parse_qsl(url.query)))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    canonical = [request.method, quote(url.path), query, headers, names, hashlib.sha256(request.body).hexdigest()]
    text = "\n".join(["AWS4-HMAC-SHA256", stamp, scope, hashlib.sha256("\n".join(canonical).encode()).hexdigest()])
    key = f"AWS4{ENVIRONMENT['AWS_SECRET_ACCESS_KEY']}".encode()
    for part in (*scope.split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    expected = {"Credential": f"{ENVIRONMENT['AWS_ACCESS_KEY_ID']}/{scope}", "Signature": key.hex()}
    return "host" in names.split(";") and expected.items() <= given.items()


@cache
def _signing_key():
    key, now = rsa.generate_private_key(65537, 2048), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=sns.amazonaws.com")
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=400))
    return key, draft.sign(key, SHA256()).public_bytes(Encoding.PEM)


class FakeSns(HttpFake):
    """`calls` holds the paths asked for. `trouble` replaces every answer."""

    def __init__(self):
        super().__init__()
        self.calls, self.trouble = [], None
        # Certificates are cached by URL, and a port may be used again.
        self.certificate = CERTIFICATE.replace("0123456789abcdef", uuid.uuid4().hex)

    def answer(self, request):
        self.calls.append(request.path)
        if request.path == self.certificate:
            return self.trouble or Reply(200, _signing_key()[1])
        return self.trouble or Reply(200 if "Token=" in request.path else 404, b"<Response/>")

    def envelope(self, message, **changes):
        fields = {
            "Type": "Notification",
            "MessageId": str(uuid.uuid4()),
            "TopicArn": TOPIC,
            "Message": message if isinstance(message, str) else json.dumps(message),
            "Timestamp": "2026-12-01T10:00:00.000Z",
            "SignatureVersion": "1",
            "SigningCertURL": self.url + self.certificate,
        } | changes
        names = ["Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type"]
        if fields["Type"] != "Notification":
            names = ["Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"]
        text = "".join(f"{name}\n{fields[name]}\n" for name in names if fields.get(name) is not None)
        algorithm = SHA256() if fields["SignatureVersion"] == "2" else SHA1()
        signature = _signing_key()[0].sign(text.encode(), padding.PKCS1v15(), algorithm)
        return fields | {"Signature": base64.b64encode(signature).decode()}

    def confirmation(self, **changes):
        url = f"{self.url}/?Action=ConfirmSubscription&TopicArn={TOPIC}&Token=hushhush"
        fields = {"Type": "SubscriptionConfirmation", "Token": "hushhush", "SubscribeURL": url}
        return self.envelope("You have chosen to subscribe to the topic.", **fields | changes)


class FakeSes(FakeMailService):
    """`forbidden` names the operations that the credentials may not call."""

    ACCOUNT_TROUBLE = error(400, "SendingPausedException", "Sending is paused for this account")

    def __init__(self):
        super().__init__()
        self.sns, self.forbidden, self.published = FakeSns(), set(), ALL_EVENTS
        quota = {"Max24HourSend": 50000.0, "MaxSendRate": 14.0, "SentLast24Hours": 0.0}
        self.account = {"SendingEnabled": True, "ProductionAccessEnabled": True, "SendQuota": quota}
        dkim = {"Tokens": ["one", "two", "three"], "SigningHostedZone": f"dkim.{REGION}.amazonses.com"}
        self.identities = {"example.com": {"VerifiedForSendingStatus": True, "DkimAttributes": dkim}}

    @property
    def settings(self):
        return {
            "email_providers": "ses",
            "ses_url": self.url,
            "ses_region": REGION,
            "ses_configuration_set": CONFIGURATION_SET,
            "ses_topic_arns": TOPIC,
            "ses_sns_url": self.sns.url,
        }

    def close(self):
        self.sns.close()
        super().close()

    def answer(self, request):
        if not _is_signed(request):
            seen = f"\n\nThe Canonical String for this request should have been\n'{request.headers}'"
            return error(403, "InvalidSignatureException", f"The request signature does not match.{seen}")
        operation, given = _called(request)
        if operation is None:
            return error(404, "UnknownOperationException")
        if operation.name in self.forbidden:
            return error(403, "AccessDeniedException", f"User is not authorized to perform: ses:{operation.name}")
        if errors := _model_errors(operation.input_shape, given):
            return error(400, "BadRequestException", errors)
        if given.get("ConfigurationSetName", CONFIGURATION_SET) != CONFIGURATION_SET:
            return error(
                404, "NotFoundException", f"Configuration set <{given['ConfigurationSetName']}> does not exist."
            )
        reply = ("Suppressed" in operation.name and self.on_list_call()) or getattr(self, operation.name)(given)
        if reply.status == 200 and isinstance(reply.body, dict):
            assert not _model_errors(operation.output_shape, reply.body)
        return reply

    def SendEmail(self, given):
        raw = base64.b64decode(given["Content"]["Raw"]["Data"], validate=True)
        (to,), tags = given["Destination"]["ToAddresses"], {each["Name"]: each["Value"] for each in given["EmailTags"]}
        if not all(re.fullmatch(r"[\w-]{1,256}", each, re.ASCII) for pair in tags.items() for each in pair):
            return error(400, "BadRequestException", "Invalid tag name or value")
        if not re.fullmatch(r"[ -~]+", to + given["FromEmailAddress"]):
            return error(400, "BadRequestException", "Local address contains control or whitespace")
        if len(raw) > 40_000_000 or max(map(len, raw.split(b"\r\n"))) > 998:
            return error(400, "BadRequestException", "The message, or a line of it, is too long")
        switches = given["ConfigurationOverrides"]["Tracking"]
        tracks = tuple(switches.get(f"{what}TrackingEnabled") != "DISABLED" for what in ("Open", "Click"))
        mail = Mail.of_mime(raw, id=tags["zvonek_id"], to=to, tracks=tracks, request=given)
        name, _, address = str(make_header(decode_header(given["FromEmailAddress"]))).rstrip(">").rpartition("<")
        mail.sender, mail.provider_id = (name.strip(' "'), address), f"0107019{uuid.uuid4()}-000000"
        sandboxed = [] if self.account["ProductionAccessEnabled"] else [to]
        if unverified := [each for each in (address, *sandboxed) if each not in SENDERS]:
            words = f"The following identities failed the check in region {REGION.upper()}: {', '.join(unverified)}"
            return error(400, "MessageRejected", f"Email address is not verified. {words}")
        return self.take(mail, Reply(200, {"MessageId": mail.provider_id}))

    def GetAccount(self, given):
        return Reply(200, self.account)

    def GetEmailIdentity(self, given):
        found = self.identities.get(given["EmailIdentity"])
        return Reply(200, found) if found else error(404, "NotFoundException", "Email identity does not exist.")

    def GetConfigurationSetEventDestinations(self, given):
        ours = {"Name": "zvonek", "Enabled": True, "SnsDestination": {"TopicArn": TOPIC}}
        return Reply(200, {"EventDestinations": [ours | {"MatchingEventTypes": self.published}]})

    def _entry(self, address):
        return {"EmailAddress": address, "Reason": REASONS[self.listed[address]], "LastUpdateTime": 1.7e9}

    def ListSuppressedDestinations(self, given):
        start = int(given.get("NextToken", "a+/0=")[3:-1])
        addresses, end = sorted(self.listed), start + self.page_size
        page = {"SuppressedDestinationSummaries": list(map(self._entry, addresses[start:end]))}
        return Reply(200, page | ({"NextToken": f"a+/{end}="} if end < len(addresses) else {}))

    def GetSuppressedDestination(self, given):
        if given["EmailAddress"] not in self.listed:
            return error(404, "NotFoundException", "Email address does not exist on your suppression list.")
        return Reply(200, {"SuppressedDestination": self._entry(given["EmailAddress"])})

    def DeleteSuppressedDestination(self, given):
        return Reply(200, {}) if self.listed.pop(given["EmailAddress"], None) else error(404, "NotFoundException")

    def callback(self, mail, kind):
        """The body and headers of the call that reports this of a mail."""
        return json.dumps(self.sns.envelope(event(kind, mail.provider_id, mail.to, mail.id))), {}

    def forged(self, mail, kind):
        signed = self.sns.envelope(event("opened", mail.provider_id, mail.to, mail.id))
        return json.dumps(signed | {"Message": json.dumps(event(kind, mail.provider_id, mail.to, mail.id))}), {}


def event(kind, provider_id, address, message_id=None, **more):
    """A configuration set's event. Without our id, it is an identity's notification, which has no tags."""
    dead = {"emailAddress": address, "status": "5.1.1", "diagnosticCode": "smtp; 550 5.1.1 No such user"}
    name, about = {
        "delivered": ("Delivery", {"recipients": [address], "smtpResponse": "250 2.0.0 OK"}),
        "hard_bounce": ("Bounce", {"bounceType": "Permanent", "bounceSubType": "General", "bouncedRecipients": [dead]}),
        "complained": ("Complaint", {"complainedRecipients": [{"emailAddress": address}], "complaintSubType": None}),
        "opened": ("Open", {"userAgent": "Mozilla/5.0 (X11; Linux)"}),
        "clicked": ("Click", {"link": "https://example.com/reset?code=hushhush", "linkTags": None}),
    }[kind]
    now = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    mail = {"timestamp": now, "messageId": provider_id, "destination": [address]}
    mail |= {"tags": {"zvonek_id": [message_id]}} if message_id else {}
    about = about | {"timestamp": now} | more
    return {"eventType" if message_id else "notificationType": name, "mail": mail, name.lower(): about}
