"""Web Push (RFC 8030), encrypted for one browser (RFC 8291)."""

import threading
import time
from dataclasses import dataclass, replace

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec

from pipeline.providers.http import HttpClient, NoResponse, Response
from pipeline.providers.lifetime import seconds_left
from pipeline.providers.protocol import OutboundMessage, Provider, SendResult
from pipeline.providers.push import LONGEST_LIFE_SECONDS, encoded, payload_of, refusal_of
from pipeline.providers.webpush.settings import WebPushSettings
from pipeline.providers.webpush.subscriptions import key_bytes, split_endpoint
from pipeline.providers.webpush.vapid import VapidKey
from templates_store.base.orm import Json

# Subscribers choose the subdomains, so their number needs a bound.
HOSTS_KEPT = 64
# Apple asks for a new token at most once an hour.
RESIGN_SECONDS = 2 * 3600


@dataclass
class _Host:
    client: HttpClient
    authorization: str = ""
    signed_at: float = 0


class WebPush(Provider):
    name = "webpush"

    def __init__(self, settings: WebPushSettings) -> None:
        self.key = VapidKey.of(settings)
        self._allowed, self._timeout = settings.push_hosts, settings.provider_timeout
        self._link_schemes = settings.link_schemes
        self._hosts: dict[str, _Host] = {}
        self._lock = threading.Lock()

    def send(self, message: OutboundMessage) -> SendResult:
        assert message.device
        if refusal := refusal_of(message.fields):
            return refusal
        endpoint = message.device["endpoint"]
        try:
            # Checked again, since the setting may have changed since the device was registered.
            name, path = split_endpoint(endpoint, self._allowed)
        except ValueError as error:
            return SendResult("rejected", f"The subscription's endpoint: {error}", about="recipient")
        host = self._host(name)
        headers = {
            "Authorization": host.authorization,
            "Content-Encoding": "aes128gcm",
            "Content-Type": "application/octet-stream",
            "TTL": str(seconds_left(message, LONGEST_LIFE_SECONDS)),
            "Urgency": "high" if message.critical else "normal",
        }
        body = _encrypted(encoded(payload_of(message, self._link_schemes)), message.device["keys"])
        try:
            result = _result(host.client.request("POST", path, headers, body))
        except NoResponse as failure:
            result = failure.result
        # Each subscription names its own push service, so one failure says little about the others.
        return replace(result, about="unclear") if result.fault == "us" else result

    def close(self) -> None:
        with self._lock:
            for host in self._hosts.values():
                host.client.close()

    def _host(self, name: str) -> _Host:
        origin, now = f"https://{name}", time.time()
        with self._lock:
            host = self._hosts.pop(name) if name in self._hosts else _Host(HttpClient(origin, self._timeout))
            self._hosts[name] = host
            if len(self._hosts) > HOSTS_KEPT:
                self._hosts.pop(next(iter(self._hosts))).client.close()
            if now - host.signed_at > RESIGN_SECONDS:
                host.authorization, host.signed_at = self.key.authorization(origin), now
        return host


def _encrypted(content: bytes, keys: Json) -> bytes:
    ours = ec.generate_private_key(ec.SECP256R1())
    theirs = {"dh": key_bytes(keys["p256dh"]), "auth_secret": key_bytes(keys["auth"])}
    return bytes(http_ece.encrypt(content, private_key=ours, version="aes128gcm", **theirs))


def _result(response: Response) -> SendResult:
    if 200 <= response.status < 300:
        return SendResult("accepted")
    result = response.failure(" ".join(response.body[:300].decode(errors="replace").split()))
    if response.status in (404, 410):
        return replace(result, outcome="dead_device")
    if response.status == 406:
        # Microsoft's push service, which Edge uses, throttles with this status.
        return replace(result, outcome="retry", not_before=response.wait_until())
    if result.outcome == "denied":
        # Either this subscription was made with an earlier key, or our key is wrong for all of them.
        detail = f"The push service refused our VAPID key for this subscription. {result.detail}"
        return SendResult("rejected", detail, about="unclear")
    return result
