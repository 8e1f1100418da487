import itertools
import json
import logging
import os
import random
import threading
from base64 import b64decode
from datetime import datetime
from unittest.mock import patch

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import ReadOnlyCredentials
from botocore.session import Session

from pipeline.base.settings import BadSetting
from pipeline.providers.body import BLOCK, Body
from pipeline.providers.ses import credentials, sns
from pipeline.providers.ses.events import SesWebhook, receipts_of
from pipeline.providers.ses.raw_mail import raw_mail_request
from pipeline.providers.ses.signing import signed_headers
from pipeline.providers.smtp.replies import SmtpReply
from pipeline.providers.webhook import Callback
from tests.caller import someone
from tests.fakes.http import Reply
from tests.fakes.ses import CERTIFICATE, ENVIRONMENT, TOPIC, FakeSns, error, event
from tests.fakes.smtp import HANG_UP
from tests.pipeline.providers.mailing import connected, issues_of, mail, post, settings_of, verdict

EVA = "eva@example.com"
SES_ID = "0107019a3c5e7f10-1b2c3d4e-5f60-4a71-8b92-a3b4c5d6e7f8-000000"


def test_the_raw_mail_is_encoded_in_blocks_whatever_its_pieces():
    chance = random.Random(1)
    for sizes in ([0], [1], [2, 2], [BLOCK], [BLOCK - 1, 1, 1], [5, 3 * BLOCK + 1, 7]):
        pieces = [chance.randbytes(size) for size in sizes]
        request = raw_mail_request({"Name": "č"}, Body(*pieces))
        assert len(request) == len(bytes(request)) and max(map(len, request)) < 3 * BLOCK
        assert b64decode(json.loads(bytes(request))["Content"]["Raw"]["Data"], validate=True) == b"".join(pieces)


def test_each_error_is_blamed_on_whom_it_is_about(ses):
    denial = "User `arn:aws:iam::1:user/z' is not authorized on resource `arn:aws:ses:eu-central-1:1:identity/{}'"
    cases = [
        (error(400, "AccountSuspendedException"), None, ("denied", "us")),
        (error(400, "ExpiredTokenException"), None, ("denied", "us")),
        (error(429, "TooManyRequestsException", "Daily message quota exceeded."), None, ("denied", "us")),
        (error(400, "BadRequestException", "Maximum sending rate exceeded."), None, ("retry", "us")),
        (Reply(400, {"__type": "com.amazon#LimitExceededException"}), None, ("retry", "us")),
        (error(400, "MessageRejected", "Email contains a virus."), None, ("rejected", "message")),
        (error(400, "MailFromDomainNotVerifiedException"), "news@example.com", ("denied", "us")),
        (error(403, "AccessDeniedException", denial.format("example.com")), "news@example.com", ("denied", "us")),
        (
            error(403, "AccessDeniedException", denial.format("news@example.com")),
            "news@example.com",
            ("rejected", "message"),
        ),
    ]
    with connected(ses) as provider, connected(ses, ses_configuration_set="gone") as misnamed:
        assert verdict(misnamed.send(mail())) == verdict(misnamed.probe()) == ("denied", "us")
        assert verdict(provider.send(mail("šárka@example.com"))) == ("rejected", "message")
        for reply, sender, expected in cases:
            ses.react = lambda mail, reply=reply: reply
            assert verdict(provider.send(mail(sender=sender))) == expected, reply
        ses.account["ProductionAccessEnabled"] = False
        assert verdict(provider.send(mail("selfhelp@example.com"))) == ("rejected", "message")


def test_missing_or_wrong_credentials_are_denied_and_never_quoted(ses, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "hushhush")
    with connected(ses) as provider:
        assert provider.send(mail()).outcome == "accepted"
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with connected(ses) as provider:
        for result in (provider.send(mail()), provider.probe()):
            assert result.outcome == "denied" and "does not match." in result.detail and "hushhush" not in result.detail

    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(credentials, "FAILURE_KEPT_SECONDS", 3600)
    with patch.object(Session, "get_credentials", autospec=True, side_effect=Session.get_credentials) as look_up:
        with connected(ses) as provider:
            for result in (provider.send(mail()), provider.probe()):
                assert result.outcome == "denied" and "No AWS credentials were found" in result.detail
        assert look_up.call_count == 1


