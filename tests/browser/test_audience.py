import re
from contextlib import closing

import pyotp
from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.caller import email, someone
from tests.fakes.oidc import FakeOidc
from tests.servers import free_port


def settled(site, page, event):
    for _ in range(1200):
        if site.ok("GET", f"/events/{event}")["done"]:
            break
        page.wait_for_timeout(50)
    return site.states(event)


def test_from_a_mail_to_the_preference_centre_on_a_phone_without_scripts(live, browser, page, sendgrid):
    eva = someone(locale="cs")
    key = live.template(email(body='<a href="{{ preferences_url }}">Choose</a>'), category="news")
    assert settled(live, page, live.post(key, eva)) == [("sent", None)]
    with closing(browser.new_context(java_script_enabled=False, viewport={"width": 360, "height": 700})) as phone:
        reader = phone.new_page()
        reader.set_content(sendgrid.mails[0].html)
        reader.get_by_role("link", name="Choose").click()
        expect(reader.get_by_role("heading", name="Vaše oznámení")).to_be_visible()
        reader.get_by_role("link", name="English").click()
        reader.get_by_role("group", name="News").get_by_label("E-mail", exact=True).uncheck()
        reader.get_by_role("button", name="Save my choices").click()
        expect(reader.get_by_role("status")).to_have_text("Your choices are saved.")
        assert settled(live, page, live.post(key, eva)) == [("skipped", "opted_out")]
        reader.get_by_role("button", name="Undo").click()
        expect(reader.get_by_role("group", name="News").get_by_label("E-mail", exact=True)).to_be_checked()
        assert settled(live, page, live.post(key, eva)) == [("sent", None)]

    page.goto(sendgrid.mails[0].headers["List-Unsubscribe"].strip("<>"))
    page.get_by_role("button", name="Odhlásit odběr").dblclick(delay=30)
    expect(page.get_by_role("heading", name="Odběr je odhlášen")).to_be_visible()
    expect(page.get_by_role("button", name="Vrátit zpět")).to_be_visible()
    page.get_by_role("link", name="Nastavit všechna oznámení").click()
    expect(page.get_by_role("group", name="Novinky").get_by_label("E-mail", exact=True)).not_to_be_checked()
    assert_accessible(page)


def test_an_editor_sends_a_broadcast(live, log_in, sendgrid):
    body = "{% for item in data.items %}<p>{{ item.title }}</p>{% endfor %}"
    live.template(
        email("{{ data.headline }}", body), name="Monthly", sample={"headline": "x", "items": [{"title": "x"}]}
    )
    live.ok("POST", "/topics/readers/members", {"recipients": [someone(), someone(), someone(email=None)]})
    page = log_in("editor")
    page.get_by_role("link", name="Audience").click()
    page.get_by_role("link", name="readers").click()
    page.get_by_role("link", name="Send a broadcast").click()
    page.get_by_role("link", name="Monthly").click()
    page.get_by_label("Headline").fill("May news")
    page.get_by_label("Title").fill("First <story>")
    page.get_by_role("button", name="Add to items").click()
    page.get_by_role("group", name="Items 2").get_by_label("Title").fill("Second story")
    assert_accessible(page)
    page.get_by_label("Name of the broadcast").fill("May")
    page.keyboard.press("Enter")
    expect(page.frame_locator("iframe.mail").locator("p")).to_have_text(["First <story>", "Second story"])
    expect(page.get_by_text("Left out: 1")).to_be_visible()
    page.get_by_role("button", name="Send to 2 people").dblclick()
    expect(page.get_by_role("main").get_by_role("status")).to_contain_text(
        re.compile(r"Finished\s+3 of 3 messages done")
    )
    assert_accessible(page)
    report = page.url
    page.go_back()
    expect(page.get_by_text("This broadcast has been confirmed already.")).to_be_visible()
    assert page.url == report
    assert [mail.subject for mail in sendgrid.mails] == ["May news"] * 2


def test_single_sign_on_an_invitation_and_two_step_log_in(open_site, serving, page):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with closing(FakeOidc()) as provider:
        serving(open_site(**provider.settings, public_url=url).app, port)
        provider.claims = {"sub": "1", "email": "boss@example.com", "roles": ["admin"]}
        page.goto(f"{url}/admin/staff/")
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.get_by_role("button", name="Invite a person").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("E-mail").fill("eva@example.com")
    dialog.get_by_role("button", name="Invite").click()
    expect(dialog).to_contain_text("Choose at least one")
    dialog.get_by_label("Support").check()
    dialog.get_by_role("button", name="Invite").click()
    page.goto(page.locator(".copyable pre").inner_text())
    page.get_by_label("New password").fill("a long enough password")
    page.keyboard.press("Enter")
    page.get_by_label("Password", exact=True).fill("a long enough password")
    page.get_by_label("E-mail").fill("eva@example.com")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="eva@example.com").click()
    page.get_by_role("link", name="Set it up").click()
    page.get_by_label("Your password").fill("a long enough password")
    page.get_by_label("six digits").fill(pyotp.TOTP(page.locator(".copyable pre").inner_text()).now())
    page.keyboard.press("Enter")
    expect(page.get_by_role("main").get_by_role("status")).to_contain_text("Two-step log-in is on")
