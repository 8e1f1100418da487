"""Every operation of the API, with what Schemathesis generates, with mangled examples and with huge values.

The short pass leaves Schemathesis to tests/dashboard/api/test_openapi.py.
"""

import json
import socket
from collections import Counter
from copy import deepcopy
from urllib.parse import quote

import pytest
import schemathesis
from hypothesis import strategies as st
from schemathesis import GenerationMode

from dashboard.api.examples import EXAMPLES
from tests.caller import email
from tests.dashboard.api.test_openapi import CHECKS
from tests.fuzz.mangling import mangled_json, slots
from tests.fuzz.running import LENGTH, Hang, both_databases_at_length, fuzz, report, watched
from tests.pictures import picture

WHERE = [{"field": "recipient.attributes.plan", "op": "is", "value": "pro"}]
NOTE = {"title": "Hi", "body": "Order {{ data.order }}", "url": "https://example.com/"}
DOCUMENT = {
    "category": "orders",
    "sample": {"order": 42, "code": "123456"},
    "secret_fields": ["code"],
    "expires_after": "1d",
    "goal": "paid",
    "channels": [
        {"channel": "email", "digest": {"window": "5m", "max_window": "1h", "group_by": "order"}},
        {"channel": "inapp", "digest": {"at": "08:00", "weekday": "monday"}},
        {"channel": "push", "after": "1h", "unless_read": True, "if": WHERE},
    ],
    "follow_ups": [{"template": "tested", "after": "2d", "if": WHERE, "unless": "opened"}],
    "content": {"en": email(reply_to="a@example.com") | {"inapp": NOTE, "push": NOTE | {"data": {"a": "b"}}}},
}
EVENT = {
    "template": "order-shipped",
    "data": {"order": 42},
    "to": [
        {"id": "eva", "phone": "+420601123456", "locale": "cs", "timezone": "Europe/Prague", "attributes": {"a": 1}}
    ],
    "topic": "news",
    "brand": "shop",
    "where": WHERE,
    "send_at": "2026-01-01T09:00:00Z",
    "expires_at": "2099-01-01T09:00:00Z",
    "references": ["A-1"],
    "attachments": [{"name": "a.ics", "content_type": "text/calendar", "content": "TUVUSE9EOlJFUVVFU1Q="}],
}
MORE_EXAMPLES = {
    "Document": [DOCUMENT],
    "EventRequest": [EVENT],
    "KeyedBrand": [{"from": "Shop <a@example.com>", "sms_from": "Shop", "logo_url": "https://example.com/a.png"}],
    "PreferencesPatch": [{"muted": {"news": True}, "digests": {"orders": "daily"}}],
    "Registration": [{"provider": "slack", "url": "https://hooks.slack.com/services/T0/B0/x"}],
    "ReplayIn": [{"channel": "email", "domain": "example.com", "rate": "10/1s", "until": "2099-01-01T00:00:00Z"}],
}
QUERIES = {"address": "eva@example.com", "template": "order-shipped", "recipient": "eva", "brand": "shop"}


