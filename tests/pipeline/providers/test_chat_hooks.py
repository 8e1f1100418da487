"""The chat provider by itself: which URLs it calls, what it posts, and how it reads the answers."""

import json
from contextlib import closing
from datetime import timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pipeline.base import clock
from pipeline.base.settings import BadSetting
from pipeline.providers.chat import SPEC
from pipeline.providers.chat.hooks import parse_hook
from pipeline.providers.chat.posts import Post
from pipeline.providers.chat.services import SERVICES, encoded
from pipeline.providers.protocol import OutboundMessage
from pipeline.providers.registry import AllSettings, load_settings
from tests.fakes.chat import PATHS, READERS, SECRET, FakeChat
from tests.fakes.http import Reply

OWN_HOSTS = {
    "slack": "hooks.slack.com",
    "teams": "default1a.2b.environment.api.powerplatform.com:443",
    "discord": "Discord.com",
    "google_chat": "chat.googleapis.com",
}


def test_only_a_services_own_hooks_and_listed_hosts_are_allowed():
    listed = ["chat.example.com", "127.0.0.1:8065"]
    for name, host in OWN_HOSTS.items():
        hook = parse_hook(SERVICES[name], f"https://{host}{PATHS[name].format(SECRET)}", [])
        assert hook.origin == f"https://{host.lower().removesuffix(':443')}"
    for origin in ("https://chat.example.com", "http://chat.example.com", "http://127.0.0.1:8065"):
        assert parse_hook(SERVICES["mattermost"], f"{origin}/hooks/x", listed).origin == origin
    path = PATHS["slack"].format(SECRET)
    refused = [
        *(f"https://{host}{path}" for host in ("discord.com", "hooks.slack.com.example.com", "hooks.slack.com:8443")),
        *(f"https://{host}{path}" for host in ("xhooks.slack.com", "chat.example.com:8065", "127.0.0.1", "[::1]")),
        *(f"https://hooks.slack.com{trick}example.com{path}" for trick in ("@", "\\@", "#@", ":443@")),
        *(f"https://hooks.slack.com{path}{ending}" for ending in (" HTTP/1.1", "\r\nX: y", "/../../x", "#x", "ž")),
        *(f"{scheme}hooks.slack.com{path}" for scheme in ("http://", "ftp://", "//", "")),
        f"https://hooks.slack.com/triggers/{SECRET}",
        f"http://127.0.0.1:99999{path}",
        "https://chat.example.com/",
    ]
    cases = [("slack", url) for url in refused]
    cases += [("mattermost", f"https://hooks.slack.com{path}")]
    cases += [("teams", f"https://evillogic.azure.com{PATHS['teams'].format(SECRET)}")]
    for name, url in cases:
        with pytest.raises(ValueError, match=r"must|is not") as refusal:
            parse_hook(SERVICES[name], url, listed)
        assert SECRET not in str(refusal.value)
    with pytest.raises(BadSetting, match="ZVONEK_CHAT_HOSTS: write each as host") as refusal:
        load_settings(_env_file=None, chat_hosts=f"https://chat.example.com/hooks/{SECRET}")
    assert SECRET not in str(refusal.value)


def seen(name, **fields):
    service = SERVICES[name]
    sent = encoded(service.payload(service.fitted(Post.of(fields))))
    return READERS[name](json.loads(sent), len(sent))


_TRICKS = [
    *("<!channel>", "<@U1>", "<users/all>", "<at>Eva</at>", "@channel", ".@all", "@everyone", "&#64;here", "&lt;"),
    *(
        "<x|y>",
        "[a](b)",
        "![a](b)",
        "**",
        "*",
        "_",
        "~~",
        "`",
        "```",
        "||",
        "\\",
        "<b>",
        ":smile:",
        "$x$",
        "{{DATE(1)}}",
    ),
    *("\n# ", "\n> ", "\n- ", "\n+ ", "\n1. ", "\n===", "\n    ", "\n-# ", "ž🔔", " ", "eva@example.com", "12:30:45"),
]
_texts = st.lists(st.sampled_from(_TRICKS), max_size=8).map(lambda parts: f"A {''.join(parts)} z")


