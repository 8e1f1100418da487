"""A change that reaches many templates is checked by a task, and nothing goes live unchecked."""

import pytest
from lxml import html

from pipeline.authoring.editing import part_changes
from templates_store.documents.blocks import Block
from templates_store.documents.shared import BUILT_INS, SharedChange
from tests.caller import email, someone
from tests.dashboard.admin.content.test_publishing_screens import words

LAYOUT, BRAND = "/admin/layouts/edit/own", "/admin/brands/edit/default"


@pytest.fixture
def editor(site, monkeypatch):
    monkeypatch.setattr(part_changes, "MOST_AT_ONCE", 1)
    return site.staff("editor")


def after_the_check(monkeypatch, action):
    real, actions = part_changes._check, [action]

    def check(*arguments):
        real(*arguments)
        while actions:
            actions.pop()()

    monkeypatch.setattr(part_changes, "_check", check)


def outcome(site, editor, started):
    site.work()
    return editor.get(started.request.path).text


def test_a_layout_is_saved_once_all_have_passed_and_what_happens_meanwhile_is_noticed(site, editor, monkeypatch):
    def versions():
        return [each["live_version"] for each in site.ok("GET", "/templates")["items"] if each["key"] in ("a", "b")]

    editor.fill("/admin/layouts/new", key="own", name="Own", source="Old {{ content }}")
    for key in "ab":
        site.template(email(layout="own"), key, name=f"Mail {key}")
    assert "Line 1" in editor.fill(LAYOUT, source="{{ content").text

    started = editor.fill(LAYOUT, source="{{ 1 // 0 }} {{ content }}")
    assert "0 of 2 templates checked" in started.text and "is being checked" in editor.get(LAYOUT).text
    page = outcome(site, editor, started)
    assert "would break 2 templates" in page and "Mail b" in page and "was not saved" in editor.get(LAYOUT).text
    assert "1 // 0" in editor.get(html.fromstring(page).xpath("//a[contains(., 'you typed')]/@href")[0]).text

    stopped = editor.fill(LAYOUT, source="Stopped {{ content }}")
    editor.fill(stopped.request.path, "/stop")
    assert "Nothing was changed" in outcome(site, editor, stopped) and versions() == [1, 1]

    first, second = (editor.fill(LAYOUT, source=f"{each} {{{{ content }}}}") for each in ("First", "Second"))
    after_the_check(monkeypatch, lambda: site.template(email(layout="own"), "late"))
    assert "Saved, and 3 templates republished." in words(outcome(site, editor, first))
    assert "Somebody else changed this" in outcome(site, editor, second) and versions() == [2, 2]
    assert "First" in site.message(site.outcome("late", someone()))["content"]["html"]


def test_a_brand_is_checked_with_a_template_that_was_published_meanwhile(site, editor, monkeypatch):
    for key in "ab":
        site.template(email(body="{{ brand.name }}"), key)
    assert "Saved." in outcome(site, editor, editor.fill(BRAND, name="Acme"))
    fragile = email(body="{{ 1 // (brand.name | length - 3) }}")
    after_the_check(monkeypatch, lambda: site.template(fragile, "late", name="Fragile"))
    page = outcome(site, editor, editor.fill(BRAND, name="Ace"))
    assert "would break 1 template." in page and "Fragile" in page
    assert site.ok("GET", "/brands/default")["name"] == "Acme"


def test_every_kind_of_part_comes_back_from_the_task_as_it_went_in():
    block = Block(key="sign", name="Sign", content={"en": "<p>Bye</p>", "cs": "<p>Ahoj</p>"})
    change = SharedChange({"own": None}, dict(BUILT_INS.phrases), {"sign": block})
    wanted = part_changes.PartChange(change=change, based_on=BUILT_INS, confirms=("sign", "cs", "<p>Bye</p>"))
    assert part_changes.PartChange(**wanted.model_dump(mode="json", by_alias=True)) == wanted
