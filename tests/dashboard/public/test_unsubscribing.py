import html
import re
from datetime import timedelta

import pytest
from sqlalchemy import delete, select

from dashboard.public.visit import REQUESTS_A_MINUTE
from pipeline.base.links import Link
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.recipients.profiles import get_recipient
from tests.caller import COMMON_SETTINGS, email

ONE_CLICK = {"List-Unsubscribe": "One-Click"}
EVA = {"id": "eva@example.com", "email": "eva@example.com", "name": "Eva"}


@pytest.fixture
def link(site, sendgrid):
    """The one-click address of a mail in the category `news`."""
    site.template(email() | {"inapp": {"title": "x", "body": "x"}}, key="news", category="news")
    site.template(key="orders", category="orders")
    site.send("news", EVA)
    return sendgrid.mails[0].headers["List-Unsubscribe"].strip("<>")


@pytest.fixture
def visitor(site):
    return site.app.test_client(use_cookies=False)


def preferences(site):
    return site.ok("GET", f"/recipients/{EVA['id']}/preferences")


def undo(visitor, site, page):
    edit = html.unescape(re.search(r'name="undo" value="([^"]+)"', page.text)[1])
    return visitor.post(preferences(site)["preferences_url"], data={"action": "undo", "undo": edit})


@pytest.mark.both_databases
def test_a_scanner_changes_nothing_and_a_repeated_click_opts_out_once(site, link, visitor):
    for url in (link, preferences(site)["preferences_url"]):
        for reply in (visitor.get(url), visitor.head(url)):
            assert reply.status_code == 200 and "Set-Cookie" not in reply.headers
            assert "eva" not in url and "eva@" not in reply.text
    assert preferences(site)["choices"] == {}
    kinds = ("application/x-www-form-urlencoded", "multipart/form-data")
    assert [visitor.post(link, data=ONE_CLICK, content_type=kind).status_code for kind in kinds] == [200, 200]
    assert preferences(site)["choices"] == {"news": {"email": False}}
    with site.db.read() as conn:
        assert conn.scalars(select(RecipientChange.way)).all() == ["one_click"]
        assert conn.scalars(select(Message.channel).where(Message.unsubscribed_at.is_not(None))).all() == ["email"]
    site.assert_rollups_match_rows()


def test_a_link_outlives_its_message_and_a_new_secret_key(site, open_site, link):
    with site.db.write() as conn:
        conn.execute(delete(Message))
    rotated = open_site(secret_key="another-secret-key-for-tests", old_secret_keys=COMMON_SETTINGS["secret_key"])
    assert rotated.app.test_client().post(link, data=ONE_CLICK).status_code == 200
    assert preferences(site)["choices"] == {"news": {"email": False}}


def test_a_link_may_cover_several_categories_and_can_be_undone(site, link, visitor):
    site.ok("PATCH", f"/recipients/{EVA['id']}/preferences", {"choices": {"news": {"sms": False}}})
    with site.db.read() as conn:
        url = site.service.links.unsubscribe_url(Link(get_recipient(conn, EVA["id"]).handle, "email", ("news", "gone")))
    page = visitor.post(url, data={"confirmed": "yes"})
    assert preferences(site)["choices"] == {"news": {"sms": False, "email": False}, "gone": {"email": False}}
    assert "The change is undone" in undo(visitor, site, page).text
    assert preferences(site)["choices"] == {"news": {"sms": False}}


def test_links_that_belong_to_nobody_get_a_friendly_page(site, open_site, link, visitor):
    foreign = open_site(secret_key="somebody-else-s-secret-key").service.links
    centre, ours = preferences(site)["preferences_url"], site.service.links
    for url, status, words in (
        (link[:-3], 404, "does not work"),
        (f"{link}/ž", 404, "does not work"),
        (foreign.unsubscribe_url(ours.read(link.rpartition("/")[2])), 404, "does not work"),
        (centre.replace("/preferences/", "/unsubscribe/"), 404, "does not work"),
        (ours.unsubscribe_url(Link("test", "email", ("news",))), 200, "test message"),
        (ours.preferences_url("test"), 200, "nothing here is saved"),
    ):
        reply = visitor.post(url, data={"action": "leave"})
        assert reply.status_code == status and words in reply.text, url
    assert preferences(site)["choices"] == {}
    with site.db.write() as conn:
        conn.execute(delete(Recipient))
    assert all("no longer have your details" in visitor.post(url).text for url in (link, centre))


