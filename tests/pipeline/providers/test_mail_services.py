"""What Amazon SES, Postmark and Mailgun must all do. Their quirks are in files of their own."""

import random
import re
import subprocess
import sys
from datetime import timedelta

import pytest

from pipeline.base.settings import BadSetting
from pipeline.imports.provider_sync import sync
from pipeline.providers import list_calls
from pipeline.providers.attachments import FileContent, OutboundAttachment
from pipeline.providers.protocol import REFUSED_SENDER
from pipeline.providers.registry import PROVIDER_SPECS, build_providers, load_settings
from pipeline.providers.webhook import Callback
from templates_store.base.errors import UserError
from tests.caller import COMMON_SETTINGS, someone
from tests.fakes.http import HANG_UP, Reply
from tests.pipeline.providers.mailing import connected, mail, post, settings_of, verdict

EXEMPTIONS = {"ses": "ses:no-track", "postmark": "data-pm-no-track", "mailgun": "disable-tracking=true"}


@pytest.fixture(params=EXEMPTIONS)
def name(request):
    return request.param


@pytest.fixture
def fake(request, name):
    return request.getfixturevalue(name)


def test_the_whole_mail_arrives(name, fake):
    content = random.Random(1).randbytes(200_001)
    files = (OutboundAttachment("Účet č. 7.pdf", "application/pdf", FileContent(content)),)
    html = '<a href="https://example.com/a">a</a><a data-untracked href="https://example.com/b">b</a>'
    whole = {
        "attachments": files,
        "unsubscribe_url": "https://z.example.com/u/1",
        "reply_to": "Jan, Jr. <jan@example.org>",
    }
    with connected(fake) as provider:
        result = provider.send(mail(html=html, track_clicks=True, **whole))
        provider.send(mail(html=html, track_opens=True, sender="news@example.com"))
        provider.send(mail())
        assert provider.tracks
    first, second, third = fake.mails
    assert (result.outcome, result.provider_id) == ("accepted", first.provider_id)
    assert (first.id, first.to, first.reply_to) == ("msg_1", "eva@example.com", "jan@example.org")
    assert (first.sender, second.sender) == (("Podpora, Účtárna", "help@example.com"), ("", "news@example.com"))
    assert first.files == [("Účet č. 7.pdf", "application/pdf", content)]
    assert first.headers["List-Unsubscribe"] == "<https://z.example.com/u/1>"
    assert first.headers["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert (second.headers["Auto-Submitted"], second.headers.get("List-Unsubscribe")) == ("auto-generated", None)
    assert [each.tracks for each in (first, second, third)] == [(False, True), (True, False), (False, False)]
    assert first.html == html.replace("untracked href", f"untracked {EXEMPTIONS[name]} href") and second.html == html


def test_a_refused_sender_stops_all_mail_only_if_it_is_the_usual_one(fake):
    with connected(fake) as provider, connected(fake, email_from="help@unverified.example.org") as unverified:
        own = provider.send(mail(sender="News <news@unverified.example.org>"))
        assert verdict(own) == ("rejected", "message") and own.detail.startswith(REFUSED_SENDER)
        assert verdict(unverified.send(mail())) == ("denied", "us")


def test_an_answer_that_says_nothing_is_believed_no_further(fake):
    answers = {
        b"<html>Welcome</html>": (200, ("unknown", "us")),
        b"moved": (302, ("denied", "us")),
        b"slow": (504, ("unknown", "us")),
        b"later": (429, ("retry", "us")),
        b'{"message": "Something new", "Message": "Something new", "ErrorCode": 9999}': (400, ("rejected", "unclear")),
    }
    with connected(fake) as provider:
        for body, (status, expected) in answers.items():
            reply = Reply(status, body, {"Location": fake.url})
            fake.react = lambda mail, reply=reply: reply
            assert verdict(provider.send(mail())) == expected, body


def test_a_message_is_followed_from_an_outage_to_its_last_receipt(name, fake, open_site, clock):
    site = open_site(**fake.settings)
    template, people = site.template(tracking={"opens": True, "clicks": True}), [someone() for _ in range(3)]
    fake.react = lambda mail: fake.ACCOUNT_TROUBLE
    event = site.send(template, *people)
    assert site.states(event) == [("waiting", "provider_down")] * 3

    fake.react = lambda mail: HANG_UP if mail.to == people[2]["email"] else None
    # If the trial happens to be the mail whose answer is lost, the circuit opens once more.
    for _ in range(8):
        clock.shift(timedelta(seconds=15))
        site.work()
        if len(fake.mails) == 3:
            break
    read, dead, lost = sorted(site.messages(event), key=lambda each: [p["id"] for p in people].index(each["recipient"]))
    assert [each["status"] for each in (read, dead, lost)] == ["sent", "sent", "unknown"] and len(fake.mails) == 3
    assert read["provider_id"] == fake.mail_of(read).provider_id

    def tell(message, *kinds):
        for kind in kinds:
            call = fake.callback(fake.mail_of(message), kind)
            for _ in range(2):
                assert post(site, name, *call).status_code == (204 if name == "ses" else 200)
        return site.message(message)

    for junk in (
        fake.forged(fake.mail_of(read), "hard_bounce"),
        (b"[",),
        (b"[]",),
        (b'{"signature": 1, "TopicArn": {}}',),
    ):
        assert post(site, name, *junk).status_code == (401 if name == "postmark" else 403)
    read = tell(read, "clicked", "opened", "delivered")
    told = {each["receipt"]: each["detail"] for each in read["history"] if each["receipt"]}
    assert read["status"] == "delivered" and read["opened_at"] and told["clicked"] == "https://example.com"
    assert len([each for each in read["history"] if each["receipt"]]) == 3
    assert tell(dead, "hard_bounce", "delivered")["reason"] == "hard_bounce"
    assert tell(lost, "complained", "delivered")["status"] == "delivered"
    suppressed = {each["address"]: each["reason"] for each in site.ok("GET", "/suppressions")["items"]}
    assert suppressed == {dead["address"]: "hard_bounce", lost["address"]: "complaint"}
    site.assert_rollups_match_rows()

    support = site.staff("support")
    for query in (read["provider_id"], f"<{read['provider_id']}{'@eu-central-1.amazonses.com' * (name == 'ses')}>"):
        page = support.get("/admin/people/", query_string={"q": query}, follow_redirects=True).text
        assert f"<code>{read['provider_id']}</code>" in page, query


def test_callbacks_are_refused_while_their_setting_is_unset(name, fake):
    setting = {"ses": "ses_topic_arns", "postmark": "postmark_webhook_password", "mailgun": "mailgun_webhook_key"}[name]
    unset = {setting: None if name == "postmark" else []}
    with connected(fake, **unset) as provider:
        assert provider.send(mail()).outcome == "accepted" and not provider.tracks
    body, headers = fake.callback(fake.mails[0], "delivered")
    callback = Callback("", {}, {name.lower(): value for name, value in headers.items()}, body.encode())
    ready, unready = (PROVIDER_SPECS[name].webhook(settings_of(fake, **each)) for each in ({}, unset))
    assert ready.is_authentic(callback) and not ready.set_up_advice
    assert not unready.is_authentic(callback) and setting.upper() in unready.set_up_advice


def test_lists_are_synced_and_lifted_only_for_the_reason_that_was_lifted(name, fake, open_site):
    site = open_site(**fake.settings)
    bounced = {f"dead+{number}@example.com": "hard_bounce" for number in range(5)}
    fake.listed |= (
        bounced | {"angry@example.com": "complaint"} | ({} if name == "ses" else {"no@example.com": "opt_out"})
    )
    throttled = [Reply(429, headers={"Retry-After": 0})]
    fake.on_list_call = lambda: throttled and throttled.pop()
    assert sum(new for _, _, new in sync(site.service, "tests")) == len(fake.listed)
    found = site.ok("GET", "/suppressions")["items"]
    assert {each["address"]: each["reason"] for each in found} == fake.listed
    assert {each["created_at"] for each in found} == {"2023-11-14T22:13:20Z"}

    for address in ("angry@example.com", "unlisted@example.com"):
        site.ok("PUT", f"/suppressions/{address}", {"reason": "hard_bounce"})
    for address in ("dead+0@example.com", "angry@example.com", "unlisted@example.com"):
        lifted = site.ok("DELETE", f"/suppressions/{address}?reason=hard_bounce")
        assert (lifted["lifted_at"], lifted["lifted_at_sendgrid"], lifted["problem"]) == ({name: True}, None, None)
    assert "dead+0@example.com" not in fake.listed and fake.listed["angry@example.com"] == "complaint"

    lists = site.service.suppression_lists()[name]
    assert lists.lift({address: {"hard_bounce"} for address in bounced}) is None and not fake.listed.keys() & bounced

    fake.on_list_call = lambda: Reply(403)
    lifted = site.ok("DELETE", "/suppressions/dead+1@example.com")
    assert (lifted["lifted_at"], lifted["problem"]) == ({name: False}, "HTTP 403")
    with pytest.raises(UserError, match=r"Could not read .*HTTP 403"):
        list(sync(site.service, "tests"))


def test_mail_fails_over_and_one_providers_outage_keeps_no_list_from_us(ses, postmark, mailgun, open_site):
    site = open_site(
        **ses.settings | postmark.settings | mailgun.settings | {"email_providers": "ses,postmark,mailgun"}
    )
    for fake in (ses, postmark):
        fake.react = lambda mail, reply=fake.ACCOUNT_TROUBLE: reply
    message = site.outcome(site.template(), someone())
    assert (message["status"], message["provider"], len(mailgun.mails)) == ("sent", "mailgun", 1)

    ses.on_list_call, mailgun.listed, pulled = lambda: Reply(403), {"no@example.com": "opt_out"}, []
    with pytest.raises(UserError, match="Amazon SES"):
        pulled.extend(sync(site.service, "tests"))
    assert ("Mailgun, unsubscribes", 1, 1) in pulled


def test_a_lift_of_many_stops_when_time_is_up_and_says_so(monkeypatch):
    monkeypatch.setattr(list_calls, "LIFTING_SECONDS", -1)
    done = []
    assert list_calls.lift_each(range(32), done.append).startswith("only 25% were done") and len(done) == 8


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"email_providers": "ses"}, "ZVONEK_SES_REGION: required with the provider ses"),
        ({"ses_region": "Frankfurt"}, "ZVONEK_SES_REGION: write a region like eu-central-1"),
        ({"ses_topic_arns": "ses-events"}, "ZVONEK_SES_TOPIC_ARNS: write each topic like arn:"),
        ({"ses_configuration_set": "my events"}, "ZVONEK_SES_CONFIGURATION_SET: write its name"),
        ({"email_providers": "postmark"}, "ZVONEK_POSTMARK_TOKEN: required with the provider postmark"),
        ({"postmark_token": "Token: hushhush"}, "ZVONEK_POSTMARK_TOKEN: paste the key alone"),
        ({"postmark_bulk_stream": "Default Broadcast Stream"}, "ZVONEK_POSTMARK_BULK_STREAM: write the stream's ID"),
        ({"email_providers": "mailgun", "mailgun_api_key": "k"}, "ZVONEK_MAILGUN_DOMAIN: required with the provider"),
        ({"mailgun_domain": "https://mg.example.com"}, "ZVONEK_MAILGUN_DOMAIN: write the sending domain"),
        ({"mailgun_url": "http://127.0.0.1/v3/mg.example.com"}, "ZVONEK_MAILGUN_URL: leave out /v3"),
        ({"mailgun_rate": "fast"}, "ZVONEK_MAILGUN_RATE: write a rate like 100/1s"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(given, said):
    with pytest.raises(BadSetting) as refusal:
        load_settings(_env_file=None, public_url="http://localhost", **COMMON_SETTINGS, **given)
    assert refusal.value.message.startswith(said) and not re.search(r"\n|hushhush", refusal.value.message)


def test_ses_without_its_extra_says_how_to_install_it(ses, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    settings = load_settings(_env_file=None, public_url="http://localhost", **COMMON_SETTINGS, **ses.settings)
    with pytest.raises(BadSetting, match=r"pip install 'zvonek\[ses\]'"):
        build_providers(settings)


def test_an_installation_that_uses_none_of_them_loads_none_of_their_libraries(tmp_path):
    program = """
import sys
import pipeline.worker.jobs
from dashboard.app import create_app
from pipeline.providers.registry import load_settings
from pipeline.runtime.service import Service
create_app(Service(load_settings(data_dir=".")))
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    modules = set(loaded.stdout.split())
    theirs = {each.split(".", 2)[2] for each in modules if each.split(".")[2:3] in (["ses"], ["postmark"], ["mailgun"])}
    assert theirs == {f"{name}{part}" for name in EXEMPTIONS for part in ("", ".settings", ".events")}
    assert not modules & {"botocore", "jmespath"}
