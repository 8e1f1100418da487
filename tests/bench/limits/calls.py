"""Limits on what an app sends."""

import base64
import json
from functools import reduce

from pipeline.support.lifting import lift_together
from pipeline.support.search import search
from tests.bench.limits.trying import KB, MB, Limit, call, keys, locales, sent, text

EVENT = {"template": "plain", "to": ["eva"]}
PART = {"field": "recipient.attributes.plan", "op": "is", "value": "pro"}
PREFERENCES, DEVICES = "/recipients/eva/preferences", "/recipients/eva/devices"


def event(field, value_of):
    return sent("POST", "/events", lambda size: EVENT | {field: value_of(size)})


def put(path, field, value_of=text):
    return sent("PUT", path, lambda size: {field: value_of(size)})


def condition(parts_of):
    return put("/topics/segment", "where", parts_of)


def attachment(size=1, name="a.pdf"):
    return {"name": name, "content_type": "application/pdf", "content": base64.b64encode(bytes(size)).decode()}


def url(size):
    return "https://example.com/".ljust(size, "a")


def levels(size):
    return [reduce(lambda inner, _: {"any": [inner]}, range(size - 1), PART)]


def so_many(path, body):
    def made(site, size):
        for number in range(size):
            call(site, "PUT", f"{path}/k{number}", body)

    return made


def in_two_patches(field, value):
    def patched(site, size):
        call(site, "PATCH", PREFERENCES, {field: keys(size - 1, value)})
        call(site, "PATCH", PREFERENCES, {field: {"last": value}})

    return patched


def searched(site, size):
    with site.db.read() as conn:
        search(conn, text(size))


def caps(rules_of):
    return sent("PATCH", "/policy", lambda size: {"caps": {"email": rules_of(size)}})


def category(field):
    return put("/categories/news", "texts", lambda size: {"en": {"name": "News", field: text(size)}})


def device(fields_of):
    return sent("POST", DEVICES, lambda size: {"provider": "fcm", "token": "a"} | fields_of(size))


LIMITS = [
    Limit("a request", 5 * MB, sent("POST", "/events", lambda n: json.dumps(EVENT).ljust(n).encode()), "5 MB"),
    Limit("events in a batch", 1000, sent("POST", "/events/batch", lambda n: {"events": [EVENT] * n})),
    Limit("`to`", 10_000, event("to", lambda n: [{"id": k, "email": f"p{k}@example.com"} for k in range(n)])),
    Limit("`except`", 10_000, event("except", lambda n: list(range(n)))),
    Limit("new members", 10_000, sent("POST", "/topics/all/members", lambda n: {"recipients": list(range(n))})),
    Limit("references", 10, event("references", lambda n: list(range(n)))),
    Limit("a reference", 255, event("references", lambda n: [text(n)])),
    Limit("an id", 255, event("to", lambda n: [text(n)])),
    Limit("an id in a path", 255, lambda site, n: call(site, "PUT", f"/recipients/{text(n)}", {})),
    Limit("a topic's key", 255, lambda site, n: call(site, "PUT", f"/topics/{text(n)}", {})),
    Limit("a cancel key", 255, event("cancel_key", text)),
    Limit(
        "an idempotency key", 255, lambda site, n: call(site, "POST", "/events", EVENT, {"Idempotency-Key": text(n)})
    ),
    Limit("`data`", 256 * KB, event("data", lambda n: {"a": text(n - len('{"a":""}'))}), "256 KB"),
    Limit("levels of `data`", 32, event("data", lambda n: reduce(lambda inner, _: {"a": inner}, range(n), 1))),
    Limit("attachments", 10, event("attachments", lambda n: [attachment()] * n)),
    Limit("attached bytes", 10 * MB, event("attachments", lambda n: [attachment(n)]), "10 MB"),
    Limit("an attachment's name", 255, event("attachments", lambda n: [attachment(name=text(n))])),
    Limit("attributes", 64 * KB, put("/recipients/eva", "attributes", lambda n: {"a": text(n - 9)}), "64 KB"),
    Limit("a recipient's name", 500, put("/recipients/eva", "name")),
    Limit("a goal's name", 100, sent("POST", "/goals", lambda n: {"goal": text(n), "recipient": "eva"})),
    Limit("categories with a choice", 1000, in_two_patches("choices", {"email": False})),
    Limit("categories with a digest", 1000, in_two_patches("digests", "daily")),
    Limit("muted topics", 5000, in_two_patches("muted", True)),
    Limit("a device's label", 100, device(lambda n: {"label": text(n)})),
    Limit("a device's token", 4096, device(lambda n: {"token": text(n)})),
    Limit("comparisons", 50, condition(lambda n: [{"any": [PART] * (n - 1)}, PART])),
    Limit("levels of a condition", 3, condition(levels)),
    Limit("values of `in`", 250, condition(lambda n: [PART | {"op": "in", "value": list(range(n))}])),
    Limit("a condition's value", 500, condition(lambda n: [PART | {"value": text(n)}])),
    Limit("a condition's field", 200, condition(lambda n: [PART | {"field": PART["field"].ljust(n, "a")}])),
    Limit("days in a duration", 3650, condition(lambda n: [PART | {"op": "within_last", "value": f"{n}d"}])),
    Limit("a topic's name", 200, put("/topics/all", "name")),
    Limit("a category's name", 200, category("name")),
    Limit("a category's description", 1000, category("description")),
    Limit("a category's locales", 100, put("/categories/news", "texts", lambda n: locales(n, {"name": "News"}))),
    Limit("a suppression's note", 1000, put("/suppressions/a@example.com", "note")),
    Limit("a pause's note", 500, put("/pauses/all", "note")),
    Limit("brands", 200, lambda site, n: so_many("/brands", {"name": "Shop"})(site, n - 1)),
    Limit("a brand's name", 200, put("/brands/shop", "name")),
    Limit("a brand's footer", 2000, put("/brands/shop", "footer")),
    Limit("a brand's postal address", 500, put("/brands/shop", "postal_address")),
    Limit("a brand's logo URL", 2000, put("/brands/shop", "logo_url", url)),
    Limit("webhooks", 20, so_many("/webhooks", {"url": url(0)})),
    Limit("a webhook's URL", 2000, put("/webhooks/shop", "url", url)),
    Limit("caps on a channel", 5, caps(lambda n: [{"count": 1, "per": f"{k + 1}h"} for k in range(n)])),
    Limit("a cap's count", 100_000, caps(lambda n: [{"count": n, "per": "1h"}])),
    Limit("receipts", 1000, sent("POST", "/receipts", lambda n: {"items": [{"message": "a", "kind": "opened"}] * n})),
    Limit("items on a page", 500, lambda site, n: call(site, "GET", f"/messages?limit={n}", None)),
    Limit("a search", 1000, searched),
    Limit("suppressions lifted at once", 2000, lambda site, n: lift_together(site.service, range(n), "", "tests")),
]
