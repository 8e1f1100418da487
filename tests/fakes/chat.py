"""Incoming webhooks of the five chat services. Each refuses what its service does, and shows a post as it would."""

import html
import json
import re
import time
from itertools import count
from types import SimpleNamespace

from tests.fakes.http import HANG_UP, HttpFake, Reply

PATHS = {
    "slack": "/services/T01/B01/{}",
    "teams": "/powerautomate/automations/direct/workflows/abc/triggers/manual/paths/invoke?api-version=1&sig={}",
    "discord": "/api/webhooks/123/{}",
    "google_chat": "/v1/spaces/AAA/messages?key=k&token={}",
    "mattermost": "/hooks/{}",
}
SECRET = "hushhush"
_SECRET = re.compile(SECRET + "[0-9]+")


def _mattermost_refusal(secret):
    words = f"Failed to handle the payload of media type application/json for incoming webhook {secret}."
    return Reply(400, {"id": "web.incoming_webhook.general.app_error", "message": words, "status_code": 400})


GONE = {
    "slack": lambda secret: Reply(404, b"no_service"),
    "teams": lambda secret: Reply(400, {"error": {"code": "WorkflowTriggerIsNotEnabled", "message": "Deleted"}}),
    "discord": lambda secret: Reply(404, {"message": "Unknown Webhook", "code": 10015}),
    "google_chat": lambda secret: Reply(403, {"error": {"code": 403, "status": "PERMISSION_DENIED"}}),
    "mattermost": _mattermost_refusal,
}
MALFORMED = {
    "slack": lambda secret: Reply(400, b"invalid_payload"),
    "teams": lambda secret: Reply(400, {"error": {"code": "InvalidRequestContent"}}),
    "discord": lambda secret: Reply(400, {"message": "Invalid Form Body", "code": 50035}),
    "google_chat": lambda secret: Reply(400, {"error": {"code": 400, "status": "INVALID_ARGUMENT"}}),
    "mattermost": _mattermost_refusal,
}
ACCEPTED = {"slack": Reply(200, b"ok"), "teams": Reply(202), "mattermost": Reply(200, b"ok")}


def shown(text, links=(), pings=(), markup=()):
    """What a reader sees, where its links lead, whom it pings, and which characters were taken for formatting."""
    text = text.replace("\u200b", "").replace("\u00a0", " ")
    return SimpleNamespace(text=text, links=list(links), pings=list(pings), markup=list(markup))


def _slack(body, size):
    (block,) = body["blocks"]
    sections = [section["elements"] for section in block["elements"]]
    assert block["type"] == "rich_text" and sections and all(sections) and len(body["text"]) <= 40_000
    elements = [element for section in sections for element in section]
    assert all(element[{"text": "text", "link": "url"}[element["type"]]] for element in elements)
    text = "\n".join("".join(each.get("text") or each["url"] for each in section) for section in sections)
    links = [each["url"] for each in elements if each["type"] == "link"]
    markup = re.findall(r"[*_~`]", body["text"]) if body.get("mrkdwn", True) else []
    return shown(text, links, re.findall(r"<[!@#][^>]*>", body["text"]), markup)


def _teams(body, size):
    (attachment,) = body["attachments"]
    card = attachment["content"]
    assert size <= 28_000 and attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert (body["type"], card["type"]) == ("message", "AdaptiveCard") and card["version"] <= "1.5" and card["body"]
    assert {block["type"] for block in card["body"]} == {"RichTextBlock"}
    runs = [run for block in card["body"] for run in block["inlines"]]
    text = "\n".join("".join(run["text"] for run in block["inlines"]) for block in card["body"])
    links = [run["selectAction"]["url"] for run in runs if "selectAction" in run]
    return shown(text, links, re.findall(r"<at>", text), re.findall(r"\{\{(?:DATE|TIME)", text))


def _markdown(source):
    """Reads escapes and `<links>`. A first line in `**` is the title; any other formatting is reported."""
    source = re.sub(r"\A\*\*(.+)\*\*(?=\n|\Z)", r"\1", source)
    token = re.compile(r"\\([!-/:-@\[-`{-~])|<(https?://[^\s<>]+)>", re.IGNORECASE)
    bare = token.sub("?", source)
    marks = r"[*_~`|\[\]<\\]|^(?:[#>=]|[-+] |[0-9]+[.)] | {4}|\t)|:[a-z_]+:"
    links = [found[2] for found in token.finditer(source) if found[2]]
    return token.sub(lambda found: found[1] or found[2], source), links, re.findall(marks, bare, re.MULTILINE)