@given(_texts, _texts)
@example("A", "A " + " z".join(_TRICKS) + " z")
def test_text_is_shown_as_it_is_and_pings_nobody(title, body):
    title = " ".join(title.split())
    for name in SERVICES:
        post = seen(name, title=title, body=body)
        assert (post.pings, post.markup, post.links) == ([], [], []), name
        assert [line for line in post.text.split("\n") if line.strip()] == [
            line for line in f"{title}\n{body}".split("\n") if line.strip()
        ], name


def test_a_link_shows_where_it_leads_and_carries_nothing_else():
    body = "See https://example.com/a_b?c=1&d=2, or [here](https://example.com/@all|x)."
    for name in SERVICES:
        post = seen(name, body=body, url='https://example.com/">@channel<!here>')
        assert post.links == [
            "https://example.com/a_b?c=1&d=2",
            "https://example.com/%40all%7Cx",
            "https://example.com/%22%3E%40channel%3C!here%3E",
        ], name
        assert all(link in post.text for link in post.links) and (post.pings, post.markup) == ([], [])
        for url in ("javascript:alert(1)", "/orders/7", "myapp://orders/7", "https://example.com/" + "x" * 1000):
            assert seen(name, body="Hello", url=url).text == "Hello"


def test_the_longest_text_fits_every_service_and_the_editor_is_told():
    link = "https://example.com/" + "x" * 900
    for body in ("*" * 100_000, "a\n" * 50_000, "<🔔&" * 30_000, f"{link} " * 100):
        for name in SERVICES:
            post = seen(name, title="_" * 5000, body=body, url=link)
            assert post.text.endswith(f"…\n{link}") and set(post.links) == {link}, name
    settings = AllSettings(_env_file=None)
    assert SPEC.arrival(settings, {"body": "x" * 2000}).warnings == {}
    arrival = SPEC.arrival(settings, {"body": "x" * 2001, "url": "myapp://orders/7"})
    assert arrival.warnings["body"] == "the body is too long for Discord, and will be cut there after 1,999 characters"
    assert arrival.fields["url"] == "" and "left out" in arrival.warnings["url"]


def test_answers_blame_only_the_hook_and_never_quote_it(chat):
    def send(registration, through=None, body="Hello"):
        device = {"service": registration["provider"], "url": registration["url"]}
        result = (through or provider).send(
            OutboundMessage("m", "chat", "", {"body": body}, clock.now(), device=device)
        )
        assert SECRET not in result.detail and result.fault in (None, "recipient", "message")
        return result

    settings = AllSettings(_env_file=None, chat_hosts=chat.settings["chat_hosts"])
    with closing(SPEC.connect(settings)) as provider, closing(FakeChat()) as other:
        for name in SERVICES:
            hook = chat.hook(name, name)
            assert send(hook).outcome == "accepted"
            chat.delete(name)
            assert send(hook).outcome == "dead_device", name
        hook = chat.hook("team", "mattermost")
        for reply, outcome in (
            (Reply(307, headers={"Location": other.hook("elsewhere")["url"]}), "rejected"),
            (Reply(200, b"<!doctype html>"), "rejected"),
            (Reply(404, b"<html>nginx</html>"), "rejected"),
            (Reply(403, {"id": "web.incoming_webhook.permissions.app_error"}), "rejected"),
            (Reply(500, hook["url"].rpartition("/")[2].encode()), "retry"),
            (Reply(429, {"retry_after": 1e99}), "retry"),
            (Reply(504), "unknown"),
        ):
            chat.react = lambda post, reply=reply: reply
            assert send(hook).outcome == outcome, reply
        chat.react = lambda post: Reply(429, {"retry_after": 90.5}, {"X-RateLimit-Reset": 1})
        assert send(chat.hook("busy", "discord")).not_before > clock.now() + timedelta(seconds=60)
        asked = chat.requests
        assert send(hook, body=" \n").detail == "The text is empty."
        assert "is not in ZVONEK_CHAT_HOSTS" in send(hook, SPEC.connect(AllSettings(_env_file=None))).detail
        assert (chat.requests, other.requests) == (asked, 0)
