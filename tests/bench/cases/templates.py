"""A preview beside the bare work on the same template, the publish check as it grows, and one message's render."""

import itertools
from functools import partial

from jinja2 import Environment
from mjml import mjml2html
from sqlalchemy import insert

from pipeline import clock
from pipeline.ids import new_id
from pipeline.models.events import Event
from pipeline.publishing.candidates import Candidate
from templates_store.document import parse_document
from templates_store.previews import preview
from templates_store.rendering import sample_variables
from tests.bench.harness import seconds
from tests.caller import email

LOCALES = ("en", "cs", "de", "fr", "pl", "sk", "uk", "es", "it", "nl")
DATA = {"name": "Eva", "url": "https://example.com/p?a=1&b=2"}
WORDS = "Here is what happened this week, and what we plan to do about it in the next one. " * 5
PARAGRAPH = f'<p>Hello {{{{ data.name }}}}. {WORDS}<a href="{{{{ data.url }}}}">Read on</a></p>\n'
SECTION = f"<mj-section><mj-column><mj-text>{PARAGRAPH}</mj-text></mj-column></mj-section>"
_edits = itertools.count()


def body_of(format, size, dense=True):
    """Each differs from the last, as while somebody types, so that no cache holds it."""
    block = SECTION if format == "mjml" else PARAGRAPH
    rest = block if dense else block.replace("{{ data.name }}", "Eva").replace("{{ data.url }}", "https://example.com/")
    blocks = block.replace("Hello", f"Hello {next(_edits)}") + rest * (size // len(rest))
    return f"<mjml><mj-body>{blocks}</mj-body></mjml>" if format == "mjml" else blocks


def bare(format, dense):
    body = body_of(format, 100_000, dense)
    return Environment(autoescape=True).from_string(mjml2html(body) if format == "mjml" else body).render(data=DATA)


def previewed(site, format, dense):
    document = parse_document({"content": {"en": email(body=body_of(format, 100_000, dense), format=format)}})
    with site.db.read() as conn:
        return preview(conn, document, "email", "en", DATA)


def seed_events(site, key, count):
    times = dict.fromkeys(("created_at", "send_at", "due_at", "fanned_out_at"), clock.now())
    common = {"template_key": key, "plan": {}, "priority": 1, "actor": "bench", **times}
    with site.db.write() as conn:
        conn.execute(insert(Event), [{"id": new_id("evt"), "data": DATA | {"n": n}, **common} for n in range(count)])


def check(site, key):
    with site.db.read() as conn:
        candidate = Candidate.of(conn, key, "draft")
    assert not candidate.run().blocking()


def run(bench):
    site = bench.site("sqlite")
    for format, dense in itertools.product(("html", "rich", "mjml"), (True, False)):
        ours, floor = bench.medians(
            partial(seconds, partial(previewed, site, format, dense), 3),
            partial(seconds, partial(bare, format, dense), 3),
        )
        figures = f"{ours * 1000:.0f} ms against {floor * 1000:.0f} ms, {ours / floor:.1f} times"
        bench.report(
            f"preview of 100 KB of {format}, {'many' if dense else 'two'} tags", figures, "5 times", ours / floor <= 5
        )

    content = {locale: email(body=body_of("rich", 10_000), format="rich") for locale in LOCALES}
    keys = {count: site.template(content=content, sample=DATA) for count in (125, 500)}
    for count, key in keys.items():
        seed_events(site, key, count)
    few, many = bench.medians(*(partial(seconds, partial(check, site, key)) for key in keys.values()))
    figures = f"{few:.1f} s for 125 events, {many:.1f} s for 500"
    bench.report("publish check of 10 locales", figures, "at most 4 times, with a tenth for noise", many / few <= 4.4)

    with site.db.read() as conn:
        renderer = site.service.versions.live(conn, keys[500]).renderer
    (each,) = bench.medians(
        partial(seconds, partial(renderer.render, "email", "cs", sample_variables(DATA, "cs")), 500)
    )
    bench.report("render of a 10 KB rich mail with its text part", f"{each * 1e6:.0f} µs")
