import re
from datetime import timedelta

import pytest
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from pipeline.base.clock import now
from tests.fakes.http import Reply

PAGE = "/admin/endpoints/shop"


def secret_on(reply):
    return re.search(r"whsec_[\w+/=]+", reply.text)[0]


def test_an_admin_adds_tests_rotates_resends_and_removes(open_site, receiver, clock):
    site = open_site(webhook_hosts=receiver.host)
    admin = site.staff("admin")

    def verify_latest(secret):
        return Verifier(secret).verify(receiver.requests[-1].body, dict(receiver.requests[-1].headers))

    def suppress(name):
        site.ok("PUT", f"/suppressions/{name}@example.com", {})
        site.drain("webhooks")

    suppress("before")
    assert "No webhooks yet" in admin.page("/admin/endpoints/")
    assert "a private address" in admin.fill("/admin/endpoints/", key="shop", url="https://localhost/").text
    first = secret_on(admin.fill("/admin/endpoints/", key="Shop", url=f"{receiver.url}/?t0ken"))
    assert "whsec_" not in admin.page(PAGE)
    assert "has this name" in admin.fill("/admin/endpoints/", key="shop", url=receiver.url).text
    assert {site.staff(role).get(PAGE).status_code for role in ("editor", "support", "oncall")} == {403}

    receiver.react = lambda item: Reply(500, f"<b>Broken</b> SECRET={first}".encode())
    failed = admin.fill(PAGE, "/test").text
    assert "The test failed. It answered 500." in failed and "&lt;b&gt;Broken&lt;/b&gt; SECRET=[secret]" in failed
    receiver.react = lambda item: Reply(429)
    suppress("eva")
    assert "to give the endpoint a rest" in admin.page(PAGE)
    assert "1 change to retry" in admin.page(PAGE) and "Failing" in admin.page("/admin/endpoints/")
    receiver.react = lambda item: None
    assert "accepted the test" in admin.fill(PAGE, "/test").text and verify_latest(first)["type"] == "webhook.test"
    site.drain("webhooks")
    eva = verify_latest(first)
    assert eva["data"]["address"] == "eva@example.com" and "Address suppressed, attempt 2" in admin.page(PAGE)

    stale = re.search(r'name="seen"[^>]* value="(\w+)"', admin.page(PAGE))[1]
    second = secret_on(admin.fill(PAGE, "/rotate"))
    assert "rotated after you opened" in admin.fill(PAGE, "/rotate", seen=stale).text
    clock.shift(timedelta(hours=2))
    since = now()
    suppress("jan")
    jan = verify_latest(first)
    assert jan == verify_latest(second)
    admin.fill(PAGE, "/off")
    suppress("ida")
    assert verify_latest(second) == jan
    admin.fill(PAGE, "/on")
    assert "queued again" in admin.fill(PAGE, "/resend", since=f"{since:%Y-%m-%dT%H:%M}").text
    assert "othing has changed" in admin.fill(PAGE, "/resend", since="2999-01-01T00:00").text
    clock.shift(timedelta(hours=23))
    assert "Over an hour behind" in site.staff("admin").page("/admin/endpoints/")
    receiver.accepted.clear()
    site.drain("webhooks")
    assert sorted(each["data"]["address"][:3] for each in receiver.accepted) == ["ida", "jan"]
    assert jan in receiver.accepted and verify_latest(second)
    with pytest.raises(WebhookVerificationError):
        verify_latest(first)

    admin = site.staff("admin")
    admin.fill(PAGE, "/save", types=["message.bounced"])
    assert site.ok("GET", "/webhooks/shop")["types"] == ["message.bounced"]
    misspelt = admin.fill(PAGE, "/save", url="https://shpo.example/").text
    assert "could not look up shpo.example" in misspelt and "No change accepted yet" in misspelt
    assert "could not look up" in site.ok("PUT", "/webhooks/shop", {"url": "https://shpo.example/"})["warnings"][0]
    assert "No webhooks yet" in admin.fill(PAGE, "/remove").text
    log = admin.page("/admin/audit/")
    for deed in ("added", "sent a test to", "rotated the secret of", "switched off", "resent changes to", "removed"):
        assert f"{deed} the webhook" in log
    assert "t0ken" not in log and "whsec_" not in log
