import re

import pytest
from sqlalchemy import select, update

from pipeline.authoring import publishing
from pipeline.delivery.digests import opening
from pipeline.models.messages import Message
from templates_store.documents.layouts import Layout
from templates_store.documents.shared import SharedChange
from templates_store.rendering.digests import entries
from tests.caller import email, someone
from tests.pipeline.delivery.test_digests import digesting, later

GMAIL_CLIPS_AT = 102_000
BASKET = '<p>Item {{ data.n }} is back. <a href="https://example.com/basket/{{ data.n }}?a=1&amp;b=2">Open</a></p>'
WHOLE_PAGE = f"<html><head><title>Tab</title><style>p {{ color: red }}</style></head><body><table><tr><td>{BASKET}"
MJML = f"<mjml><mj-body><mj-section><mj-column><mj-text>{BASKET}</mj-text></mj-column></mj-section></mj-body></mjml>"
SHOP = {"from": "Shop <shop@example.org>", "reply_to": "help@example.org"}


def share(site, *parts):
    publishing.change_shared(site.service, SharedChange.of(*parts), "tests", as_admin=True)


def digest_of(site, clock, key, *data):
    """Sends these events to one person, closes their digest, and returns it as support sees it."""
    eva = someone()
    events = [site.post(key, eva, data=each) for each in data]
    site.work()
    later(site, clock, minutes=6)
    return site.message({"id": site.messages(events[0])[0]["digest_id"]})


def unsigned(text):
    return re.sub(r'https?://(localhost|example.com)/(unsubscribe|preferences)[^\s")]*', "••••••", text)


@pytest.mark.parametrize(
    ("database", "format", "body"),
    [
        ("postgresql", "rich", BASKET),
        ("sqlite", "rich", BASKET),
        ("sqlite", "html", WHOLE_PAGE),
        ("sqlite", "mjml", MJML),
    ],
)
def test_it_is_a_real_mail_and_the_same_in_the_preview_and_for_support(site, sendgrid, clock, format, body):
    site.ok("PUT", "/brands/default", {"name": "Teapots", "postal_address": "1 Kiln Lane"})
    key = digesting(site, email("Basket {{ data.n }}", body, format=format, **SHOP))
    digest = digest_of(site, clock, key, {"n": 1}, {"n": 1})
    (mail,) = sendgrid.mails
    assert (mail.payload["from"]["email"], mail.payload["reply_to"]["email"]) == (
        "shop@example.org",
        "help@example.org",
    )
    assert mail.html.count('href="https://example.com/basket/1?a=1&amp;b=2"') == 2
    assert mail.text.count("Item 1 is back. Open (https://example.com/basket/1?a=1&b=2)") == 2
    for part in (mail.html, mail.text):
        assert [part.count(each) for each in ("Teapots", "1 Kiln Lane", "/unsubscribe/", "color: red", "Tab")] == [
            1,
            1,
            1,
            0,
            0,
        ]
    assert mail.html.count("<body") == 1 and mail.html.count("<table") == mail.html.count("</table")
    shown = site.ok("POST", f"/templates/{key}/preview", {"digest_count": 2})
    site.ok("PUT", "/brands/default", {"name": "Kettles"})
    for other in (shown, site.message(digest)["content"]):
        assert [unsigned(other[name]) for name in ("subject", "html", "text")] == [
            "2 new notifications",
            unsigned(mail.html),
            unsigned(mail.text),
        ]


def test_it_is_set_in_the_templates_layout(site, sendgrid, clock):
    share(
        site, Layout(key="plain", name="Plain", source="<html><body>Top {{ content }} End {{ data.n }}</body></html>")
    )
    digest_of(
        site,
        clock,
        digesting(site, email("Basket", "<h1>Basket</h1>" + BASKET, format="rich", layout="plain")),
        {"n": 1},
        {"n": 2},
    )
    (mail,) = sendgrid.mails
    assert re.findall(r"Top|Basket|Item \d|End \d", mail.text) == [
        "Top",
        "Basket",
        "Item 1",
        "Basket",
        "Item 2",
        "End 2",
    ]


