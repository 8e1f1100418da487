import json

from pipeline.monitoring.health.doctor import examine
from pipeline.providers.attachments import FileContent, OutboundAttachment
from pipeline.providers.postmark.events import receipt_of
from tests.caller import someone
from tests.fakes.http import Reply
from tests.fakes.postmark import basic, error, event
from tests.pipeline.providers.mailing import connected, issues_of, mail, post, verdict

EVA = "eva@example.com"


def test_each_error_code_is_blamed_on_whom_it_is_about(postmark):
    codes = {
        **dict.fromkeys((405, 412, 413, 1236, 1480), ("denied", "us")),
        **dict.fromkeys((300, 402, 403, 409, 411), ("rejected", "message")),
        100: ("retry", "us"),
    }
    program = OutboundAttachment("setup.exe", "application/octet-stream", FileContent(b"MZ"))
    with connected(postmark) as provider, connected(postmark, postmark_bulk_stream="gone") as misnamed:
        assert verdict(misnamed.send(mail(bulk=True))) == verdict(misnamed.probe()) == ("denied", "us")
        assert verdict(provider.send(mail(attachments=(program,)))) == ("rejected", "message")
        for code, expected in codes.items():
            for status in (422, 200):
                postmark.react = lambda mail, reply=error(code, status=status): reply  # noqa: B008
                assert verdict(provider.send(mail())) == expected, code
        postmark.react = lambda mail: Reply(200, {"MessageID": "without-a-code"})
        assert provider.send(mail()).provider_id == "without-a-code"


def test_bulk_mail_has_its_stream_and_a_listed_address_is_suppressed_for_its_reason(postmark, open_site):
    site, eva, gone = open_site(**postmark.settings), someone(), someone()
    usual, bulk = site.template(), site.template(priority="bulk")
    postmark.listed_for_bulk[gone["email"]] = "opt_out"
    site.send(usual, eva)
    assert sorted(site.states(site.send(bulk, eva, gone)), key=str) == [("bounced", "dropped"), ("sent", None)]
    assert [each.request["MessageStream"] for each in postmark.mails] == ["outbound", "broadcast"]
    assert site.ok("GET", f"/suppressions/{gone['email']}")["reason"] == "opt_out"
    assert site.ok("DELETE", f"/suppressions/{gone['email']}")["problem"] is None and not postmark.listed_for_bulk

    postmark.listed[EVA] = "complaint"
    site.ok("PUT", f"/suppressions/{EVA}", {"reason": "complaint"})
    assert "required authority" in site.ok("DELETE", f"/suppressions/{EVA}")["problem"]
    postmark.listed |= (many := {f"dead{number}@example.com": "hard_bounce" for number in range(120)})
    assert site.service.suppression_lists()["postmark"].lift(dict.fromkeys(many, frozenset({"hard_bounce"}))) is None
    assert postmark.listed == {EVA: "complaint"}

    body = json.dumps(event("complained", "id", eva["email"]))
    for headers in ({}, basic(user="admin"), basic(""), {"Authorization": "Basic é"}):
        refusal = post(site, "postmark", body, headers)
        assert (refusal.status_code, refusal.headers["WWW-Authenticate"]) == (401, 'Basic realm="Zvonek"')
    assert post(site, "postmark", "[]", basic()).status_code == 422
    assert site.api("GET", f"/suppressions/{eva['email']}").status_code == 404


def test_the_doctor_reads_the_server_and_the_stream(postmark, open_site):
    with connected(postmark) as provider, connected(postmark, postmark_bulk_stream=None) as bare:
        assert issues_of(provider) == [] and "ZVONEK_POSTMARK_BULK_STREAM" in issues_of(bare)[0][1]
        postmark.server = {"DeliveryType": "Sandbox", "TrackOpens": True}
        postmark.stream["SubscriptionManagementConfiguration"]["UnsubscribeHandlingType"] = "Postmark"
        assert [level for level, _ in issues_of(provider)] == ["problem", "problem", "note"]
        found = {each.what: each.level for each in examine(open_site(**postmark.settings).service)}
        assert all(found[issue.what] == issue.level for issue in provider.account_issues())
        postmark.stream["ArchivedAt"] = "2026-12-01T10:00:00Z"
        assert (provider.probe().outcome, bare.probe().outcome) == ("denied", "accepted")


def test_events_are_translated():
    def bounce(label, said=""):
        return event("hard_bounce", "id", EVA, Type=label, Details=said)

    def change(reason, suppressed=True):
        return event(
            "opened", "id", EVA, RecordType="SubscriptionChange", SuppressSending=suppressed, SuppressionReason=reason
        )

    cases = [
        (bounce("HardBounce"), "hard_bounce"),
        (bounce("HardBounce", "552 5.2.2 Mailbox full"), "soft_bounce"),
        (bounce("DnsError"), "soft_bounce"),
        (bounce("Transient"), "deferred"),
        (bounce("DMARCPolicy"), "blocked"),
        (bounce("SpamNotification"), "blocked"),
        (bounce("ManuallyDeactivated"), "dropped"),
        (bounce("Unsubscribe"), "unsubscribed"),
        (bounce("AutoResponder"), None),
        (change("ManualSuppression"), "unsubscribed"),
        (change("HardBounce"), None),
        (change(None, suppressed=False), None),
        (event("opened", "id", EVA, UserAgent="Mozilla/5.0"), "machine_opened"),
        (event("delivered", None, EVA, Metadata=[], DeliveredAt=7), "delivered"),
        ({"RecordType": ["Bounce"]}, None),
    ]
    for given, expected in cases:
        assert ((receipt := receipt_of(given)) and receipt.kind) == expected, given
    assert receipt_of(change("SpamComplaint")).id == receipt_of(event("complained", "id", EVA)).id
    at = receipt_of(event("delivered", "id", EVA, DeliveredAt="2020-12-01T16:33:54.9070259-05:00")).at
    assert at.isoformat() == "2020-12-01T21:33:54.907025+00:00"
