import html
import re
from datetime import timedelta

import pytest

from pipeline.support import timeline
from tests.caller import email, someone
from tests.fakes.sendgrid import HARD, refusal, told
from tests.pipeline.support.pages import person_url, words

DIGESTED = [{"channel": "email", "digest": {"window": "5m", "first_at_once": True}}]


def test_five_outcomes_of_one_event_are_each_found_in_plain_words(open_site, sendgrid, clock):
    site = open_site(**sendgrid.settings, retry_delays="1s")
    key, support = site.template(channels=DIGESTED), site.staff("support")
    delivered, left, collected, unlucky = (someone() for _ in range(4))
    nowhere = someone(email=None)
    site.send(key, collected), site.send(key, collected)
    site.ok("PUT", f"/recipients/{left['id']}", {"email": left["email"]})
    site.ok("PATCH", f"/recipients/{left['id']}/preferences", {"choices": {key: {"email": False}}})
    sendgrid.react = lambda mail: refusal(503) if mail.to == unlucky["email"] else None
    event = site.send(key, delivered, left, nowhere, collected, unlucky)
    clock.shift(timedelta(seconds=5))
    site.work()
    message = next(each for each in site.messages(event) if each["recipient"] == delivered["id"])
    site.tell(sendgrid, told("delivered", message), told("open", message))
    for person, told_so in (
        (delivered, ["Delivered", "Opened."]),
        (left, ["chose not to get these. Turned off", "Change that only at their request.", "off for E-mail"]),
        (nowhere, ["We have no e-mail address for them.", "The app must give one."]),
        (collected, ["It is being collected into a digest.", f"Holds {key}"]),
        (unlucky, ["Every attempt failed.", "HTTP 503"]),
    ):
        page = words(support.get(f"/admin/people/?q={person['id']}", follow_redirects=True).text)
        assert all(each in page for each in told_so), page


@pytest.mark.both_databases
def test_the_timeline_tells_who_changed_what_and_pages_without_loss(site, sendgrid, clock, monkeypatch):
    monkeypatch.setattr(timeline, "LENGTH", 3)
    key, eva, support = site.template(name="<b>News</b>"), someone(), site.staff("support")
    together = [site.post(key, eva) for _ in range(5)]
    site.work()
    site.tell(sendgrid, told("bounce", site.messages(together[0])[0], **HARD))
    clock.shift(timedelta(minutes=1))
    support.submit("/admin/suppressions/lift", address=eva["email"], note="Mailbox is back")
    support.submit("/admin/suppressions/add", address=eva["email"], note="Wrong after all")
    site.ok("PUT", f"/recipients/{eva['id']}", {"email": "new@example.com"})
    site.api("POST", "/events", {"template": "misspelt", "to": [eva["id"]]})
    site.send(key, eva["id"], send_at="2999-01-01T00:00:00Z")
    url, pages = person_url(eva["id"]), []
    while url:
        page = support.page(url)
        pages.append(page[page.index("<h2>Timeline") : page.index("<h2>Details")])
        older = re.search(r'href="([^"]*before=[^"]*)"', page)
        url = older and html.unescape(older[1])
    whole = "<main>" + "".join(pages)
    assert len(pages) > 1 and whole.count("/admin/messages/msg_") == 5 and "<b>News" not in whole
    for sentence in (
        "It is set to go 1 Jan 2999",
        "no template 'misspelt' is published",
        f"changed from {eva['email']} to new@example.com. By key tests, through the API",
        f"{eva['email']} was suppressed. By support@example.com: “Wrong after all”",
        "was lifted. By support@example.com: “Mailbox is back”",
        "550 5.1.1 No such user",
    ):
        assert words(whole).count(sentence) == 1, sentence
    assert "looked at" in site.staff("admin").page(f"/admin/audit/?subject={eva['id']}")


