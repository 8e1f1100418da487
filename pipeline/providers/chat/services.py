"""The chat services: where their hooks are, how fast and how much they take, and how they say that one is gone."""

import json
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from pipeline.providers.chat import formats
from pipeline.providers.chat.posts import Post, cut
from templates_store.base.orm import Json


def encoded(payload: Json) -> bytes:
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()


def _waiting_for_the_result(path: str) -> str:
    """Without `wait`, Discord may answer before it knows whether the message was saved."""
    start, _, query = path.partition("?")
    kept = [each for each in query.split("&") if each and not each.startswith("wait=")]
    return f"{start}?{'&'.join([*kept, 'wait=true'])}"


@dataclass(frozen=True)
class ChatService:
    name: str
    label: str
    hosts: tuple[str, ...]
    """One that starts with a dot stands for its subdomains."""
    path: str
    """The pattern of a hook's path and query at those hosts."""
    spacing: timedelta
    """The least time between two messages to one hook."""
    payload: Callable[[Post], Json]
    fits: Callable[[Json], bool]
    is_gone: Callable[[int, str], bool]
    """Takes a refusal's status and the service's own code for it. A proxy's error page has no code."""
    path_to_call: Callable[[str], str] = str

    def fitted(self, post: Post) -> Post:
        """The post with as much of its text as the service takes once it is escaped. The title is cut last."""
        shorter = self._longest(len(post.body), lambda length: post._replace(body=cut(post.body, length)))
        return self._longest(len(post.title), lambda length: shorter._replace(title=cut(post.title, length)))

    def _longest(self, whole: int, within: Callable[[int], Post]) -> Post:
        def is_too_long(length: int) -> bool:
            return not self.fits(self.payload(within(length)))

        return within(bisect_right(range(1, whole), False, key=is_too_long) or 1 if is_too_long(whole) else whole)


_LISTED = [
    ChatService(
        name="slack",
        label="Slack",
        hosts=("hooks.slack.com", "hooks.slack-gov.com"),
        path=r"/services/[\w/-]+",
        spacing=timedelta(seconds=1),
        payload=formats.slack,
        fits=lambda payload: len(encoded(payload)) <= 40_000,
        is_gone=lambda status, code: code == "invalid_token" or (status in (404, 410) and bool(code)),
    ),
    ChatService(
        name="teams",
        label="Teams",
        hosts=(".environment.api.powerplatform.com", ".logic.azure.com"),
        path=r"(/[\w-]+)*/workflows/[\w-]+/triggers/[\w%-]+/paths/invoke/?\?.+",
        # A flow may post 25 times in five minutes. The hook answers 202 to more, and they are lost later.
        spacing=timedelta(seconds=12),
        payload=formats.teams,
        fits=lambda payload: len(encoded(payload)) <= 24_000,
        is_gone=lambda status, code: code == "WorkflowTriggerIsNotEnabled" or (status in (401, 404) and bool(code)),
    ),
    ChatService(
        name="discord",
        label="Discord",
        hosts=("discord.com", "ptb.discord.com", "canary.discord.com", "discordapp.com"),
        path=r"/api(/v[0-9]+)?/webhooks/[0-9]+/[\w-]+(\?.*)?",
        # A channel takes 30 messages a minute from webhooks.
        spacing=timedelta(seconds=2),
        payload=formats.discord,
        fits=lambda payload: len(payload["content"].encode("utf-16-le")) // 2 <= 2000,
        is_gone=lambda status, code: code in ("10015", "50027"),
        path_to_call=_waiting_for_the_result,
    ),
    ChatService(
        name="google_chat",
        label="Google Chat",
        hosts=("chat.googleapis.com",),
        path=r"/v1/spaces/[\w-]+/messages\?.+",
        spacing=timedelta(seconds=1),
        payload=formats.google_chat,
        fits=lambda payload: len(encoded(payload)) <= 30_000,
        is_gone=lambda status, code: code in ("UNAUTHENTICATED", "PERMISSION_DENIED", "NOT_FOUND"),
    ),
    ChatService(
        name="mattermost",
        label="Mattermost",
        hosts=(),
        path="",
        spacing=timedelta(seconds=0.2),
        payload=formats.mattermost,
        # A longer post is split, perhaps in the middle of an escape.
        fits=lambda payload: len(payload["text"]) <= 16_000,
        # Newer servers have one code for every refusal. Our text is never empty, which leaves 400 for a deleted hook.
        is_gone=lambda status, code: status in (400, 404) and code.startswith("web.incoming_webhook."),
    ),
]
SERVICES = {service.name: service for service in _LISTED}
