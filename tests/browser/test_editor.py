"""The editor's job, done in a browser."""

import re

from playwright.sync_api import expect
from sqlalchemy import delete, select

from dashboard.staff.models import StaffSession
from pipeline.authoring import publishing
from pipeline.models.inbox import InboxItem
from templates_store.documents.phrases import Phrase
from templates_store.documents.shared import SharedChange
from templates_store.files.starters import STARTERS
from tests.browser import axe
from tests.caller import email, someone
from tests.editor import Editor
from tests.servers import eventually
from tests.site import PASSWORD


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).last.click()


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def append(page, name, text):
    box(page, name).focus()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def mail(page):
    return page.frame_locator(".preview iframe").locator("body")


def saved(page):
    expect(page.locator(".save-state")).to_have_text(re.compile("Draft saved|Same as live"))


def assert_accessible(page):
    axe.assert_accessible(page, {"exclude": ["iframe"]})


def test_write_translate_test_publish_be_stopped_and_roll_back(live, log_in, sendgrid):
    page = log_in("editor")
    page.goto(f"{live.url}/admin/templates/-/new")
    page.get_by_role("textbox", name=re.compile("^Name")).fill("New replies")
    click(page, "Create template")

    click(page, "Sample data")
    page.get_by_label("Name of the new field").fill("reply_url")
    click(page, "Add")
    expect(box(page, "reply_url")).to_have_value("https://example.com/")
    click(page, "Add a field")
    page.get_by_label("Name of the new field").fill("count")
    page.get_by_label("Kind of value").select_option("Number")
    click(page, "Add")
    click(page, "E-mail")
    append(page, "Subject", "You have ")
    click(page, "Insert a variable into Subject")
    click(page, "Fallback and format of count")
    page.get_by_label("Show as").select_option("plural")
    page.get_by_label("For 1").fill("# reply")
    page.get_by_label("For 0, 2").fill("# replies")
    click(page, "Insert")
    append(page, "Body", "Hello ")
    click(page, "Variable")
    click(page, "Fallback and format of recipient.name")
    box(page, "Fallback Shown when the value is missing. Without one, a missing field stops the message.").fill("there")
    click(page, "Insert")
    page.keyboard.press("Enter")
    click(page, "Button")
    page.get_by_role("dialog").get_by_label("Text", exact=True).fill("Read them")
    append(page, "Address", "https://example.com/r?to={{ recipient.email }}")
    click(page, "Fix with urlencode")
    click(page, "Insert")
    click(page, "Show if")
    page.get_by_role("dialog").get_by_label("Variable").select_option("count")
    click(page, "Insert")
    expect(mail(page)).to_contain_text("Hello Eva Nováková")
    expect(mail(page).get_by_role("link", name="Read them")).to_have_attribute("href", re.compile("eva%40example"))
    expect(page.locator(".inbox-line")).to_contain_text("You have 3 replies")
    assert_accessible(page)

    click(page, "Add a language")
    page.get_by_role("dialog").get_by_label("Language").select_option("Czech")
    click(page, "Add")
    click(page, "Translate side by side", "link")
    box(page, "Subject in Czech").locator(".variable").click()
    for numbers, text in (("For 1", "# odpověď"), ("For 2, 3, 4", "# odpovědi"), ("For 0, 5, 6, 7", "# odpovědí")):
        box(page, numbers).fill(text)
    click(page, "Apply")
    page.keyboard.press("Home")
    for _ in "You have":
        page.keyboard.press("Delete")
    page.keyboard.insert_text("Máte")
    box(page, "Body in Czech").locator(".variable").click()
    click(page, "Edit as code")
    box(page, "Code").fill("{{ recipient.email }}")
    click(page, "Apply")
    expect(page.get_by_text("The source uses recipient.name, and this translation does not")).to_be_visible()
    assert_accessible(page)

    click(page, "Send me a test")
    click(page, "Send")
    expect(page.get_by_text("Sent to editor@example.com")).to_be_visible()
    assert [each.subject for each in sendgrid.mails] == ["Máte 3 odpovědi"]
    click(page, "Close")
    click(page, "Review and publish", "link")
    page.get_by_role("button", name=re.compile("^Publish")).click()
    page.wait_for_url(lambda url: "/review/" not in url)
    assert received(live, sendgrid) == "Máte 5 odpovědí"

    def edit_and_review(text):
        page.goto(f"{live.url}/admin/templates/new-replies?locale=cs")
        box(page, "Subject").fill(text)
        click(page, "Review and publish", "link")

    edit_and_review("{{ data.cuont }} novinek")
    expect(page.get_by_text("did you mean").first).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("^Publish"), disabled=False)).to_have_count(0)
    assert received(live, sendgrid) == "Máte 5 odpovědí"

    edit_and_review("Omyl")
    page.get_by_role("button", name=re.compile("^Publish")).click()
    page.wait_for_url(lambda url: "/review/" not in url)
    assert received(live, sendgrid) == "Omyl"
    page.goto(f"{live.url}/admin/templates/new-replies")
    click(page, "History", "link")
    click(page, "Roll back")
    click(page, "Roll back now")
    expect(page.get_by_role("link", name="Version 3")).to_be_visible()
    assert received(live, sendgrid) == "Máte 5 odpovědí"