def test_long_messages_keep_their_links_and_short_ones_stay_whole(site, sendgrid, clock):
    body = '<p><em>{{ data.words | default("") }}</em></p>' + BASKET
    data = [{"n": n, "words": "žluťoučký & kůň " * (4000 if n % 2 else 1)} for n in range(23)]
    digest = digest_of(site, clock, digesting(site, email("Basket {{ data.n }}", body, format="rich")), *data)
    (mail,) = sendgrid.mails
    assert len(mail.html.encode()) < GMAIL_CLIPS_AT and "and 3 more" in mail.html
    for part in (mail.html, mail.text):
        assert re.findall(r"/basket/(\d+)\?", part) == [str(n) for n in range(20)]
    assert mail.html.count("<em>") == 10 and mail.html.count("...") >= 10
    assert digest["content"]["html"] == unsigned(mail.html)


def test_messages_that_fit_whole_are_not_excerpted_and_their_wide_tables_narrow(site, sendgrid, clock, monkeypatch):
    excerpted = []
    monkeypatch.setattr(entries, "_excerpt_of", lambda html, _: excerpted.append(html))
    body = '<table title="a > b" width=600><tr><td width="600"><table width="300"><tr><td><a HREF=shop://7>Go</a>'
    digest_of(site, clock, digesting(site, email("Basket", body)), {}, {})
    (mail,) = sendgrid.mails
    assert len(re.findall(r'b" width="100%">.*?<td width="600"><table width="300">.*?"shop://7"', mail.html)) == 2
    assert not excerpted


def test_each_sender_has_its_own_digest_of_a_caps_overflow(site, sendgrid, clock):
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 2, "per": "1h"}]}})
    shop, first, second = site.template(email("Shop", **SHOP)), site.template(email("One")), site.template(email("Two"))
    eva = someone()
    for key in (first, first, shop, first, shop, second):
        site.send(key, eva)
    later(site, clock, minutes=61)
    told = {mail.payload["from"]["email"]: re.findall("Shop|One|Two", mail.text) for mail in sendgrid.mails[2:]}
    assert told == {"shop@example.org": ["Shop", "Shop"], "help@example.com": ["One", "Two"]}


def test_a_caps_overflow_has_each_messages_content_and_links_in_the_brand(site, sendgrid, clock):
    site.ok("PUT", "/brands/default", {"name": "Teapots", "postal_address": "1 Kiln Lane"})
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 1, "per": "1h"}]}})
    key, eva = site.template(email("Basket", BASKET, format="rich"), sample={"n": 1}), someone()
    for n in range(3):
        site.send(key, eva, data={"n": n})
    later(site, clock, minutes=61)
    _, digest = sendgrid.mails
    for part in (digest.html, digest.text):
        assert re.findall(r"Item (\d) is back.*?/basket/(\d)", part) == [("1", "1"), ("2", "2")]
        assert "Teapots" in part and "1 Kiln Lane" in part


def test_two_senders_with_one_message_each_take_turns(site, sendgrid, clock):
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 1, "per": "1h"}]}})
    shop, other, eva = site.template(email("Shop", **SHOP)), site.template(email("Other")), someone()
    for key in (other, shop, other):
        site.send(key, eva)
    for _ in range(2):
        later(site, clock, minutes=61)
    assert [mail.subject for mail in sendgrid.mails] == ["Other", "Shop", "Other"]


def test_an_open_digest_of_0_1_0_with_two_senders_is_taken_apart(site, sendgrid, clock, monkeypatch):
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 2, "per": "1h"}]}})
    shop, other, eva = site.template(email("Shop", **SHOP)), site.template(email("Other")), someone()
    with monkeypatch.context() as patch:
        patch.setattr(opening, "_key", lambda case, kind: "cap:one-for-all-senders")
        for key in (other, other, shop, other, shop):
            site.send(key, eva)
    later(site, clock, minutes=61)
    told = [(mail.payload["from"]["email"], mail.subject) for mail in sendgrid.mails[2:]]
    assert sorted(told) == [("help@example.com", "Other"), ("shop@example.org", "2 new notifications")]


