"""Opt-in and hidden categories, chosen digests and mutes, as recipients, support and the app meet them."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from pipeline.authoring import publishing
from pipeline.base.links import mask_links
from pipeline.recipients import preferences
from templates_store.base.errors import Forbidden
from tests.caller import email, someone
from tests.dashboard.public.pages import Page
from tests.pipeline.support.pages import person_url, words

SAVE = "Save my choices"
MUTABLE = email("Re: {{ data.title }}", '<a href="https://example.com/t">Read</a> <a href="{{ mute_url }}">Mute</a>')


def chosen(site, person, patch=None):
    return site.ok("PATCH", f"/recipients/{person['id']}/preferences", patch or {})


def centre(site, person, query=""):
    return Page(site.app.test_client(), chosen(site, person)["preferences_url"] + query)


def mute_links(mail):
    return re.findall(r'href="([^"]*/mute/[^"]*)"', mail.html)


def test_only_a_yes_of_their_own_opens_an_opt_in_category_and_each_is_on_record(site, clock):
    key, eva, twin = site.template(category="offers"), someone(), someone()
    site.ok("PUT", "/categories/offers", {"opt_in": True})
    assert site.outcome(key, eva)["reason"] == "not_opted_in"
    assert (
        site.ok("POST", "/explain", {"template": key, "recipient": eva["id"]})["items"][0]["reason"] == "not_opted_in"
    )
    assert site.outcome(site.template(category="offers", mandatory=True), eva)["status"] == "sent"

    chosen(site, eva, {"choices": {"*": {"*": True, "email": True}}})
    centre(site, eva).press(SAVE).press("Unsubscribe from everything").press("Undo")
    site.send(key, twin)
    chosen(site, twin, {"choices": {"offers": {"email": True}}})
    site.ok("POST", f"/recipients/{eva['id']}/merge", {"from": twin["id"]})
    support = site.staff("support")
    support.fill(person_url(eva["id"]), "/preferences", note="Nothing to change")
    assert site.outcome(key, eva)["reason"] == "not_opted_in"
    assert "These messages go only to those who ask for them" in words(
        support.page(person_url(eva["id"], template=key))
    )

    unticked = centre(site, eva)
    assert "only if you tick them" in unticked.text
    unticked.press(SAVE, tick=["offers:email"])
    assert site.outcome(key, eva)["status"] == "sent"
    clock.shift(timedelta(minutes=1))
    chosen(site, eva, {"choices": {"offers": {"email": None}}})
    assert "stays off" in unticked.press(SAVE, tick=["offers:email"]).text
    assert site.outcome(key, eva)["reason"] == "not_opted_in"

    url, form = support.form(person_url(eva["id"]), "/preferences")
    support.client.post(url, data=form | {"on": [*form["on"], "offers email"], "note": "On the phone"})
    assert site.outcome(key, eva)["status"] == "sent"
    page = words(support.page(person_url(eva["id"])))
    assert re.search(r"Offers, E-mail In force .{5,30}, by support@example.com: “On the phone”", page)
    exported = json.loads(support.submit(person_url(eva["id"], "export")).text)["consents"]
    assert [(each["by"], each["way"], each["is_in_force"]) for each in exported] == [
        ("staff", "staff", True),
        ("the recipient", "preference_centre", False),
        ("the app", "api", False),
    ]
    chosen(site, eva, {"choices": {"offers": {"*": True}}})
    centre(site, eva).press(SAVE, untick=["offers:email"])
    assert "every channel Partly in force Turned off for E-mail." in words(support.page(person_url(eva["id"])))


def test_mail_from_before_the_opt_in_still_takes_a_no_and_its_undo_is_no_yes(site, sendgrid):
    key, eva, visitor = site.template(category="offers"), someone(), site.app.test_client()
    site.send(key, eva)
    url = sendgrid.mails[0].headers["List-Unsubscribe"].strip("<>")
    left_open = Page(visitor, url)
    site.ok("PUT", "/categories/offers", {"opt_in": True})
    Page(visitor, url).press(confirm := left_open.tree.findtext(".//button[@name='confirmed']"))
    assert chosen(site, eva)["choices"] == {"offers": {"email": False}}
    left_open.press(confirm).press("Undo")
    assert chosen(site, eva)["choices"] == {}

    centre(site, eva).press(SAVE, tick=["offers:email"])
    Page(visitor, url).press(confirm).press("Undo")
    assert chosen(site, eva)["choices"] == {"offers": {"email": True}}


def test_a_hidden_category_is_mandatory_and_only_an_admin_moves_mail_across_the_lines(site):
    editor, eva = site.staff("editor"), someone()
    report, offer = site.template(category="internal", mandatory=True), site.template(category="offers")
    shelved = site.template(category="internal")
    site.send(report, eva)
    assert "is not mandatory" in site.api("PUT", "/categories/internal", {"hidden": True}).json["message"]
    editor.submit(f"/admin/templates/{shelved}/archive")
    site.ok("PUT", "/categories/internal", {"hidden": True, "texts": {"en_gb": {"name": "Warehouse"}}})
    assert site.api("PUT", "/categories/internal", {"opt_in": True}).status_code == 422
    assert site.ok("GET", "/categories/internal")["texts"] == {"en-gb": {"name": "Warehouse", "description": ""}}
    assert [each["key"] for each in site.ok("GET", "/categories")["items"]] == ["offers"]
    assert "Warehouse" not in centre(site, eva).text
    assert "Only an admin can restore" in editor.submit(f"/admin/templates/{shelved}/restore").text

    assert editor.submit("/admin/categories/offers/kind", kind="opt_in").status_code == 403
    site.template(key=offer, category="news")
    site.template(key=offer, category="offers")
    site.staff("admin").fill("/admin/categories/offers", "/kind", kind="opt_in")
    with pytest.raises(Forbidden, match="out of the opt-in category offers"):
        publishing.rollback(site.service, offer, 2, "editor", as_admin=False)
    for key, category, why in ((offer, None, "out of the opt-in"), ("new", "internal", "into the hidden category")):
        site.draft(key=key, category=category)
        with pytest.raises(Forbidden, match=why):
            publishing.publish(site.service, key, "editor", as_admin=False)
    site.ok("POST", "/templates/new/publish", {})
    assert "Warehouse" in centre(site, eva).text


def test_a_starter_category_is_named_in_the_readers_language_until_staff_rename_it(site):
    site.send(site.template(category="news"), eva := someone())
    site.template(category="orders")
    assert all(name in centre(site, eva, "?lang=de").text for name in ("Neuigkeiten", "Bestellungen"))
    texts = {"en": {"name": "News"}, "cs": {"name": "Zpravodaj"}}
    site.ok("PUT", "/categories/news", {"texts": texts})
    site.ok("PUT", "/categories/orders", {"texts": {"en": {"name": "Parcels"}}})
    for locale, names in (("de", ["Neuigkeiten", "Parcels"]), ("cs", ["Zpravodaj", "Parcels"])):
        assert [each["name"] for each in site.ok("GET", f"/categories?locale={locale}")["items"]] == names


@pytest.mark.both_databases
def test_a_chosen_digest_gathers_a_category_by_the_persons_clock_and_obeys_mutes(site, sendgrid, clock):
    clock.move_to(datetime(2031, 3, 4, 13, tzinfo=UTC))
    eva, window = someone(), [{"channel": "email", "digest": {"window": "5m", "first_at_once": True}}]
    reply = site.template(MUTABLE, category="replies", sample={"title": ""})
    mention = site.template(category="replies", channels=window)
    for topic in ("post-1", "post-2", "post-3"):
        site.ok("POST", f"/topics/{topic}/members", {"recipients": [eva]})
    page = centre(site, eva)
    page.press(SAVE, digest="replies:weekly", timezone="Europe/Prague", suggested_timezone="Europe/Prague")
    events = [site.send(reply, topic=f"post-{n}", data={"title": n}) for n in (1, 2, 3)] + [site.send(mention, eva)]
    assert {site.messages(each)[0]["due_at"] for each in events} == {"2031-03-10T07:00:00Z"}
    assert site.outcome(mention, eva, expires_at="2031-03-05T00:00:00Z")["status"] == "sent"
    assert site.outcome(site.template(category="replies", priority="critical"), eva)["status"] == "sent"

    site.staff("support").fill(person_url(eva["id"]), "/preferences", note="Asked", **{"digest-replies": "daily"})
    assert page.press(SAVE).reply.status_code == 200 and chosen(site, eva)["digests"] == {"replies": "daily"}
    chosen(site, eva, {"muted": {"post-3": True}})
    for hour, mails in ((6, 2), (7, 3)):
        clock.move_to(datetime(2031, 3, 5, hour, 1, tzinfo=UTC))
        site.work()
        assert len(sendgrid.mails) == mails
    digested, muted = [("digested", None)], [("skipped", "muted")]
    assert [site.states(each) for each in events] == [digested, digested, muted, digested]
    assert [site.service.links.read(url.split("/")[-1]).topic for url in mute_links(sendgrid.mails[-1])] == [
        "post-1",
        "post-2",
    ]
    assert "/mute/" not in json.dumps(site.message({"id": site.messages(events[0])[0]["digest_id"]}))

    urgent = site.send(mention, eva, expires_at="2031-03-07T00:00:00Z")
    chosen(site, eva, {"digests": {"replies": "weekly"}})
    site.work()
    assert site.messages(urgent)[0]["due_at"] == "2031-03-06T07:00:00Z"
    waiting = site.send(mention, eva)
    chosen(site, eva, {"digests": {"replies": None}})
    site.work()
    assert site.states(waiting) == site.states(urgent) == digested


def test_a_thread_is_muted_by_its_link_and_stays_so(open_site, sendgrid, clock, monkeypatch):
    site = open_site(**sendgrid.settings, tracking="own")
    key = site.template(MUTABLE, sample={"title": ""}, tracking={"clicks": True})
    eva, kept, visitor, topic = someone(), someone(), site.app.test_client(), "příspěvek ~7"

    def reply():
        return site.messages(site.send(key, topic=topic, data={"title": "Tents"}))[0]

    site.ok("POST", f"/topics/{topic}/members", {"recipients": [eva]})
    first = reply()
    (url,) = mute_links(sendgrid.mails[0])
    assert sendgrid.mails[0].html.count("/click/") == 1
    assert "/mute/" not in json.dumps(site.message(first)) and url.split("/")[-1] not in mask_links(f"550 {url}")
    asking = Page(visitor, url)
    assert "Re: Tents" in asking.text and reply()["status"] == "sent"
    assert visitor.get(url[:-2]).status_code == 404
    assert visitor.post(chosen(site, eva)["preferences_url"].replace("/preferences/", "/mute/")).status_code == 404

    monkeypatch.setattr(preferences, "MUTE_LIMIT", 0)
    assert site.api("PATCH", f"/recipients/{eva['id']}/preferences", {"muted": {"x": True}}).status_code == 422
    muted = asking.press("Mute")
    assert reply()["reason"] == "muted" and site.outcome(key, eva, data={"title": "Direct"})["status"] == "sent"
    assert "/preferences/" in sendgrid.mails[-1].html and not mute_links(sendgrid.mails[-1])
    question = {"template": key, "recipient": eva["id"], "topic": topic}
    assert site.ok("POST", "/explain", question)["items"][0]["reason"] == "muted"
    assert site.messages(site.send(site.template(mandatory=True), topic=topic))[0]["status"] == "sent"

    muted.press("Unmute")
    assert reply()["status"] == "sent"
    clock.shift(timedelta(minutes=1))
    asking.press("Mute")
    assert "stays off" in muted.press("Unmute").text

    site.send(site.template(), kept)
    site.ok("POST", f"/recipients/{kept['id']}/merge", {"from": eva["id"]})
    assert reply()["reason"] == "muted"
    assert "Unmute" not in Page(visitor, url).press("Mute").text
    assert "Muted Re: Tents" in words(site.staff("support").page(person_url(kept["id"])))
    page = centre(site, kept)
    assert "Re: Tents" in page.text
    page.press(SAVE, unmute=topic)
    assert reply()["status"] == "sent"