def received(live, sendgrid):
    person = someone(locale="cs_CZ")
    live.post("new-replies", person, data={"count": 5})
    return eventually(lambda: [each.subject for each in sendgrid.mails if each.to == person["email"]])[0]


TABLE = "<table border=1>\r\n{% for row in data.rows %}<tr><td>Row {{ row }}</td></tr>{% endfor %}\r\n</table>"
VISUAL = """<h2>Q & A &mdash; {{ data.rows | length }}</h2>

  <p>One <strong>two <em>three</em></strong><br/>
  <a class='x' href="https://example.com/?a=1&amp;b={{ data["rows"] | first | urlencode }}">four</a></p><hr>
<ul>{% for row in data.rows %}<li>{{row}}</li>{% endfor %}<li><p>Last</p></li></ul>
{% if data.rows %}
<blockquote>Said</blockquote>
{% else %}
<a href="{{ unsubscribe_url }}" data-button>Go</a>
{% endif %}
<p>End{% if data.rows %} &lt;now&gt;{% endif %} word</p>
"""


def test_changing_one_word_changes_nothing_else(live, log_in):
    page = log_in("editor")
    for body, is_visual in ((VISUAL, True), (TABLE + " word", False)):
        key = live.draft(email("Hi", body, format="rich"), sample={"rows": [1, 2]})
        page.goto(f"{live.url}/admin/templates/{key}")
        expect(page.get_by_role("button", name="Code view")).to_be_enabled(enabled=is_visual)
        with page.expect_response("**/draft"):
            append(page, "Body", "s")
        assert Editor(live, key).part()["body"] == body.replace("word", "words")

    append(page, "Body", " {{ data.ro")
    page.get_by_role("option", name="data.rows").wait_for()
    expect(page.locator(".cm-lint-marker-error")).to_have_count(1)
    expect(page.get_by_role("alert")).to_contain_text("Line 3")

    contents = [content for starter in STARTERS.values() for content in starter.content.values() if content.email]
    parts = [part for content in contents for part in (content.email, content.email.digest) if part]
    key = live.draft(email("Hi", "\n".join(part.body for part in parts), format="rich"))
    page.goto(f"{live.url}/admin/templates/{key}")
    expect(page.get_by_role("button", name="Bold")).to_be_visible()


def test_nothing_typed_runs_in_the_dashboard(live, log_in):
    attack = "top.document.title='owned'"
    body = f'<script>{attack}</script><img src="data:," onerror="{attack}"><a href="/logout" target="_top">Out</a>'
    page, url = log_in("admin"), f"{live.url}/admin/templates/{live.draft(email(body, body))}"
    page.goto(url)
    mail(page).get_by_text("Out").click()
    expect(page.locator(".inbox-line")).to_contain_text("<script>")
    assert page.url == url and "owned" not in page.title()


def test_text_survives_an_expired_log_in(live, log_in):
    page, key = log_in("editor"), live.draft(email("Hello", "<p>Body</p>"))
    page.goto(f"{live.url}/admin/templates/{key}")
    page.on("dialog", lambda leaving: leaving.accept())
    for word, in_new_tab in (("again", True), ("still", False)):
        # Clearing the cookie is not enough: an answer that is on its way sets it again.
        with live.db.write() as conn:
            conn.execute(delete(StaffSession))
        page.context.clear_cookies()
        append(page, "Subject", f" {word}")
        expect(page.get_by_text("will be saved once you log in")).to_be_visible()
        tab = page.context.new_page() if in_new_tab else page
        tab.goto(f"{live.url}/admin/" if in_new_tab else page.url)
        tab.get_by_label("E-mail").fill("editor@example.com")
        tab.get_by_label("Password").fill(PASSWORD)
        click(tab, "Log in")
        saved(page)
        assert Editor(live, key).part()["subject"].endswith(word)