def _discord(body, size):
    assert len(body["content"].strip()) > 0 and len(body["content"]) <= 2000
    text, links, markup = _markdown(body["content"])
    is_muted = body.get("allowed_mentions") == {"parse": []}
    return shown(text, links, [] if is_muted else re.findall(r"@everyone|@here|<@", text), markup)


def _mattermost(body, size):
    assert body["text"] and len(body["text"]) <= 16_383
    source = re.sub(r"<!(channel|here|all)>", r"@\1", body["text"])
    text, links, markup = _markdown(re.sub(r"<([^\n<|>]+)\|([^\n>]+)>", r"[\2](\1)", source))
    text = re.sub(r"&(amp|lt|#[0-9]+);", lambda entity: html.unescape(entity[0]), text)
    words = (part.lstrip("_") for word in re.findall(r"[\w@:.-]+", text) for part in re.split(r"[.:-]", word))
    return shown(text, links, [word for word in words if re.match(r"@\w", word)], markup)


def _google_chat(body, size):
    assert size <= 32_000
    (section,) = body["cardsV2"][0]["card"]["sections"]
    source = "<br>".join(widget["textParagraph"]["text"] for widget in section["widgets"])
    assert source
    link, source = re.compile(r'<a href="([^"<>]+)">\1</a>'), re.sub(r"\A<b>(.*?)</b>", r"\1", source)
    text = link.sub(r"\1", source).replace("<br>", "\n")
    pings = re.findall(r"<users/", body.get("text", "") + body.get("fallbackText", ""))
    return shown(html.unescape(text), map(html.unescape, link.findall(source)), pings, re.findall(r"<", text))


READERS = {
    "slack": _slack,
    "teams": _teams,
    "discord": _discord,
    "google_chat": _google_chat,
    "mattermost": _mattermost,
}


class FakeChat(HttpFake):
    """Set `react` to a function of the post. It returns None to accept, HANG_UP to accept silently, or a refusal.

    With `least_gap`, in seconds, a hook answers 429 to a post that comes sooner after its last.
    """

    def __init__(self):
        super().__init__()
        self.posts, self.throttled, self.requests = [], 0, 0
        self.react, self.least_gap = lambda post: None, 0
        self._hooks, self._last, self._numbers = {}, {}, count(100)

    @property
    def settings(self):
        return {"chat_providers": "webhook", "chat_hosts": self.url.removeprefix("http://")}

    def hook(self, name, service="slack"):
        """Makes a hook, and returns the body that registers it."""
        secret = f"{SECRET}{next(self._numbers)}"
        self._hooks[secret] = name
        return {"provider": service, "url": self.url + PATHS[service].format(secret)}

    def delete(self, name):
        self._hooks = {secret: each for secret, each in self._hooks.items() if each != name}

    def answer(self, request):
        self.requests += 1
        secret = _SECRET.search(request.path)[0]
        path = request.path.removesuffix("?wait=true")
        service = next(name for name, pattern in PATHS.items() if pattern.format(secret) == path)
        if service == "discord" and not request.headers["User-Agent"]:
            return Reply(403, b"error code: 1010")
        if secret not in self._hooks:
            # Unless it is asked to wait, Discord does not say that a message was lost.
            return Reply(204) if service == "discord" and path == request.path else GONE[service](secret)
        try:
            assert request.method == "POST" and request.headers["Content-Type"].startswith("application/json")
            post = READERS[service](json.loads(request.body), len(request.body))
        except (AssertionError, LookupError, ValueError):
            return MALFORMED[service](secret)
        if self.least_gap and time.time() - self._last.get(secret, 0) < self.least_gap:
            self.throttled += 1
            return Reply(429, b"rate_limited", {"Retry-After": 1})
        self._last[secret], post.to = time.time(), self._hooks[secret]
        reply = self.react(post)
        if reply is None or reply is HANG_UP:
            self.posts.append(post)
        return reply or ACCEPTED.get(service, Reply(200, {"id": "1"}))
