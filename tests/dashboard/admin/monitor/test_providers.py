"""The Providers screen."""

import re

from lxml import html

from pipeline.base import clock
from pipeline.providers.protocol import Receipt
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.tracking.receipts import receive
from tests.fakes.chat import SECRET
from tests.fakes.http import Reply
from tests.fakes.sendgrid import told

PAGE = "/admin/health/providers"


def card(visitor, name):
    return " ".join(html.fromstring(visitor.page(PAGE)).get_element_by_id(name).text_content().split())


def test_it_shows_the_order_the_set_up_and_whether_a_key_works_but_no_key(open_site, sendgrid, smtp, twilio):
    wrong = {"sendgrid_api_key": "wrong-key", "sendgrid_webhook_key": "", "email_providers": "smtp,sendgrid"}
    site = open_site(**sendgrid.settings | smtp.settings | twilio.settings | wrong)
    oncall = site.staff("oncall")
    assert site.staff("editor").get(PAGE).status_code == 403
    assert card(oncall, "email-smtp").startswith("1. SMTP Not tried yet")
    shown = card(oncall, "email-sendgrid")
    assert shown.startswith("2. SendGrid") and "http://localhost/webhooks/sendgrid" in shown
    assert PROVIDER_SPECS["sendgrid"].receipt_steps[0] in shown and "No receipt from SendGrid can be accepted" in shown
    assert "ZVONEK_SENDGRID_API_KEY Set" in shown and "ZVONEK_SENDGRID_WEBHOOK_KEY Not set" in shown
    assert "It has no provider" in card(oncall, "push") and "there is none for this provider" in card(oncall, "sms")
    assert "The check of SendGrid failed" in oncall.fill(PAGE, "sendgrid/check").text
    assert "Key Refused" in card(oncall, "email-sendgrid")
    assert "Twilio answers" in oncall.fill(PAGE, "twilio/check").text
    assert card(oncall, "sms-twilio").startswith("Twilio Working Key No fault found")
    secrets = ("wrong-key", twilio.settings["twilio_auth_token"], smtp.settings["smtp_url"])
    assert not [secret for secret in secrets if secret in oncall.page(PAGE)]
    assert (sendgrid.mails, twilio.texts) == ([], [])


def test_a_test_goes_through_one_provider_to_staff_and_is_followed_to_its_receipt(open_site, sendgrid, smtp):
    site = open_site(**smtp.settings | sendgrid.settings | {"email_providers": "smtp,sendgrid"})
    admin = site.staff("admin")
    assert "not one of the choices" in admin.fill(PAGE, "sendgrid/test", to="customer@example.com").text
    for _ in range(2):
        admin.fill(PAGE, "sendgrid/test")
    earlier, latest = sendgrid.to("admin@example.com")
    assert smtp.to("admin@example.com") == []
    site.tell(sendgrid, told("delivered", {"id": earlier.id, "address": earlier.to}))
    assert "Sent, not confirmed yet" in card(admin, "email-sendgrid")
    site.tell(sendgrid, told("delivered", {"id": latest.id, "address": latest.to}, response="250 2.0.0 Thanks"))
    shown = card(admin, "email-sendgrid")
    assert "Delivered To admin@example.com" in shown and "250 2.0.0 Thanks" in shown
    assert site.ok("GET", "/messages")["items"] == [] and "sent a test through" in admin.page("/admin/audit/")
    sendgrid.react = lambda mail: Reply(503)
    admin.fill(PAGE, "sendgrid/test")
    assert "Not sent To" in card(admin, "email-sendgrid") and smtp.to("admin@example.com") == []

    # A relay's report has only the id from its 250.
    smtp.replies["DATA"] = lambda address: "250 Ok 0100ABCDEF-1234"
    admin.fill(PAGE, "smtp/test")
    assert card(admin, "email-smtp").startswith("1. SMTP Working") and "Sent To" in card(admin, "email-smtp")
    receive(site.service, "smtp", [Receipt("1", "blocked", clock.now(), provider_id="0100abcdef-1234")])
    assert "Bounced To" in card(admin, "email-smtp")


def test_on_call_verifies_a_hook_or_phone_of_their_own(open_site, chat, twilio):
    site = open_site(**chat.settings | twilio.settings)
    oncall, mine, hook = site.staff("oncall"), f"{PAGE}/chat/webhook/mine", chat.hook("mine", "discord")
    assert mine in oncall.page(PAGE) and site.staff("support").get(mine).status_code == 403
    assert [oncall.get(f"{PAGE}/{each}/mine").status_code for each in ("email/capture", "x/twilio")] == [404, 404]
    pages = [oncall.fill(mine, "mine/send", kind="slack", credential=f"https://example.com/{SECRET}").text]
    assert "is not a webhook host of Slack" in pages[0]
    pages.append(oncall.fill(mine, "mine/send", kind="discord", credential=hook["url"]).text)
    assert "there is none for this provider" in card(oncall, "chat")
    assert "not the code that was sent" in oncall.fill(mine, "mine/verify", code="x").text
    oncall.fill(mine, "mine/verify", code=re.search(r"\d{6}", chat.posts[0].text)[0])
    pages.append(oncall.fill(PAGE, "webhook/test").text)
    assert "A test from Zvonek" in chat.posts[1].text and not [page for page in pages if SECRET in page]
    oncall.fill(mine, "mine/remove")
    assert "there is none for this provider" in card(oncall, "chat")
    assert (
        "It was sent to Phone …456" in oncall.fill(f"{PAGE}/sms/twilio/mine", "mine/send", phone="+420601123456").text
    )
