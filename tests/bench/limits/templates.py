"""Limits on what editors write."""

from templates_store.base.errors import Invalid
from templates_store.documents.blocks import Block, write_block
from templates_store.documents.phrases import Phrase
from templates_store.engine.fields import load_field, run_field
from tests.bench.limits.trying import MB, Limit, call, keys, locales, sent, text
from tests.caller import email


def publish(site, english=None, **document):
    call(site, "PUT", "/templates/tried", {"content": {"en": english or email()}} | document)
    call(site, "POST", "/templates/tried/publish", {})


def body(text_of, **more):
    return lambda site, size: publish(site, email(body=text_of(size), **more))


def field(name, value_of):
    return lambda site, size: publish(site, **{name: value_of(size)})


def nested(size):
    return f"{'<blockquote>' * size}Hi{'</blockquote>' * size}"


def nested_mjml(size):
    inner = "<div>" * (size - 5) + "Hi" + "</div>" * (size - 5)
    return f"<mjml><mj-body><mj-section><mj-column><mj-text>{inner}</mj-text></mj-column></mj-section></mj-body></mjml>"


def blocks(site, size):
    with site.db.write() as conn:
        write_block(conn, "note", Block(key="note", name="Note", content={"en": "<p>Hi</p>"}), "tests")
    publish(site, email(body='{{ block("note") }}' * size, format="rich"))


def rendered(source):
    return lambda site, size: run_field(load_field(source), {"size": size, "text": "a" * size})


def phrase(fields_of):
    def checked(site, size):
        try:
            Phrase.model_validate({"key": "a", "texts": {"en": {"other": "Hi"}}} | fields_of(size))
        except ValueError as error:
            raise Invalid.of(error) from None

    return checked


def share(site, size):
    site.draft(email("Other"), "plain")
    call(site, "POST", "/templates/plain/publish", {"share": size})


LIMITS = [
    Limit(
        "a template's key",
        100,
        lambda site, n: call(site, "PUT", f"/templates/{text(n)}", {"content": {"en": email()}}),
    ),
    Limit("a template's name", 200, field("name", text)),
    Limit("a field", MB, body(lambda n: ("word " * n)[:n]), "1 MB"),
    Limit("tags in a field", 5000, body(lambda n: "{{ recipient.name }} " * n)),
    Limit("nesting in `rich`", 100, body(nested, format="rich")),
    Limit("nesting in MJML", 100, body(nested_mjml, format="mjml")),
    Limit("locales", 100, field("content", lambda n: locales(n, email()))),
    Limit("secret fields", 1000, field("secret_fields", lambda n: list(keys(n, None)))),
    Limit(
        "follow-ups", 10, field("follow_ups", lambda n: [{"template": "plain", "after": f"{k + 1}h"} for k in range(n)])
    ),
    Limit(
        "a push's data", 20, lambda site, n: publish(site, {"push": {"title": "a", "body": "b", "data": keys(n, "c")}})
    ),
    Limit("blocks in an e-mail", 100, blocks),
    Limit("a render's result", 2_000_000, rendered("{{ text }}")),
    Limit("a range", 100_000, rendered("{{ range(size) | length }}")),
    Limit("a phrase's text", 5000, phrase(lambda n: {"texts": {"en": {"other": text(n)}}})),
    Limit("a phrase's note", 500, phrase(lambda n: {"description": text(n)})),
    Limit("a phrase's locales", 100, phrase(lambda n: {"texts": locales(n, {"other": "Hi"})})),
    Limit("a version's note", 1000, sent("POST", "/templates/plain/publish", lambda n: {"note": text(n)})),
    Limit("an experiment's share", 50, share),
    Limit(
        "a previewed digest's count",
        1_000_000,
        sent("POST", "/templates/plain/preview", lambda n: {"channel": "email", "locale": "en", "digest_count": n}),
    ),
]
