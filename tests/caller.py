"""The API as an app uses it, whether Zvonek runs in this process or in its own."""

import itertools

_numbers = itertools.count(1)
COMMON_SETTINGS = {
    "secret_key": "a-secret-key-for-tests-only",
    "dns_resolver": "off",
    "email_from": "Podpora, Účtárna <help@example.com>",
}


def someone(**fields):
    name = f"person{next(_numbers)}"
    return {"id": name, "email": f"{name}@example.com", "name": "Eva", **fields}


def email(subject="Hello {{ recipient.name }}", body="<p>Hello</p>", **fields):
    return {"email": {"subject": subject, "body": body, **fields}}


class Caller:
    """Subclasses define `api(method, path, body, headers)`, whose answer has `status_code`, `text` and `json`."""

    def ok(self, method, path, body=None, headers=None):
        reply = self.api(method, path, body, headers)
        assert reply.status_code < 300, f"{method} {path}: {reply.status_code} {reply.text[:500]}"
        return reply.json if reply.text else None

    def draft(self, english=None, key=None, **document):
        key = key or f"template-{next(_numbers)}"
        self.ok("PUT", f"/templates/{key}", {"content": {"en": english or email()}, **document})
        return key

    def template(self, english=None, key=None, **document):
        key = self.draft(english, key, **document)
        self.ok("POST", f"/templates/{key}/publish", {})
        return key

    def post(self, template, *to, **fields):
        return self.ok("POST", "/events", {"template": template, **({"to": to} if to else {}), **fields})["id"]

    def advance(self, by="0s"):
        return self.ok("POST", "/testing/advance", {"by": by})["now"]

    def counts(self, event):
        return {status: n for status, n in self.ok("GET", f"/events/{event}")["counts"].items() if n}

    def messages(self, event):
        return self.ok("GET", f"/messages?event={event}&limit=500")["items"][::-1]

    def states(self, event):
        return [(message["status"], message["reason"]) for message in self.messages(event)]

    def message(self, message):
        return self.ok("GET", f"/messages/{message['id']}")
