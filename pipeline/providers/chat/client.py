"""Posts to incoming webhooks. Each belongs to somebody else, so no failure is about us, and none opens the circuit."""

import re
import threading
from dataclasses import replace
from datetime import timedelta

from pipeline.base import clock
from pipeline.providers.chat.hooks import parse_hook
from pipeline.providers.chat.posts import Post
from pipeline.providers.chat.services import SERVICES, ChatService, encoded
from pipeline.providers.chat.settings import ChatSettings
from pipeline.providers.http import LONGEST_WAIT, HttpClient, NoResponse, Response
from pipeline.providers.protocol import OutboundMessage, Provider, SendResult

# Every Teams tenant has a host of its own, so their number needs a bound.
HOSTS_KEPT = 64
# Discord's firewall refuses a request without an agent.
HEADERS = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "Zvonek"}


class ChatWebhooks(Provider):
    name = "webhook"

    def __init__(self, settings: ChatSettings) -> None:
        self._allowed, self._timeout = settings.chat_hosts, settings.provider_timeout
        self._clients: dict[str, HttpClient] = {}
        self._lock = threading.Lock()

    def send(self, message: OutboundMessage) -> SendResult:
        assert message.device
        service = SERVICES[message.device["service"]]
        try:
            # Checked again, since the setting may have changed since the hook was registered.
            hook = parse_hook(service, message.device["url"], self._allowed)
        except ValueError as error:
            return SendResult("rejected", f"The hook's URL: {error}", about="recipient")
        post = service.fitted(Post.of(message.fields))
        if not any(post):
            return SendResult("rejected", "The text is empty.")
        try:
            response = self._client(hook.origin).request("POST", hook.path, HEADERS, encoded(service.payload(post)))
            result = _result(service, response)
        except NoResponse as failure:
            result = failure.result
        return replace(
            result, detail=hook.hidden_in(result.detail), about="recipient" if result.fault == "us" else None
        )

    def close(self) -> None:
        with self._lock:
            for client in self._clients.values():
                client.close()

    def _client(self, origin: str) -> HttpClient:
        with self._lock:
            client = self._clients.pop(origin) if origin in self._clients else HttpClient(origin, self._timeout)
            self._clients[origin] = client
            if len(self._clients) > HOSTS_KEPT:
                self._clients.pop(next(iter(self._clients))).close()
        return client


def _result(service: ChatService, response: Response) -> SendResult:
    if 200 <= response.status < 300:
        # A Mattermost server answers a wrong path with its app, and a gateway with its log-in page.
        is_page = response.body.lstrip().startswith(b"<")
        return SendResult("rejected", "The URL leads to a web page, not a hook.") if is_page else SendResult("accepted")
    if 300 <= response.status < 400:
        return SendResult("rejected", f"HTTP {response.status}: the hook redirects, and no redirect is followed.")
    code = _code(response)
    result = response.failure(code)
    result = replace(result, detail=f"{service.label} answered {result.detail}")
    if service.is_gone(response.status, code):
        return replace(result, outcome="dead_device")
    if response.status == 429 and (wait := _wait(response)) is not None:
        return replace(result, not_before=clock.now() + wait)
    return replace(result, outcome="rejected") if result.outcome == "denied" else result


def _code(response: Response) -> str:
    """The service's code for a refusal. Its sentences are left out, since they quote the hook."""
    body, found = response.json(), list[object]()
    if not isinstance(body, dict):
        found = [response.body[:100].decode(errors="replace").strip()]
    elif isinstance(error := body.get("error"), dict):
        found = [error.get("status"), error.get("code")]
    else:
        found = [body.get("code"), body.get("id")]
    return next((str(each) for each in found if each and re.fullmatch(r"[\w.]{1,80}", str(each), re.ASCII)), "")


def _wait(response: Response) -> timedelta | None:
    """Discord's wait, which unlike its `X-RateLimit-Reset` also covers the limits of the channel."""
    seconds = body.get("retry_after") if isinstance(body := response.json(), dict) else None
    is_usable = isinstance(seconds, int | float) and 0 <= seconds <= LONGEST_WAIT.total_seconds()
    return timedelta(seconds=seconds or 0) if is_usable else None