def test_credentials_come_from_the_env_file_or_a_profile_and_broken_ones_stop_the_start(ses, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    keys = "".join(f"{name}={ENVIRONMENT[name]}\n" for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))

    def outcome(**environment):
        with patch.dict(os.environ, environment), connected(ses) as provider:
            return provider.send(mail()).outcome

    # A secret that was read from a file often ends with a line break.
    assert outcome(AWS_ACCESS_KEY_ID=ENVIRONMENT["AWS_ACCESS_KEY_ID"] + "\n") == "accepted"
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    (tmp_path / "profiles").write_text(f"[mail]\n{keys}")
    (tmp_path / "junk").write_text("hushhush")
    assert outcome(AWS_SHARED_CREDENTIALS_FILE="profiles", AWS_PROFILE="mail") == "accepted"
    for environment, said in [
        ({"AWS_ACCESS_KEY_ID": "AKIA"}, "AWS_SECRET_ACCESS_KEY: required with AWS_ACCESS_KEY_ID"),
        ({"AWS_SECRET_ACCESS_KEY": "hushhush"}, "AWS_ACCESS_KEY_ID: required with AWS_SECRET_ACCESS_KEY"),
        ({"AWS_SESSION_TOKEN": "hushhush\nhush"}, "AWS_SESSION_TOKEN: paste the key alone"),
        ({"AWS_PROFILE": "mial"}, "AWS_PROFILE: there is no profile mial"),
        ({"AWS_CONFIG_FILE": "junk"}, "AWS's file junk cannot be parsed"),
    ]:
        with pytest.raises(BadSetting) as refusal:
            outcome(**environment)
        assert refusal.value.message.startswith(said) and "hushhush" not in refusal.value.message
    (tmp_path / ".env").write_text(f"ZVONEK_SES_RATE=1/1s\n{keys}")
    assert outcome() == "accepted"


def test_the_signature_is_the_one_that_botocore_makes():
    host, body = "127.0.0.1:4566", Body(b"{", b"}")
    targets = ["/v2/email/account", "/aws/v2/a%2Bb~c%40example.com", "/v2/list?PageSize=1000&NextToken=a%2B%2F0%3D"]
    for target, token in itertools.product(targets, (None, "hush/hush+=")):
        keys = ReadOnlyCredentials("AKIA", f"secret for {token}", token)
        ours = signed_headers(keys, "eu-central-1", "POST", host, target, body)
        stamp, theirs = (
            datetime.fromisoformat(ours["x-amz-date"]),
            AWSRequest("POST", f"http://{host}{target}", {}, b"{}"),
        )
        with patch("botocore.auth.get_current_datetime", return_value=stamp):
            SigV4Auth(keys, "ses", "eu-central-1").add_auth(theirs)
        assert ours["Authorization"] == theirs.headers["Authorization"]


def test_the_probe_and_the_doctor_read_the_account(ses):
    with connected(ses, ses_rate="14/1s") as provider, connected(ses, ses_configuration_set=None) as bare:
        assert (provider.probe().outcome, issues_of(provider)) == ("accepted", [])
        (_, rate), (_, tracking) = issues_of(bare)
        assert "ZVONEK_SES_RATE=14/1s" in rate and "ZVONEK_SES_CONFIGURATION_SET" in tracking and not bare.tracks
        verified, ses.identities = ses.identities["example.com"], {"example.com": {"VerifiedForSendingStatus": False}}
        assert "Neither help@example.com nor its domain is a verified" in issues_of(provider)[0][1]
        ses.identities["help@example.com"] = verified
        ses.account["ProductionAccessEnabled"], ses.published = False, ["DELIVERY", "OPEN", "COMPLAINT"]
        (first, sandbox), (second, events) = issues_of(provider)
        assert first == second == "problem" and "in the sandbox" in sandbox and "bounce, click." in events
        ses.account["SendQuota"]["SentLast24Hours"] = 50000.0
        assert "50,000 mails in 24 hours is used up" in provider.probe().detail
        ses.account["SendingEnabled"] = False
        assert "paused" in provider.probe().detail
        # Credentials that may only send must not keep the circuit open for ever.
        ses.forbidden = {"GetAccount", "GetEmailIdentity", "GetConfigurationSetEventDestinations"}
        assert provider.probe().outcome == "accepted"
        assert [fix.endswith("Allow ses:GetAccount.") for _, fix in issues_of(provider)] == [True]
    assert not ses.mails


def test_only_our_topics_signature_from_the_right_host_is_believed(ses):
    webhook, stranger = SesWebhook(settings_of(ses)), FakeSns()

    def believes(envelope):
        return webhook.is_authentic(Callback("", {}, {}, json.dumps(envelope).encode()))

    try:
        good = ses.sns.envelope("Příliš\nžluťoučký")
        assert not believes(ses.sns.envelope("{}", TopicArn=f"{TOPIC}-of-another")) and not ses.sns.calls
        assert not believes(stranger.envelope("{}"))
        ses.sns.trouble = Reply(302, headers={"Location": stranger.url + stranger.certificate})
        assert not believes(good) and not stranger.calls
    finally:
        stranger.close()
    ses.sns.trouble, ses.sns.calls = None, []
    for more in ({}, {"SignatureVersion": "2"}, {"Subject": "Event"}, {"Subject": None}):
        assert believes(ses.sns.envelope("Příliš\nžluťoučký", **more))
    assert ses.sns.calls == [ses.sns.certificate]
    changes = [{name: "x"} for name in good] + [{"Subject": "x"}, {"Message": 1}, {"Message": "\ud800"}]
    for change in [*changes, {"SignatureVersion": "2"}, {"SigningCertURL": ses.sns.url + CERTIFICATE}]:
        assert not believes(good | change), change
    assert not believes(event("delivered", SES_ID, EVA))


