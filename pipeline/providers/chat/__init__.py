"""Chat through incoming webhooks: Slack, Teams, Discord, Google Chat and Mattermost."""

from functools import partial
from typing import Annotated

from pydantic import Field

from pipeline.providers.chat.hooks import parse_hook
from pipeline.providers.chat.posts import URL_LENGTH, Post, plain
from pipeline.providers.chat.services import SERVICES, ChatService
from pipeline.providers.chat.settings import ChatSettings
from pipeline.providers.protocol import Provider
from pipeline.providers.spec import Arrival, DeviceKind, DeviceTarget, ProviderSpec
from templates_store.base.errors import Invalid

Url = Annotated[str, Field(max_length=2048)]


def _connect(settings: ChatSettings) -> Provider:
    from pipeline.providers.chat.client import ChatWebhooks

    return ChatWebhooks(settings)


def _describe(service: ChatService, settings: ChatSettings, url: str) -> DeviceTarget:
    try:
        hook = parse_hook(service, url, settings.chat_hosts)
    except ValueError as error:
        raise Invalid.field("url", str(error)) from None
    target = {"service": service.name, "url": hook.origin + hook.path}
    return DeviceTarget(target["url"], target, f"{service.label} at {hook.host}")


def _arrival(settings: ChatSettings, fields: dict[str, str]) -> Arrival:
    post, warnings = Post.of(fields), {}
    for name, text in (("title", post.title), ("body", post.body)):
        if text != plain(fields.get(name, "")):
            warnings[name] = f"the {name} is too long for chat, and will be cut after {len(text) - 1:,} characters"
    shortest = min(SERVICES.values(), key=lambda service: len(service.fitted(post).body))
    if (body := shortest.fitted(post).body) != post.body:
        warnings["body"] = (
            f"the body is too long for {shortest.label}, and will be cut there after {len(body) - 1:,} characters"
        )
    if fields.get("url") and not post.url:
        warnings["url"] = (
            f"the link will be left out: in chat it must start with https:// or http://, "
            f"and have at most {URL_LENGTH:,} characters"
        )
    return Arrival(post._asdict(), warnings)


SPEC = ProviderSpec(
    name="webhook",
    label="Chat webhooks",
    channels=("chat",),
    settings=ChatSettings,
    connect=_connect,
    arrival=_arrival,
    devices=tuple(
        DeviceKind(each.name, "url", Url, partial(_describe, each), each.label, is_shared=True, spacing=each.spacing)
        for each in SERVICES.values()
    ),
)
