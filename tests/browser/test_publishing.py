from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.caller import email, someone


def test_phrases_and_brand_reach_live_mail_a_breaking_edit_is_stopped_and_a_version_comes_back(live, log_in):
    def draft(subject, **sample):
        content = {locale: email(subject, format="rich") for locale in ("en", "cs", "de", "fr", "pl", "sk", "uk", "es")}
        return live.draft(key="inbox", content=content, sample={"count": 1, **sample})

    def preview(**data):
        return live.ok("POST", "/templates/inbox/preview", {"locale": "cs", "data": data})

    draft("{{ t('new', count=data.count) }}")
    page = log_in("editor")
    page.goto(f"{live.url}/admin/phrases/new")
    page.get_by_label("Key").fill("new")
    expect(page.get_by_label("Czech Few for 2, 3, 4")).to_be_hidden()
    page.get_by_label("It counts something").check()
    for label, text in (("English Other", "# new"), ("Czech Few", "# nové"), ("Czech Other", "# nových")):
        page.get_by_label(label).fill(text)
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert preview(count=3)["subject"] == "3 nové"

    page.goto(f"{live.url}/admin/review/inbox")
    expect(page.get_by_text("is not translated into this language")).to_be_visible()
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_text("Version 1 is live.")).to_be_visible()

    page.goto(f"{live.url}/admin/layouts/")
    page.get_by_label("Postal address").fill("Dlouhá 12")
    expect(page.frame_locator("[name=preview]").get_by_text("Dlouhá 12")).to_be_visible()
    assert_accessible(page)
    page.context.clear_cookies()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("nothing was saved")).to_be_visible()
    way_back = parse_qs(urlsplit(page.url).query)["next"][0]
    log_in("editor").goto(live.url + way_back)
    expect(page.frame_locator("[name=preview]").get_by_text("Dlouhá 12")).to_be_visible()
    expect(page.get_by_label("Postal address")).to_have_value("Dlouhá 12")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Messages wear it from now on")).to_be_visible()

    for count in range(55):
        live.post("inbox", someone(email=None), data={"count": count})
    draft("{{ data.cuont }}", cuont=1)
    assert "data-check" in page.goto(f"{live.url}/admin/review/inbox").text()
    expect(page.get_by_text("did you mean count?")).to_be_visible()
    expect(page.get_by_role("button", name="Publish to everybody")).to_have_count(0)
    assert_accessible(page)

    page.get_by_role("button", name="Change to data.count").click()
    expect(page.get_by_role("button", name="Publish to everybody")).to_be_visible()

    live.template(email(format="rich"), "inbox")
    page.get_by_role("link", name="History").click()
    assert_accessible(page)
    page.get_by_role("button", name="Roll back", exact=True).click()
    page.get_by_role("button", name="Roll back now").click()
    expect(page.get_by_text("Version 3, a copy of version 1, is live")).to_be_visible()
