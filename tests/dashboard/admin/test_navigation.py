"""What each role finds in the navigation, where it starts, and what is marked."""

from lxml import html

from dashboard.admin import SCREENS
from dashboard.admin.navigation import entry_of

CONTENT, ON_CALL = ["Templates", "Broadcasts", "Audience", "Design"], ["Health", "Alerts", "Failures", "Pauses"]


def texts(page, path):
    return [each.text_content().strip() for each in html.fromstring(page).xpath(path)]


def test_each_role_starts_at_its_own_work_and_sees_it_first(site):
    expected = {
        ("editor",): [*CONTENT, "Overview"],
        ("support",): ["People", "Messages", "Overview"],
        ("oncall",): [*ON_CALL, "Overview", "Broadcasts", "People", "Messages"],
        ("oncall", "support"): ["People", "Messages", *ON_CALL, "Overview", "Broadcasts"],
        ("admin",): ["Overview", "Settings", *CONTENT, "People", "Messages", *ON_CALL],
    }
    for roles, entries in expected.items():
        visitor = site.staff(*roles)
        page = visitor.page(visitor.get("/").location)
        assert texts(page, "//*[@id='navigation']/a") == entries
        assert texts(page, "//nav//a[@aria-current]")[0] == entries[0]


def test_every_page_marks_its_entry_and_a_tab_marks_itself(site):
    assert [each.slug for each in SCREENS if not entry_of(each.slug)] == ["account"]
    admin = site.staff("admin")
    marked = {
        "/admin/segments/": ["Audience"],
        "/admin/imports/": ["Audience", "Import and export"],
        "/admin/brands/edit/default": ["Design", "Brand"],
        "/admin/brands/new": ["Design"],
        "/admin/endpoints/": ["Settings", "Webhooks"],
        "/admin/account/": ["admin@example.com"],
    }
    for path, names in marked.items():
        assert texts(admin.page(path), "//nav//a[@aria-current]") == names


def test_an_editor_gets_from_a_marketing_starter_to_a_broadcast_without_an_admin(site):
    editor = site.staff("editor")
    assert "Nothing has been sent yet" in editor.page("/admin/")
    editor.fill("/admin/templates/-/new", name="Spring", starter="announcement")
    assert "3 days" in editor.page("/admin/review/spring")
    site.ok("PUT", "/topics/readers", {})
    published = editor.fill("/admin/review/spring", "/publish").text
    assert "Version 1 is live" in published and "/admin/broadcasts/new?template=spring" in published