def test_rules_read_back_as_a_sentence_and_every_channel_previews(live, log_in):
    page, key = log_in("editor"), live.draft(email("{{ data.who }} replied", format="rich"), sample={"who": "Jan"})
    page.goto(f"{live.url}/admin/templates/{key}")
    for channel, field, text in (("In-app", "Title", "New reply"), ("SMS", "Body", "ř" + "a" * 139)):
        click(page, "Add a channel")
        click(page, channel, "radio")
        click(page, "Add")
        append(page, field, text)
        expect(page.locator(".stage")).to_contain_text(text)
    expect(page.locator(".cost")).to_contain_text("3 segments")
    expect(page.locator(".sms mark")).to_have_text("ř")
    click(page, "Remove SMS")
    click(page, "Remove")

    click(page, "Rules")
    rules = page.get_by_role("group", name="E-mail rules")
    rules.get_by_label("Wait first", exact=True).fill("10")
    rules.get_by_label("Skip it once").check()
    expect(page.locator("#editor-lead")).to_have_text("In-app at once; e-mail after 10 minutes unless read.")
    expect(page.get_by_label("Mandatory")).to_be_disabled()
    rules.get_by_label("Combine into a digest").select_option("window")
    assert_accessible(page)

    click(page, "E-mail")
    click(page, "Digest")
    click(page, "Write my own")
    expect(page.get_by_role("button", name="Bold")).to_be_visible()
    click(page, "500")
    expect(mail(page)).to_contain_text("and 480 more")
    expect(mail(page).get_by_text("Jan replied")).to_have_count(20)
    click(page, "MJML")
    expect(box(page, "Body")).to_contain_text("<mj-text>")
    saved(page)
    rule = {"channel": "email", "after": "10m", "unless_read": True, "digest": {"window": "5m"}}
    assert Editor(live, key).document["channels"] == [{"channel": "inapp"}, rule]
    assert live.api("POST", f"/templates/{key}/preview", {"channel": "email", "locale": "en"}).status_code == 200


def test_typos_conditions_and_phrases_go_by_what_real_events_carry(live, log_in, sendgrid):
    page = log_in("editor")
    phrase = Phrase(key="replies", texts={"en": {"one": "# reply", "other": "# replies"}})
    publishing.change_shared(live.service, SharedChange.of(phrase), "admin@example.com", as_admin=True)
    content = email("Hi", "<p>Code</p>", format="rich") | {"inapp": {"title": "Bell", "body": "Ring"}}
    key, person = live.template(content, sample={"amount": 2000, "count": 3}), someone()
    live.post(key, person, data={"amount": 1, "count": 1, "coupon": "X", "vip": True})
    page.goto(f"{live.url}/admin/templates/{key}")
    dialog = page.get_by_role("dialog")

    append(page, "Body", " ")
    click(page, "Show if")
    dialog.get_by_label("Variable").select_option("vip")
    expect(dialog.get_by_label("Condition").locator("option")).to_have_text(["is yes", "is no"])
    click(page, "Insert")
    expect(box(page, "Body")).to_contain_text("Show if vip is yes")
    click(page, "Variable")
    page.get_by_label("Find a variable").fill("cupon")
    expect(dialog.get_by_role("heading", name="Did you mean coupon?")).to_be_visible()
    page.keyboard.press("Enter")
    expect(mail(page)).to_contain_text("Code Example")

    append(page, "Subject", " {name}, ")
    click(page, "Change to recipient.name")
    expect(box(page, "Subject").locator(".variable")).to_have_text("recipient.name")
    click(page, "Insert a variable into Subject")
    dialog.get_by_role("button", name=re.compile("^replies")).click()
    dialog.get_by_label("Which number does it count?").select_option("count")
    click(page, "Insert")
    expect(box(page, "Subject")).to_contain_text("replies, counting count")
    expect(page.locator(".inbox-line")).to_contain_text("Hi Eva Nováková, 3 replies")
    saved(page)
    assert sorted(Editor(live, key).document["sample"]) == ["amount", "count", "coupon", "vip"]

    def in_the_bell():
        with live.db.read() as conn:
            return conn.scalar(select(InboxItem.body).where(InboxItem.message_id.startswith("test")))

    click(page, "In-app")
    click(page, "Send me a test")
    click(page, "Add my inbox")
    dialog.get_by_role("textbox").fill(person["id"])
    click(page, "Send a code")
    dialog.get_by_role("textbox", name=re.compile("^Code")).fill(eventually(in_the_bell)[:6])
    click(page, "Verify")
    click(page, "Send")
    expect(dialog.get_by_role("status")).to_contain_text("inbox of editor@example.com")
    assert in_the_bell() == "Ring" and "editor@example.com" not in [each.to for each in sendgrid.mails]
