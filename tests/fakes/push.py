"""A Web Push service with its browsers, and FCM with Google's token endpoint. Both verify what real ones do."""

import json
import os
import ssl
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from functools import cache
from types import SimpleNamespace
from urllib.parse import parse_qsl

import http_ece
import trustme
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from pipeline.providers.pool import tls_context
from tests.fakes.http import HANG_UP, HttpFake, Reply


def encode(raw):
    return urlsafe_b64encode(raw).decode().rstrip("=")


def decode(text):
    return urlsafe_b64decode(text + "==")


def point(key):
    return encode(key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def claims_of(token, key):
    """The claims of a JWT that this private key signed; otherwise none."""
    signed, _, signature = token.rpartition(".")
    signature = decode(signature)
    try:
        if isinstance(key, rsa.RSAPrivateKey):
            key.public_key().verify(signature, signed.encode(), padding.PKCS1v15(), SHA256())
        else:
            der = utils.encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
            key.public_key().verify(der, signed.encode(), ec.ECDSA(SHA256()))
    except InvalidSignature:
        return {}
    return json.loads(decode(signed.partition(".")[2]))


@cache
def _loopback_tls():
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(tls_context())
    return context


class _PushFake(HttpFake):
    """Set `react` to a function of the push. It returns None to accept, HANG_UP to accept silently, or a refusal."""

    def __init__(self):
        super().__init__()
        self.pushes, self.react = [], lambda push: None

    def take(self, push, accepted):
        reply = self.react(push)
        if reply is None or reply is HANG_UP:
            self.pushes.append(push)
        return reply or accepted


class FakeWebPush(_PushFake):
    def __init__(self):
        super().__init__()
        self.serve_tls(_loopback_tls())
        self.key, self._browsers = ec.generate_private_key(ec.SECP256R1()), {}

    @property
    def settings(self):
        return {
            "push_providers": "webpush",
            "push_hosts": self.url.removeprefix("https://"),
            "vapid_private_key": encode(self.key.private_numbers().private_value.to_bytes(32)),
            "vapid_subject": "mailto:ops@example.com",
        }

    def device(self, name, vapid_key=None):
        """Subscribes a browser, and returns the body that registers it."""
        key, secret = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self._browsers[f"/push/{name}"] = key, secret, vapid_key or self.key
        keys = {"p256dh": point(key), "auth": encode(secret)}
        subscription = {"endpoint": f"{self.url}/push/{name}", "expirationTime": None, "keys": keys}
        return {"provider": "webpush", "subscription": subscription}

    def unregister(self, name):
        del self._browsers[f"/push/{name}"]

    def answer(self, request):
        if request.path not in self._browsers:
            return Reply(410, b"push subscription has unsubscribed or expired")
        key, secret, vapid_key = self._browsers[request.path]
        if not self._is_authorised(request.headers["Authorization"], vapid_key):
            return Reply(403, b"the VAPID credentials do not correspond to the subscription")
        if not request.headers["TTL"] or request.headers["Content-Encoding"] != "aes128gcm":
            return Reply(400)
        if len(request.body) > 4096:
            return Reply(413)
        content = json.loads(http_ece.decrypt(request.body, private_key=key, auth_secret=secret))
        life = {"ttl": int(request.headers["TTL"]), "is_urgent": request.headers["Urgency"] == "high"}
        return self.take(SimpleNamespace(to=request.path.rpartition("/")[2], **life, **content), Reply(201))

    def _is_authorised(self, header, key):
        parts = dict(part.strip().split("=", 1) for part in header.removeprefix("vapid ").split(","))
        claims = claims_of(parts["t"], key)
        is_fresh = 0 < claims.get("exp", 0) - time.time() <= 86400
        return is_fresh and parts["k"] == point(key) and claims["aud"] == self.url and claims["sub"]


@cache
def rsa_key(name):
    return rsa.generate_private_key(65537, 2048)


def fcm_refusal(status, code=None, words="refused", field=None):
    details = [{"@type": "type.googleapis.com/google.firebase.fcm.v1.FcmError", "errorCode": code}] if code else []
    if field:
        details.insert(0, {"@type": "type.googleapis.com/google.rpc.BadRequest", "fieldViolations": [{"field": field}]})
    return Reply(status, {"error": {"code": status, "message": words, "details": details}})


class FakeFcm(_PushFake):
    ACCOUNT = "zvonek@shop.example.com"

    def __init__(self, folder):
        super().__init__()
        self.folder, self.access_tokens, self._devices = folder, [], set()

    def credentials(self, key="right", **changes):
        pem = rsa_key(key).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
        account = {"project_id": "shop", "client_email": self.ACCOUNT, "private_key": pem}
        path = self.folder / f"account-{os.urandom(4).hex()}.json"
        path.write_text(json.dumps({**account, "token_uri": f"{self.url}/token", **changes}))
        return path

    @property
    def settings(self):
        return {"push_providers": "fcm", "fcm_url": self.url, "fcm_credentials_file": self.credentials()}

    def device(self, name):
        self._devices.add(name)
        return {"provider": "fcm", "token": name}

    def unregister(self, name):
        self._devices.remove(name)

    def answer(self, request):
        if request.path == "/token":
            return self._grant(dict(parse_qsl(request.body.decode())))
        if request.headers["Authorization"].removeprefix("Bearer ") not in self.access_tokens:
            return fcm_refusal(401, words="Request had invalid authentication credentials.")
        if request.path != "/v1/projects/shop/messages:send":
            return fcm_refusal(404, words="Requested entity was not found.")
        body = json.loads(request.body)
        return Reply(200, {"name": "validated"}) if body.get("validate_only") else self._send(body["message"])

    def _grant(self, form):
        claims = claims_of(form["assertion"], rsa_key("right"))
        expected = {"iss": self.ACCOUNT, "aud": f"{self.url}/token"}
        expected["scope"] = "https://www.googleapis.com/auth/firebase.messaging"
        is_right = expected.items() <= claims.items() and time.time() < claims["exp"] <= claims["iat"] + 3600
        if not is_right or form["grant_type"] != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            return Reply(400, {"error": "invalid_grant", "error_description": "Invalid JWT Signature."})
        self.access_tokens.append(token := f"ya29.{os.urandom(8).hex()}")
        return Reply(200, {"access_token": token, "expires_in": 3599, "token_type": "Bearer"})

    def _send(self, message):
        if message["token"] not in self._devices:
            return fcm_refusal(404, "UNREGISTERED", "Requested entity was not found.")
        content = message["notification"] | message["data"]
        if not all(isinstance(value, str) for value in content.values()):
            return fcm_refusal(400, "INVALID_ARGUMENT", field="message.data")
        if any(name in ("from", "message_type") or name.startswith(("google", "gcm")) for name in message["data"]):
            return fcm_refusal(400, "INVALID_ARGUMENT", "Invalid data payload key")
        if len(json.dumps(content, ensure_ascii=False).encode()) > 4096:
            return fcm_refusal(400, "INVALID_ARGUMENT", "Message is too big")
        android = message["android"]
        life = {"ttl": int(android["ttl"].removesuffix("s")), "is_urgent": android.get("priority") == "high"}
        badge = message["apns"].get("payload", {}).get("aps", {}).get("badge")
        if badge != android.get("notification", {}).get("notification_count") or not isinstance(badge, int | None):
            return fcm_refusal(400, "INVALID_ARGUMENT", field="message.apns.payload")
        data = {name: content.pop(name) for name in message["data"].keys() - {"id", "url"}}
        content |= ({"data": data} if data else {}) | ({} if badge is None else {"badge": badge})
        push = SimpleNamespace(to=message["token"], **life, **content)
        return self.take(push, Reply(200, {"name": f"projects/shop/messages/{content['id']}"}))
