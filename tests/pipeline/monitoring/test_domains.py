from base64 import b64encode
from contextlib import closing
from datetime import timedelta

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from dashboard.cli import main
from pipeline.monitoring.dns.domains import check_domain, survey
from pipeline.monitoring.health.doctor import examine
from pipeline.providers.registry import AllSettings
from tests.caller import COMMON_SETTINGS, email
from tests.fakes.dns import FakeDns
from tests.fakes.mailgun import SENDING_KEY

_PUBLIC = rsa.generate_private_key(65537, 2048).public_key()
KEY = "k=rsa; p=" + b64encode(_PUBLIC.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).decode()
SPF, DKIM, DMARC = "example.com", "s1._domainkey.example.com", "_dmarc.example.com"


def chain(length):
    """An SPF record whose nested includes take so many look-ups."""
    names = [SPF, *(f"n{n}.example.net" for n in range(length))]
    return {name: [f"v=spf1 include:n{n}.example.net ~all"] for n, name in enumerate(names)} | {
        names[-1]: ["v=spf1 ip4:192.0.2.0/24 ~all"]
    }


@pytest.fixture
def zone():
    with closing(FakeDns()) as fake:
        fake.texts = {**chain(1), DKIM: [KEY], DMARC: ["v=DMARC1; p=none"]}
        fake.settings["dkim_selectors"] = "s1"
        yield fake


def amiss(zone, domain="example.com"):
    records = check_domain(AllSettings(_env_file=None, **zone.settings), domain)
    return {record.title: record.state for record in records if record.state != "good"}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (chain(9), {}),
        (chain(10), {"SPF": "weak"}),
        (chain(11), {"SPF": "broken"}),
        ({SPF: ["verification=1"]}, {"SPF": "missing"}),
        ({SPF: ["v=spf1 -all", "v=spf1 ~all"]}, {"SPF": "broken"}),
        ({SPF: ["v=spf1 include:gone.example.net ~all"]}, {"SPF": "broken"}),
        ({SPF: ["v=spf1 +all"]}, {"SPF": "weak"}),
        ({DKIM: ["v=DKIM1; p="]}, {"DKIM s1": "broken", "Alignment": "weak"}),
        ({DKIM: [KEY[:200]], SPF: ["x"]}, {"SPF": "missing", "DKIM s1": "broken", "Alignment": "broken"}),
        ({DMARC: ["v=DMARC1; p=maybe"]}, {"DMARC": "broken"}),
        ({DMARC: ["v=spf1 -all"]}, {"DMARC": "missing"}),
    ],
)
def test_records_are_judged(zone, texts, expected):
    zone.texts |= texts
    assert amiss(zone) == expected


@pytest.mark.parametrize("name", [SPF, "n0.example.net", DKIM, DMARC])
def test_a_failed_look_up_is_never_missing(zone, name):
    zone.failing.add(name)
    assert set(amiss(zone).values()) == {"unchecked"}


def test_a_subdomain_has_its_parents_records_unless_alignment_is_strict(zone):
    assert amiss(zone, "news.example.com") == {"SPF": "missing"}
    zone.texts[DMARC] = ["v=DMARC1; p=reject; adkim=s"]
    assert amiss(zone, "news.example.com") == {"SPF": "missing", "Alignment": "broken"}


