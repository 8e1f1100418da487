"""The people, templates and calls of a chaos run. Every text holds its event's number, as `[7]`."""

from tests.caller import email

MARK = "[{{ data.n }}]"
NOTICE = {"title": MARK, "body": "News"}
DIGEST = {"subject": "Digest", "body": "{% for e in digest.events %}[{{ e.data.n }}]{% endfor %}"}
TEMPLATES = {
    "everywhere": {"content": {"en": email(MARK) | {"inapp": NOTICE, "push": NOTICE, "sms": {"body": MARK}}}},
    "plain": {"content": {"en": email(MARK) | {"inapp": NOTICE}}, "priority": "bulk"},
    "digested": {
        "content": {"en": email(MARK, digest=DIGEST)},
        "channels": [{"channel": "email", "digest": {"window": "3s", "max_window": "6s"}}],
    },
    "code": {"content": {"en": email(MARK)}, "priority": "critical"},
}
CAPS = {"caps": {"email": [{"count": 2, "per": "5s"}]}}
AUDIENCE = 25
# So many people that no digest has more members than it lists.
MESSAGES_PER_PERSON = 20


def channels_of(template):
    return list(TEMPLATES[template]["content"]["en"])


def person(number):
    return {"id": f"p{number}", "email": f"p{number}@example.com", "phone": f"+1202{2000000 + number}"}


def is_barred(recipient_id):
    """Suppressed or opted out of e-mail before the first call."""
    return int(recipient_id[1:]) % 20 < 2


def has_device(recipient_id):
    return int(recipient_id[1:]) % 4 == 0


def prepare(site, fcm, people):
    for key, document in TEMPLATES.items():
        site.template(key=key, sample={"n": 1}, **document)
    site.ok("PATCH", "/policy", CAPS)
    site.ok("POST", "/topics/all/members", {"recipients": [person(number) for number in range(people)]})
    for number in range(people):
        name = f"p{number}"
        if is_barred(name) and number % 2:
            site.ok("PUT", f"/suppressions/{name}@example.com", {"reason": "manual"})
        elif is_barred(name):
            site.ok("PATCH", f"/recipients/{name}/preferences", {"choices": {"*": {"email": False}}})
        if has_device(name):
            site.ok("POST", f"/recipients/{name}/devices", fcm.device(name))


def calls(chance, people, messages):
    number = 0
    while messages > 0:
        template = chance.choice(list(TEMPLATES))
        to = [f"p{each}" for each in chance.sample(range(people), AUDIENCE)]
        yield {"template": template, "to": to, "data": {"n": number}}
        number, messages = number + 1, messages - AUDIENCE * len(channels_of(template))
