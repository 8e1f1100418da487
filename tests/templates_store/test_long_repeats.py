"""Long fields that would never finish if their time grew faster than their length. `make fuzz` looks for more."""

from templates_store.checks.near_misses import braced_in
from templates_store.checks.reads import where_read
from templates_store.documents.content import Email
from templates_store.documents.document import parse_document
from templates_store.documents.shared import Shared
from templates_store.engine.date_patterns import as_meant
from templates_store.engine.stylesheets import IMPORTANT, inline_css
from templates_store.engine.tags import PRINTED, with_css_kept
from templates_store.rendering.digests.starter import starter_digest
from templates_store.store.unbranded import _own_look


def repeated(fragment):
    return fragment * (500_000 // len(fragment))


def test_a_repeated_fragment_is_passed_once():
    blanks, raws, comments = repeated(" "), repeated("{% raw %}") + "{#", repeated("<!--&{")
    assert IMPORTANT.sub("", f"a{blanks}b ! important") == f"a{blanks}b"
    assert PRINTED.fullmatch(f"{{{{- a{blanks}+ b -}}}}").groups() == ("{{- ", f"a{blanks}+ b", " -}}")
    assert as_meant(f"d {'a' * 100}b") == f"d '{'a' * 100}b'"
    assert as_meant("d am " * 30_000) == "d 'am' " * 30_000
    assert not list(braced_in(repeated("{{")))
    assert with_css_kept(raws) == raws
    assert inline_css(f'<a title="{comments}">', "a {color: red}") == f'<a title="{comments}" style="color:red">'
    for draft in ("<html>" + repeated("<body>"), repeated("{#")):
        assert draft in starter_digest("email", Email(subject="Hi", body=draft), "en")["body"]


def test_tags_are_found_past_what_only_looks_like_them():
    body = "{% raw %}{{ data.name }}{{ brand.name }}" + repeated("{#") + "{% endraw %}\n{{ data.name }}"
    email = {"subject": "Hi", "format": "html", "body": body}
    assert where_read(("name",), "", parse_document({"content": {"en": {"email": email}}}), Shared()).line == 2
    assert _own_look(Email(**email), Shared()) == "its own HTML"