def test_the_command_and_the_page_give_the_record_to_add(zone, open_site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = CliRunner(env={f"ZVONEK_{name.upper()}": value for name, value in zone.settings.items()})
    assert runner.invoke(main, ["check-domain", "Example.com"]).exit_code == 0
    del zone.texts[DMARC]
    result = runner.invoke(main, ["check-domain", "example.com"])
    assert result.exit_code == 1 and '_dmarc.example.com. TXT "v=DMARC1; p=none' in result.output
    oncall = open_site(**zone.settings).staff("oncall")
    assert "The record to add" in oncall.page("/admin/health/deliverability")
    assert "Write a domain like" in oncall.page("/admin/health/deliverability?domain=no+such")


@pytest.mark.parametrize(("providers", "kinds"), [("sendgrid", []), ("sendgrid,smtp", ["dns"])])
def test_sendgrid_alone_needs_no_spf_at_the_from_domain(zone, open_site, sendgrid, smtp, watch, providers, kinds):
    del zone.texts[SPF]
    watch.site = open_site(**sendgrid.settings | smtp.settings | zone.settings | {"email_providers": providers})
    survey(watch.site.service)
    assert list(watch()) == kinds


def test_the_alert_follows_every_sender_and_ignores_a_failed_look_up(zone, open_site, smtp, watch):
    watch.site = site = open_site(**smtp.settings, **zone.settings)

    def surveyed():
        watch.clock.shift(timedelta(minutes=16))
        survey(site.service)
        return watch(90)

    zone.failing.add(DMARC)
    assert not surveyed()
    zone.failing.clear()
    site.template(email(**{"from": "news@news.example.com"}))
    assert surveyed()["dns"].summary == "At news.example.com, SPF is missing."
    said = [each.what for each in examine(site.service) if "news.example.com" in each.what and "SPF" in each.what]
    assert [each for each in said if each.startswith("SPF of")] and not [each for each in said if each.startswith("At")]
    zone.failing.add("news.example.com")
    assert "dns" in surveyed()
    zone.failing.clear()
    zone.texts["news.example.com"] = ["v=spf1 ip4:192.0.2.1 ~all"]
    assert not surveyed()


def test_each_service_is_asked_for_its_own_records(zone, ses, postmark, mailgun):
    def records(providers, selectors, domain="example.com", **more):
        keys = {"sendgrid_api_key": "k"} | ses.settings | postmark.settings | mailgun.settings
        given = {"email_providers": providers, "dkim_selectors": selectors, **more}
        settings = AllSettings(
            _env_file=None, public_url="http://localhost", **COMMON_SETTINGS | keys | zone.settings | given
        )
        return {each.title: each for each in check_domain(settings, domain)}

    def keys(*given):
        return {title: each.state for title, each in records(*given).items() if title.startswith(("DKIM", "Align"))}

    del zone.texts[SPF]
    found = records("sendgrid,postmark", "")
    assert (found["SPF"].state, found["DKIM s1"].state, found["DKIM"].state) == ("unneeded", "good", "unchecked")
    assert "Sender Signatures" in found["DKIM"].sentence
    assert (
        records("sendgrid,ses", "s1,abc")["DKIM abc"].to_add
        == "abc._domainkey.example.com. CNAME abc.dkim.amazonses.com."
    )

    assert keys("postmark", "s1._domainkey.example.com,pm._domainkey.example.org") == {
        "DKIM s1": "good",
        "Alignment": "good",
    }

    # SES names three selectors, of which two are empty in a sound set-up.
    to_add = records("ses", "", "news.example.com")["DKIM two"].to_add
    assert to_add == "two._domainkey.example.com. CNAME two.dkim.eu-central-1.amazonses.com."
    zone.texts |= {f"{each}._domainkey.example.com": [""] for each in ("one", "two", "three")}
    assert set(keys("ses", "").values()) == {"missing", "broken"}
    zone.texts["two._domainkey.example.com"] = [KEY]
    sound = dict.fromkeys(("DKIM one", "DKIM two", "DKIM three", "Alignment"), "good")
    assert keys("ses", "") == sound
    silent = records("ses", "", ses_url=f"{ses.url}/nowhere")["DKIM"]
    assert (silent.state, silent.name) == ("unchecked", "_domainkey.example.com")
    ses.forbidden = {"GetEmailIdentity"}
    assert keys("ses", "one,two,three") == sound and keys("ses", "") == {"DKIM": "unchecked", "Alignment": "unchecked"}

    to_add = records("mailgun", "")["DKIM k1"].to_add
    assert to_add == f'k1._domainkey.mg.example.com. TXT "k=rsa; p={"A" * 246}" "{"A" * 146}"'
    found = records("mailgun", "k1", mailgun_api_key=SENDING_KEY)
    assert found["SPF"].state == "unneeded" and found["DKIM k1"].to_add.startswith("k1._domainkey.mg.example.com. TXT")
    assert found["SPF mg.example.com"].to_add == 'mg.example.com. TXT "v=spf1 include:mailgun.org ~all"'
    zone.texts |= {"mg.example.com": ["v=spf1 ip4:192.0.2.1 ~all"], "k1._domainkey.mg.example.com": [KEY]}
    assert {each.state for each in records("mailgun", "k1").values()} == {"unneeded", "good"}
    assert records("mailgun", "k1", mailgun_domain="example.com")["SPF"].state == "missing"
    # A key at an unrelated domain signs the mail, but does not speak for its From address.
    zone.texts["k1._domainkey.example.net"] = [KEY]
    assert keys("mailgun", "", "example.org") == {"DKIM k1": "good", "Alignment": "broken"}
    assert records("mailgun", "k1", mailgun_domain="example.net")["Alignment"].state == "broken"