def test_a_certificate_must_be_at_the_topics_own_region(ses):
    origin = sns.origin_of(TOPIC, settings_of(ses, ses_sns_url=None))
    assert origin == "https://sns.eu-central-1.amazonaws.com"
    assert sns.path_under(origin, origin + CERTIFICATE, sns.CERTIFICATE_PATH) == CERTIFICATE
    hosts = [f"{origin}.example.com", f"{origin}@example.com", f"{origin}:8443", origin.replace("https", "http")]
    hosts += [origin.replace("eu-central", "us-east"), "https://sns.s3.amazonaws.com", f"{origin}/bucket"]
    for url in [
        *(host + CERTIFICATE for host in hosts),
        f"{origin}/?a=.pem",
        f"{origin}/a.pem\n",
        f"{origin}/a.txt",
        None,
    ]:
        assert sns.path_under(origin, url, sns.CERTIFICATE_PATH) is None, url


def test_the_subscription_confirms_itself_and_a_lift_finds_the_spelling(ses, open_site, caplog):
    caplog.set_level(logging.DEBUG, "pipeline")
    site = open_site(**ses.settings)

    def answer(envelope):
        return post(site, "ses", json.dumps(envelope), {"Content-Type": "text/plain"}).status_code

    ses.sns.trouble = Reply(503)
    assert answer(ses.sns.confirmation()) == 503
    ses.sns.trouble = None
    assert answer(ses.sns.confirmation(SubscribeURL=f"{ses.url}/?Action=ConfirmSubscription&Token=x")) == 422
    assert answer(ses.sns.confirmation(TopicArn=f"{TOPIC}-of-another")) == 403
    assert answer(ses.sns.confirmation(Type="UnsubscribeConfirmation")) == 204
    assert answer(ses.sns.envelope("Successfully validated SNS topic for Amazon SES event publishing.")) == 204
    assert set(ses.sns.calls) == {ses.sns.certificate}
    assert answer(ses.sns.confirmation()) == 204 and ses.sns.calls[-1].endswith("&Token=hushhush")
    assert "Confirmed the subscription" in caplog.text and "hushhush" not in caplog.text

    site.ok("PUT", "/recipients/eva", {"email": "Eva.Nova@example.com"})
    site.ok("PUT", "/suppressions/eva.nova@example.com", {"reason": "hard_bounce"})
    ses.listed["Eva.Nova@example.com"] = "hard_bounce"
    assert site.ok("DELETE", "/suppressions/eva.nova@example.com")["lifted_at"] == {"ses": True} and not ses.listed


def test_mail_over_smtp_is_settled_by_the_id_in_the_250(ses, smtp, open_site):
    site = open_site(**ses.settings | smtp.settings, smtp_confirms=True)
    template, eva, early = site.template(), someone(), []
    bounce = json.dumps(ses.sns.envelope(event("hard_bounce", SES_ID, eva["email"])))
    assert site.app and site.service.providers["email"][0].confirms

    def overtaken(address):
        caller = threading.Thread(target=lambda: early.append(post(site, "ses", bounce).status_code))
        caller.start()
        caller.join()
        return f"250 Ok {SES_ID}"

    smtp.replies["DATA"] = overtaken
    message = site.outcome(template, eva)
    assert (message["status"], message["provider_id"], early) == ("sent", SES_ID, [503])
    assert site.ok("GET", f"/suppressions/{eva['email']}")["reason"] == "hard_bounce"
    assert post(site, "ses", bounce).status_code == 204
    message = site.message(message)
    receipts = [(each["receipt"], each["provider"]) for each in message["history"] if each["receipt"]]
    assert (message["status"], receipts) == ("bounced", [("hard_bounce", "smtp")])

    # Without a 250 there is no id, but the event quotes the Message-ID that the mail came with.
    smtp.replies["DATA"] = lambda address: HANG_UP
    lost = site.outcome(template, someone())
    delivery = event("delivered", "0107-another", lost["address"])
    delivery["mail"]["headers"] = [{"name": "Message-ID", "value": smtp.to(lost["address"])[0]["Message-ID"]}]
    assert post(site, "ses", json.dumps(ses.sns.envelope(delivery))).status_code == 204
    assert (lost["status"], site.message(lost)["status"]) == ("unknown", "delivered")


