"""The people and templates of a run.

Every text holds a mark such as `[7 tips a p12]`: the call's number, the template, its side of an experiment, and the
recipient for whom it was rendered.
"""

import re

from tests.caller import email

MARK = re.compile(r"\[(\d+) (\w+) ([ab]) (\w+)\]")
GOAL = "subscribed"
CAPS = {"caps": {"email": [{"count": 2, "per": "3s"}]}}
THREAD_SIZE = 10
CHANNELS = {
    "everywhere": ("email", "inapp", "push", "sms", "chat"),
    "plain": ("email", "inapp"),
    "digested": ("email",),
    "code": ("email",),
    "trial": ("email", "inapp", "sms"),
    "tips": ("email",),
    "offer": ("email",),
    "welcome": ("email",),
    "invoice": ("email",),
    "news": ("email",),
}
FOLLOW_UPS = {"welcome": {"tips": 1, "offer": 3}, "invoice": {"tips": 2}}
"""The seconds after which each follows."""
DIGEST = {"window": "2s", "max_window": "4s"}
RULES = {
    "plain": {"priority": "bulk"},
    "news": {"priority": "bulk"},
    "code": {"priority": "critical"},
    "digested": {"channels": [{"channel": "email", "digest": DIGEST}]},
    "welcome": {"goal": GOAL},
}


def steps_of(template):
    """The templates that a call sends, each with its delay."""
    return {template: 0, **FOLLOW_UPS.get(template, {})}


def person_of(recipient):
    """The guest `g10` is the same person as `p10`, and may be merged into them."""
    return f"p{recipient[1:]}"


def can_reach(recipient, channel):
    every = {"push": 4, "chat": 3}.get(channel)
    return not every or (recipient[0] == "p" and int(recipient[1:]) % every == 0)


def address_of(recipient):
    return f"{recipient}@example.com"


def phone_of(recipient):
    return f"+1202{2 if recipient[0] == 'p' else 3}{int(recipient[1:]):06}"


def owner_of_phone(phone):
    return f"{'p' if phone[5] == '2' else 'g'}{int(phone[6:])}"


class Crowd:
    def __init__(self, size, readers):
        self.people = [f"p{number}" for number in range(size - size % THREAD_SIZE)]
        self.guests = [f"g{number}" for number in range(0, len(self.people), 5)]
        self.topics = {"readers": self.people[:readers] + self.guests[: readers // 5]}
        for at in range(0, len(self.people), THREAD_SIZE):
            self.topics[self.thread_of(f"p{at}")] = [*self.people[at : at + THREAD_SIZE], f"g{at}", f"g{at + 5}"]

    @staticmethod
    def thread_of(recipient):
        return f"thread-{int(recipient[1:]) // THREAD_SIZE}"


def _document(key, side):
    mark = f"[{{{{ data.n }}}} {key} {side} {{{{ recipient.id }}}}]"
    notice, content = {"title": mark, "body": "News"}, email(mark)
    if key == "digested":
        listing = "{% for e in digest.events %}" + mark.replace("data.n", "e.data.n") + "{% endfor %}"
        content = email(mark, digest={"subject": "Digest", "body": listing})
    content |= {"inapp": notice, "push": notice, "sms": {"body": mark}, "chat": {"body": mark}}
    return {
        "content": {"en": {channel: content[channel] for channel in CHANNELS[key]}},
        "sample": {"n": 1},
        "follow_ups": [{"template": step, "after": f"{after}s"} for step, after in FOLLOW_UPS.get(key, {}).items()],
        **RULES.get(key, {}),
    }


def prepare(site, providers, crowd):
    site.ok("PUT", "/webhooks/app", {"url": providers.receiver.url})
    for key in CHANNELS:
        site.template(key=key, **_document(key, "a"))
    site.draft(key="trial", **_document("trial", "b"))
    site.ok("POST", "/templates/trial/publish", {"share": 50})
    site.ok("PATCH", "/policy", CAPS)
    for topic, members in crowd.topics.items():
        profiles = [{"id": each, "email": address_of(each), "phone": phone_of(each)} for each in members]
        for at in range(0, len(profiles), 10_000):
            site.ok("POST", f"/topics/{topic}/members", {"recipients": profiles[at : at + 10_000]})
    for person in crowd.people:
        if can_reach(person, "push"):
            site.ok("POST", f"/recipients/{person}/devices", providers.fcm.device(person))
        if can_reach(person, "chat"):
            site.ok("POST", f"/recipients/{person}/devices", providers.chat.hook(person, "mattermost"))