def test_the_limit_stops_a_flood_but_no_one_click_post(site, link, visitor, clock):
    clock.move_to("2031-01-01T00:00:00Z")
    for url in (link, "/unsubscribe/wrong"):
        assert [visitor.get(url).status_code for _ in range(REQUESTS_A_MINUTE + 1)].count(429) == 1
        assert "The limit is 60 requests a minute." in visitor.get(url).text
    assert visitor.post(link, data=ONE_CLICK).status_code == 200
    assert preferences(site)["choices"] == {"news": {"email": False}}
    clock.shift(timedelta(minutes=1))
    assert visitor.get(link).status_code == 200


def test_the_centre_saves_only_what_was_altered_and_undoes_it(site, link, visitor):
    before = {"news": {"*": False}, "orders": {"email": False}}
    url = site.ok("PATCH", f"/recipients/{EVA['id']}/preferences", {"choices": before})["preferences_url"]
    # The page was opened before the app turned orders off.
    form = {"action": "save", "was_on": ["orders:email"], "on": ["orders:email", "news:email"]}
    page = visitor.post(url, data=form | {"from": "22:00", "to": "07:00", "timezone": "Asia/Kolkata"})
    assert preferences(site)["choices"] == before | {"news": dict.fromkeys(("inapp", "push", "sms", "chat"), False)}
    assert preferences(site)["quiet_hours"] == {"from": "22:00", "to": "07:00"}
    assert site.ok("GET", f"/recipients/{EVA['id']}")["timezone"] == "Asia/Kolkata"
    undo(visitor, site, page)
    assert (preferences(site)["choices"], preferences(site)["quiet_hours"]) == (before, None)
    assert site.ok("GET", f"/recipients/{EVA['id']}")["timezone"] is None
    assert "unsubscribed from everything" in visitor.post(url, data={"action": "leave"}).text
    assert preferences(site)["choices"] == before | {"*": {"*": False}}
    visitor.post(url, data={"action": "return"})
    assert preferences(site)["choices"] == before


def test_a_refused_form_saves_nothing_and_keeps_what_was_typed(site, link, visitor):
    url, form = preferences(site)["preferences_url"], {"action": "save", "was_on": "news:email", "from": "21:30"}
    for more, words in (
        ({}, "two different times"),
        ({"to": "06:00", "timezone": "<b>Mars"}, "time zone “&lt;b&gt;Mars”"),
        ({"to": "06:00", "was_on": "news:fax"}, "Reload the page"),
    ):
        reply = visitor.post(url, data=form | more)
        assert reply.status_code == 422 and words in reply.text and 'name="from" value="21:30"' in reply.text
    for edit in ("{", '{"patch": {"choices": 1}}'):
        assert visitor.post(url, data={"action": "undo", "undo": edit}).status_code == 422
    assert preferences(site)["choices"] == {}


def test_pages_speak_the_recipient_s_language_with_the_names_staff_gave(site, link, visitor):
    editor, page = site.staff("editor"), "/admin/categories/news"
    texts = {"name-en": "<i>News", "locale": "cs", "description-another": "Jednou měsíčně"}
    assert "needs a name" in editor.fill(page, **texts).text
    assert "English" in editor.fill(page, **texts, **{"name-another": "Novinky"}).text
    assert "Novinky" in visitor.get(link, headers={"Accept-Language": "ja, cs-CZ;q=0.8"}).text
    site.ok("PUT", f"/recipients/{EVA['id']}", {"locale": "cs_CZ"})
    page = visitor.get(preferences(site)["preferences_url"]).text
    assert '<html lang="cs"' in page and "Jednou měsíčně" in page
    assert "&lt;i&gt;News" in visitor.get(f"{link}?lang=en").text


def test_pages_carry_the_brand_or_else_the_sender_s_name(site, link, visitor):
    assert "Podpora, Účtárna" in visitor.get(link).text
    site.ok("PUT", "/brands/default", {"name": "<Shop>", "logo_url": "https://example.com/a.png", "colour": "#ffee00"})
    page = visitor.get(link)
    assert 'alt="&lt;Shop&gt;"' in page.text and "--brand: #ffee00; --on-brand: #1f2330" in page.text
    assert "img-src https:" in page.headers["Content-Security-Policy"]
    assert page.headers["Referrer-Policy"] == "no-referrer"