def test_a_digest_that_0_1_0_sent_shows_as_a_list_of_subjects(site, clock):
    digest = digest_of(site, clock, digesting(site, email("Basket {{ data.n }}", BASKET)), {"n": 1}, {"n": 2})
    with site.db.write() as conn:
        facts = conn.scalar(select(Message.digest).filter_by(id=digest["id"]))
        del facts["frame"]
        conn.execute(update(Message).filter_by(id=digest["id"]).values(digest=facts))
    assert (
        site.message(digest)["content"]["text"]
        == "2 new notifications\n\n- Basket 1\n- Basket 2\n\nUnsubscribe: ••••••"
    )


def test_a_field_that_becomes_secret_is_masked_for_support(site, clock):
    content = email("Basket {{ data.n }}", BASKET, format="rich")
    digest = digest_of(site, clock, key := digesting(site, content), {"n": 918273}, {"n": 918273})
    site.template(content, key, sample={"n": 1}, secret_fields=["n"])
    assert "918273" in str(digest["content"]) and "918273" not in str(site.message(digest)["content"])


def test_other_channels_list_whole_messages_and_cut_no_link(site, clock):
    url = "https://example.com/posts/{{ data.n }}"
    notice = {"title": "Post {{ data.n }}", "body": "Ann replied.", "url": url}
    content = {"inapp": notice, "push": notice, "sms": {"body": f"Ann replied to your post about teapots, see {url}"}}
    rules = [{"channel": channel, "digest": {"window": "5m"}} for channel in content]
    key = site.template(content, channels=rules, sample={"n": 7})
    sms, push = (
        site.ok("POST", f"/templates/{key}/preview", {"channel": each, "digest_count": 9}) for each in ("sms", "push")
    )
    line = "Ann replied to your post about teapots, see https://example.com/posts/7"
    assert sms["body"].split("\n") == ["9 new notifications:", line, line, line, "and 6 more"] and sms["segments"] == 2
    assert (push["body"], push["url"]) == ("\n".join(["Post 7: Ann replied."] * 9), "https://example.com/posts/7")
    inbox = digest_of(
        site, clock, site.template({"inapp": notice}, channels=rules[:1], sample={"n": 7}), {"n": 1}, {"n": 2}
    )
    assert inbox["content"]["body"].split("\n") == [
        f"Post {n}: Ann replied. https://example.com/posts/{n}" for n in (1, 2)
    ]


@pytest.mark.parametrize(
    ("group_by", "shaped"),
    [
        ("post.id", lambda n: {"post": {"id": n}}),
        ("data.post.id", lambda n: {"post": {"id": n}}),
        ("post.id", lambda n: {"post.id": n}),
        ("posts.0", lambda n: {"posts": [n]}),
    ],
)
def test_group_by_follows_a_dotted_path(site, sendgrid, clock, group_by, shaped):
    groups = [shaped(1), shaped(1), shaped(2), shaped(2), {"post": "no object"}, {}]
    digest_of(site, clock, digesting(site, group_by=group_by), *({"n": n, **each} for n, each in enumerate(groups)))
    assert sorted(mail.html for mail in sendgrid.mails) == ["[0][1]", "[2][3]", "[4][5]"]


def test_in_a_language_without_words_it_is_headed_by_its_first_message(site):
    parts = {
        "email": {"subject": "ご注文", "format": "rich", "body": "<p>発送しました</p>"},
        "inapp": {"title": "ご注文", "body": "発送しました"},
        "sms": {"body": "発送しました"},
    }
    key = site.draft(source_locale="ja", content={"ja": parts})
    mail, notice, sms = (
        site.ok("POST", f"/templates/{key}/preview", {"channel": channel, "locale": "ja", "digest_count": 23})
        for channel in parts
    )
    assert mail["subject"] == notice["title"] == "ご注文 (+22)"
    assert "\n+3\n" in mail["text"] and notice["body"].endswith("\n+3")
    assert re.fullmatch(r"(発送しました\n)+\+\d+", sms["body"])