@pytest.fixture
def site(request, database, open_site, monkeypatch):
    """It captures every message, and can open no connection for a webhook or a chat hook that was made up."""
    # The testing mode, whose routes are tried too, needs SQLite.
    site, attempts = request.getfixturevalue("lab") if database == "sqlite" else open_site(), []
    assert not site.service.settings.real_providers

    def refuse(*address):
        attempts.append(address)
        raise OSError("no connections while fuzzing")

    for owner, name in ((socket.socket, "connect"), (socket.socket, "connect_ex"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, refuse)
    yield site
    assert not attempts


def existing(site):
    """Makes one of everything, and returns by the name of a path's parameter, or by its start, what to put there."""
    site.ok("PUT", "/brands/shop", {"name": "Shop"})
    site.template(key="tested", category="orders")
    site.draft(email("Other"), "tested", category="orders")
    site.ok("POST", "/templates/tested/publish", {"share": 50})
    site.template(key="order-shipped", category="orders")
    people = [{"id": "eva", "email": "eva@example.com", "attributes": {"plan": "pro"}}, "guest@example.com"]
    site.ok("POST", "/topics/news/members", {"recipients": people})
    message = site.outcome("order-shipped", "eva")
    digested = site.template(key="digested", channels=[{"channel": "email", "digest": {"window": "300d"}}])
    member = site.messages(site.send(digested, "eva", "eva"))[-1]
    site.ok("PUT", "/suppressions/gone@example.com", {})
    return {
        "recipient_id": "eva",
        "message_id": message["id"],
        "event_id": message["event"],
        "address": "gone@example.com",
        "scope": "template:tested",
        "digest_id": member["digest_id"] or member["id"],
        "device_id": site.ok("POST", "/recipients/eva/devices", {"provider": "fcm", "token": "a"})["id"],
        "templates": "order-shipped",
        "topics": "news",
        "brands": "shop",
        "categories": "orders",
        "webhooks": "shop",
    }


def names_for(path, names):
    parameters = [part[1:-1] for part in path.split("/") if part.startswith("{")]
    key = "tested" if "experiment" in path else names.get(path.split("/")[3])
    return {name: key if name == "key" else names[name] for name in parameters}


def in_order(operations):
    """What destroys comes late. Webhooks are saved only when no more work will be done."""

    def place(operation):
        method, path = operation
        return "reset" in path, "webhooks" in path, method == "delete", method == "get", -len(path)

    return sorted(operations, key=place)


def operations_of(site):
    paths = site.app.test_client().get("/api/v1/openapi.json").json["paths"]
    return {(method, path): described for path, methods in paths.items() for method, described in methods.items()}


def with_examples(site):
    """The method, the path with existing names, and valid bodies, of each operation that takes JSON."""
    names, operations = existing(site), operations_of(site)
    for method, path in in_order(operations):
        if body := operations[method, path].get("requestBody", {}).get("content", {}).get("application/json"):
            model = body["schema"]["$ref"].rpartition("/")[2]
            if "webhooks" in path:
                site.work()
            named = path.format(**names_for(path, names)).removeprefix("/api/v1")
            yield method.upper(), named, EXAMPLES[model] + MORE_EXAMPLES.get(model, [])


def answer(site, method, path, body, caplog):
    reply = site.api(method, path, json.dumps(body).encode())
    assert reply.status_code < 500, reply.text
    assert not [each for each in caplog.records if each.exc_info], caplog.text
    return reply.status_code


@both_databases_at_length
def test_a_mangled_example_is_taken_or_refused(site, caplog):
    statuses = Counter()
    for method, path, examples in with_examples(site):
        if LENGTH or path == "/events":

            def check(body, method=method, path=path):
                return answer(site, method, path, body, caplog)

            statuses += fuzz(f"{method} {path}", mangled_json(examples), check, cost=10)
    assert statuses[202]
    report("mangled examples", statuses)


if LENGTH:

    def test_a_huge_value_in_any_field_is_soon_taken_or_refused(site, caplog):
        statuses, faults = Counter(), []
        for method, path, examples in with_examples(site):
            for place, _ in enumerate(slots(examples[-1])):
                body = deepcopy(examples[-1])
                parent, key = list(slots(body))[place]
                parent[key] = _huge(parent[key])
                try:
                    with watched(5):
                        statuses[status := answer(site, method, path, body, caplog)] += 1
                except Hang as hang:
                    faults.append(f"{method} {path}, {key}: {hang}")
                    continue
                if status < 300:
                    # It must not stay to slow down what follows.
                    answer(site, method, path, examples[-1], caplog)
        report("huge values", statuses)
        assert not faults, "\n".join(faults)

    @pytest.mark.both_databases
    def test_what_schemathesis_generates_gets_an_answer_that_the_document_describes(site, caplog):
        names, headers, statuses, unreached = existing(site), {"Authorization": f"Bearer {site.key}"}, Counter(), []
        site.ok("POST", "/images?name=a.png", picture())
        site.app.testing = False
        schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", site.app)
        # Or a quarter of the calls would go without their key.
        schema.config.generation.update(with_security_parameters=False)
        for method, path in in_order(operations_of(site)):

            def check(drawn, path=path):
                case, is_aimed = drawn
                if is_aimed:
                    case.path_parameters = {name: quote(each) for name, each in names_for(path, names).items()}
                    case.query = {name: QUERIES.get(name, value) for name, value in (case.query or {}).items()}
                status = case.call_and_validate(headers=headers, checks=CHECKS).status_code
                assert not [each for each in caplog.records if each.exc_info], caplog.text
                return status

            if (method, path) == ("get", "/api/v1/webhooks/{key}"):
                site.ok("PUT", "/webhooks/shop", EXAMPLES["WebhookIn"][0])
            cases = st.one_of([schema[path][method].as_strategy(generation_mode=mode) for mode in GenerationMode])
            found = fuzz(f"{method.upper()} {path}", st.tuples(cases, st.booleans()), check, cost=30)
            unreached += [] if min(found) < 300 else [f"{method.upper()} {path}"]
            statuses += found
        report("Schemathesis", statuses)
        print(f"\nnever got past a refusal: {', '.join(unreached) or 'none'}")


def _huge(value, size=2**20):
    if isinstance(value, dict):
        item = next(iter(value.values()), 1)
        return value | {f"k{n}": item for n in range(size // (len(json.dumps(item)) + 10))}
    return value * (size // len(json.dumps(value))) if isinstance(value, list | str) else 10**4000