def test_a_password_reset_is_masked_wherever_support_looks_and_cannot_be_resent(site, sendgrid):
    content = email(body="{{ data.url }} {{ preferences_url }}") | {"inapp": {"title": "Go", "body": "{{ data.url }}"}}
    key, eva = site.template(content, sample={"url": "x"}, secret_fields=["url"]), someone(locale="cs")
    event, support = site.send(key, eva, data={"url": "tiger-lily"}), site.staff("support")
    mail = next(f"/admin/messages/{each['id']}" for each in site.messages(event) if each["channel"] == "email")
    token = re.search(r"/preferences/([\w.~-]+)", sendgrid.mails[0].html)[1]
    pages = [support.page(path) for path in (mail, f"{mail}/html", person_url(eva["id"]), f"/admin/events/{event}")]
    for page in (*pages, support.submit(person_url(eva["id"], "export")).text):
        assert "••••••" in page and "tiger-lily" not in page and token not in page
    refused = words(support.submit(f"{mail}/resend", note="Asked").text)
    assert "cannot be sent again" in refused and "Požádejte prosím o novou." in pages[0]
    assert len(site.messages(event)) == 2


def test_the_dry_run_names_the_rule_and_the_fix_that_the_role_may_apply(site, sendgrid):
    key, eva = site.template(), someone()
    site.tell(sendgrid, told("spamreport", site.outcome(key, eva)))
    (item,) = site.ok("POST", "/explain", {"template": key, "recipient": eva["id"]})["items"]
    assert (item["channel"], item["verdict"], item["reason"], len(sendgrid.mails)) == ("email", "skip", "suppressed", 1)
    for role, may_lift in (("support", False), ("oncall", False), ("admin", True)):
        page = words(site.staff(role).page(person_url(eva["id"], template=key)))
        assert "was marked as spam, so we stopped writing to you. If you want our messages again" in page
        assert ("Lift the suppression" in page) == may_lift
    for question in ({"template": "none", "recipient": eva["id"]}, {"template": key, "recipient": 404}):
        assert site.api("POST", "/explain", question).status_code in (404, 422)


def test_support_changes_only_the_preferences_that_it_touched(site):
    site.template(key="news"), site.template(key="tips"), site.ok("PUT", "/recipients/eva", {})
    support = site.staff("support")
    url, form = support.form(person_url("eva"), "preferences")
    form |= {"on": [box for box in form["on"] if box != "news email"], "quiet_from": "22:00", "note": "By phone"}
    site.ok("PATCH", "/recipients/eva/preferences", {"choices": {"tips": {"email": False}}})
    refused = support.submit(url, **form)
    assert refused.status_code == 422 and "a different end" in refused.text and 'value="By phone"' in refused.text
    assert "Say why" in support.submit(url, **form | {"quiet_to": "07:00", "note": " "}).text
    page = words(support.submit(url, **form | {"quiet_to": "07:00"}).text)
    assert "Quiet hours set from 22:00 to 07:00. By support@example.com: “By phone”" in page
    stored = site.ok("GET", "/recipients/eva/preferences")
    assert stored["choices"] == {"news": {"email": False}, "tips": {"email": False}}
    support.fill(person_url("eva"), "preferences", on=[*form["on"], "news email"], note="Changed her mind")
    assert site.ok("GET", "/recipients/eva/preferences")["choices"] == {}


def test_a_device_shows_by_its_label_and_can_be_removed(open_site):
    site = open_site()
    site.ok("PUT", "/recipients/eva", {})
    site.ok("POST", "/recipients/eva/devices", {"provider": "fcm", "token": "private-token-of-the-device"})
    support = site.staff("support")
    assert "We can reach" not in support.page(person_url("eva")), "no template uses push or the inbox"
    site.template({"push": {"title": "Hi", "body": "News"}})
    page = support.page(person_url("eva"))
    assert "We can reach their devices." in page and "private-token" not in page
    assert "No device of theirs" in support.fill(person_url("eva"), "devices/remove").text
