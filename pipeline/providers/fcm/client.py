"""Firebase Cloud Messaging, HTTP v1."""

from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel, Field, ValidationError

from pipeline.base import clock
from pipeline.providers.fcm.google_oauth import ServiceAccount
from pipeline.providers.fcm.settings import FcmSettings
from pipeline.providers.http import HttpClient, NoResponse, Response
from pipeline.providers.lifetime import seconds_left
from pipeline.providers.protocol import OutboundMessage, Provider, SendResult
from pipeline.providers.push import LONGEST_LIFE_SECONDS, encoded, payload_of, refusal_of
from templates_store.base.orm import Json

# One token from another project or platform gets these, and so does every token when the project is set up wrongly.
UNCLEAR_REFUSALS = ("SENDER_ID_MISMATCH", "THIRD_PARTY_AUTH_ERROR", "APNS_AUTH_ERROR")
QUOTA_WAIT = timedelta(seconds=60)


class _Detail(BaseModel):
    code: str = Field("", alias="errorCode")
    violations: list[Json] = Field([], alias="fieldViolations")


class _Error(BaseModel):
    message: str = ""
    details: list[_Detail] = []

    @property
    def code(self) -> str:
        return next((detail.code for detail in self.details if detail.code), "")

    @property
    def blames_the_token(self) -> bool:
        """Whether the device's token is at fault. A bad payload has the same code, and must not retire the device."""
        fields = {str(each.get("field")) for detail in self.details for each in detail.violations}
        return fields == {"message.token"} if fields else "registration token is not a valid" in self.message


class _Reply(BaseModel):
    name: str = ""
    error: _Error = _Error()


class Fcm(Provider):
    name = "fcm"

    def __init__(self, settings: FcmSettings) -> None:
        assert settings.fcm_credentials_file
        self._account = ServiceAccount(settings.fcm_credentials_file, settings.provider_timeout)
        self._client = HttpClient(settings.fcm_url, settings.provider_timeout)
        self._link_schemes = settings.link_schemes

    def send(self, message: OutboundMessage) -> SendResult:
        assert message.device
        if refusal := refusal_of(message.fields):
            return refusal
        content = _content(message, payload_of(message, self._link_schemes))
        return self._post({"message": {"token": message.device["token"], **content}})

    def probe(self) -> SendResult:
        return self._post({"validate_only": True, "message": {"topic": "zvonek-probe"}})

    def close(self) -> None:
        self._client.close()
        self._account.close()

    def _post(self, body: Json) -> SendResult:
        try:
            token = self._account.token()
            result = self._request(token, body)
            # Nothing was sent, and the token may only have been revoked early.
            return self._request(self._account.token(refused=token), body) if result.outcome == "denied" else result
        except NoResponse as failure:
            return failure.result

    def _request(self, token: str, body: Json) -> SendResult:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json; charset=utf-8"}
        path = f"/v1/projects/{self._account.project_id}/messages:send"
        return _result(self._client.request("POST", path, headers, encoded(body)))


def _content(message: OutboundMessage, payload: Json) -> Json:
    seconds = seconds_left(message, LONGEST_LIFE_SECONDS)
    content: Json = {
        "notification": {"title": payload["title"], "body": payload["body"]},
        "data": payload.get("data", {}) | {name: payload[name] for name in ("id", "url") if name in payload},
        "android": {"ttl": f"{seconds}s", **({"priority": "high"} if message.critical else {})},
        "apns": {"headers": {"apns-expiration": str(int(clock.now().timestamp()) + seconds)}},
        "webpush": {"headers": {"TTL": str(seconds), "Urgency": "high" if message.critical else "normal"}},
    }
    if message.badge is not None:
        content["android"]["notification"] = {"notification_count": message.badge}
        content["apns"]["payload"] = {"aps": {"badge": message.badge}}
    return content


def _result(response: Response) -> SendResult:
    try:
        reply = _Reply.model_validate_json(response.body)
    except ValidationError:
        reply = _Reply()
    if 200 <= response.status < 300:
        return SendResult("accepted", provider_id=reply.name or None)
    error = reply.error
    result = response.failure(f"{error.code} {error.message}".strip())
    if error.code == "UNREGISTERED" or (response.status == 400 and error.blames_the_token):
        return replace(result, outcome="dead_device")
    if error.code in UNCLEAR_REFUSALS:
        return replace(result, outcome="rejected", about="unclear")
    if response.is_wrong_url:
        # Without UNREGISTERED, a 404 means that the project was not found.
        return replace(result, outcome="denied")
    if error.code == "QUOTA_EXCEEDED":
        # There is a quota for each device as well as for the project.
        soonest = clock.now() + QUOTA_WAIT
        return replace(result, not_before=max(result.not_before or soonest, soonest), about="unclear")
    # One token can cause an internal error every time.
    return replace(result, about="unclear") if response.status == 500 else result