def test_an_unverified_sender_over_smtp_stops_all_mail_only_if_it_is_the_usual_one(smtp):
    words = "554 Message rejected: Email address is not verified. The following identities failed the check in region"
    cases = [
        (None, f"Help@example.com, Help <help@example.com>, {EVA}", ("denied", "us")),
        ("news@example.org", "news@example.org", ("rejected", "message")),
        (None, "selfhelp@example.com", ("rejected", "unclear")),
    ]
    with connected(smtp) as provider:
        for sender, named, expected in cases:
            smtp.replies["DATA"] = lambda address, named=named: f"{words} EU-CENTRAL-1: {named}"
            assert verdict(provider.send(mail(sender=sender))) == expected


def test_the_relays_id_is_read_from_its_reply():
    replies = {
        f"Ok {SES_ID}": SES_ID,
        "2.0.0 Ok: queued as 4Xh3Qk1z": "4Xh3Qk1z",
        "OK id=1tAbCd-0004xY-2b": "1tAbCd-0004xY-2b",
        "2.0.0 4BUA1xyz012345 Message accepted for delivery": "4BUA1xyz012345",
        "2.0.0 OK  1798709000 a640c23a62f3a-aa1.12 - gsmtp": "a640c23a62f3a-aa1.12",
        "2.6.0 <a@example.com> [InternalId=1234567, Hostname=mx] Queued mail for delivery": "1234567",
        **dict.fromkeys(["Queued", "OK", "Ok accepted", "Great success", "2.0.0 Message accepted for delivery"]),
    }
    assert {text: SmtpReply(250, text.encode()).queue_id for text in replies} == replies


def test_events_are_translated():
    def bounce(label, cause, said=""):
        recipients = [{"emailAddress": EVA, "diagnosticCode": said}]
        return event("hard_bounce", SES_ID, EVA, bounceType=label, bounceSubType=cause, bouncedRecipients=recipients)

    def other(name, field, **about):
        return {"eventType": name, "mail": {"messageId": SES_ID, "destination": [f"Eva <{EVA}>"]}, field: about}

    cases = [
        (bounce("Permanent", "NoEmail"), ("hard_bounce", None)),
        (bounce("Permanent", "General", "smtp; 552 5.2.2 Mailbox full"), ("soft_bounce", None)),
        (bounce("Permanent", "OnAccountSuppressionList"), ("dropped", "hard_bounce")),
        (bounce("Permanent", "Suppressed"), ("dropped", None)),
        (bounce("Transient", "MailboxFull"), ("soft_bounce", None)),
        (bounce("Transient", "General", "smtp; 550 5.7.1 Refused by policy"), ("blocked", None)),
        (bounce("Transient", "General", "smtp; 550 5.1.1 No such user"), ("soft_bounce", None)),
        (bounce("Transient", "General"), None),
        (bounce("Transient", "ContentRejected"), ("blocked", None)),
        (bounce("Undetermined", "Undetermined"), ("soft_bounce", None)),
        (event("complained", SES_ID, EVA, complaintFeedbackType="not-spam"), None),
        (event("complained", SES_ID, EVA, complaintSubType="OnAccountSuppressionList"), ("dropped", "complaint")),
        (event("opened", SES_ID, EVA, userAgent="Mozilla/5.0"), ("machine_opened", None)),
        (event("clicked", SES_ID, EVA, isBotEvent="Likely"), ("machine_clicked", None)),
        (other("Send", "send"), ("accepted", None)),
        (other("Reject", "reject", reason="Bad content"), ("dropped", None)),
        (other("DeliveryDelay", "deliveryDelay", delayedRecipients=[{"emailAddress": EVA}]), ("deferred", None)),
        (other("Subscription", "subscription", newTopicPreferences={"unsubscribeAll": True}), ("unsubscribed", None)),
        (other("Subscription", "subscription", newTopicPreferences={"unsubscribeAll": False}), None),
        (other("Novelty", "novelty"), None),
        ({"eventType": "Bounce", "mail": [], "bounce": 1}, None),
    ]
    for given, expected in cases:
        found = [(each.kind, each.suppress_as, each.address) for each in receipts_of(given)]
        assert found == ([(*expected, EVA)] if expected else []), given
    mixed = event("hard_bounce", SES_ID, EVA, bouncedRecipients=[7, {"emailAddress": EVA}, {"emailAddress": "a@b.cz"}])
    assert [each.address for each in receipts_of(mixed)] == [EVA, "a@b.cz"]
