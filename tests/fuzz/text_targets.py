"""The parsers that take one text and need no database. Each may refuse it only in its own, expected way."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from html import unescape
from typing import NamedTuple

from dashboard.web.forms.numbers import read_number as read_typed_number
from pipeline.base.addresses import parse_address
from pipeline.base.languages import read_locale
from pipeline.base.search_text import LONGEST_SEARCH, read_search
from pipeline.base.settings import parse_rate
from pipeline.imports import cells, dates
from pipeline.imports.records import read_rows
from pipeline.providers.bounce_codes import bounce_kind
from pipeline.providers.chat import formats
from pipeline.providers.chat.posts import Post
from pipeline.providers.event_fields import event_time, site_of
from pipeline.tracking.bounce_mail.findings import read_mail
from pipeline.webhooks.urls import RefusedUrl, parse_url
from templates_store.base.durations import parse_duration
from templates_store.base.errors import UserError
from templates_store.conditions.values import read_date, read_number
from templates_store.engine.date_patterns import as_meant
from templates_store.engine.masking import mask_codes
from templates_store.translations import csv_file, po
from templates_store.translations.entries import TranslationEntry
from tests.fuzz import html_targets as html
from tests.pipeline.tracking.bounce_mail import mails


class Target(NamedTuple):
    check: Callable[[str], str]
    examples: list[str]
    fragments: list[str]
    cost: int = 1


SEARCHES = [
    *("Eva Nováková", "eva@example.com", '"Nováková, Eva" <Eva@Example.com>', "mailto:eva%40example.com?subject=Hi"),
    *("+420 601 123 456", "Tel: (601) 123-456", "order #A-1042", "<msg_" + "0" * 32 + "@example.com>", "Straße", "eva"),
]
SEARCH_FRAGMENTS = ["@", " @ ", "a.", "tel:", "mailto:", "%00", "%ff", "+", "00", "1 ", "ss", "ffi", "\u0301", " ", "a"]
BOUNCES = [
    *(shape("550 5.1.1 No such user") for shape in mails.SHAPES),
    mails.report(f"Feedback-Type: abuse\nOriginal-Rcpt-To: {mails.EVA}\n", kind="feedback-report"),
]
MAIL_FRAGMENTS = [
    *("\n", "\n\n", "\n ", "--b\n", "--b--\n", "<", "a@", "a.", " ", "-", ">", "(", '"', ";", "550 ", "5.1.1 ", "<!["),
    *(
        "Content-Type: message/rfc822\n\n",
        'Content-Type: multipart/mixed; boundary="b"\n\n--b\n',
        "=?utf-8?b?",
        "=?x?q?=ff?=",
    ),
    *("Content-Transfer-Encoding: base64\n", "; charset=utf-16", "; charset=idna", "; charset*=x''%00", "<msg_", "&#"),
    mails.block("5.1.1"),
]
_ENTRIES = [TranslationEntry("template:a:email.subject", "A", 'Hi, "{{ data.a }}"\n', "=Ahoj", "stale")] * 2


def search_text(pasted):
    try:
        sought = read_search(pasted)
    except UserError:
        assert len(pasted) > LONGEST_SEARCH
        return "too long"
    assert sought.is_in(sought.text)
    assert "\0" not in "".join([*sought.readings, *sought.address_keys])
    return "address" if sought.address_keys else "words"


def bounce_mail(text):
    findings = read_mail(text.encode()).findings
    return "address found" if any(each.address for each in findings) else "no address"


def chat_post(text):
    post = Post.of({"title": text.partition("\n")[0], "body": text, "url": text})
    assert "<" not in formats.slack(post)["text"]
    formats.teams(post)
    for markdown in (formats.discord(post)["content"], formats.mattermost(post)["text"]):
        words = re.sub(r"(?i)<https?://[^\s<>]+>", " ", markdown)
        assert not re.search(r"(?<![A-Za-z0-9])@\w|(?<!\\)[<\[`]", words)
    for widget in formats.google_chat(post)["cardsV2"][0]["card"]["sections"][0]["widgets"]:
        markup = widget["textParagraph"]["text"]
        assert "<" not in re.sub(r'</?b>|<br>|<a href="[^"<>]*">|</a>', "", markup)
        assert unescape(markup)
    return "posted"


def duration_or_rate(text):
    with suppress(ValueError):
        rate = parse_rate(text)
        assert rate.messages > 0 and rate.per / rate.messages >= timedelta()
        return "rate"
    with suppress(ValueError):
        assert timedelta() <= parse_duration(text) <= timedelta(days=3650)
        return "duration"
    return "refused"


def number_or_date(text):
    assert event_time(text).tzinfo
    with suppress(ValueError):
        assert read_typed_number(text).is_finite()
    if moment := dates.moment(text):
        assert moment.timestamp() >= 0
    return "date" if read_date(text) or moment else "neither" if read_number(text) is None else "number"


def date_pattern(pattern):
    with suppress(ValueError, KeyError):
        as_meant(pattern)
        return "read"
    return "refused"


def list_rows(text):
    rows = list(read_rows(text.splitlines(keepends=True), ","))
    assert cells.plain(cells.as_text(f"+{text}x")) == f"+{text}x"
    cells.plain(cells.as_text(text))
    return "a row refused" if any(row.problem for row in rows) else "read"


def address(text):
    key = parse_address(text).key
    assert key is None or (parse_address(key).key == key and "\0" not in key)
    return "usable" if key else "refused"


def url(text):
    assert "?" not in site_of(text)
    try:
        assert parse_url(text, []).scheme == "https"
    except RefusedUrl:
        return "refused"
    return "taken"


def locale(text):
    with suppress(ValueError):
        read_locale(text).encode("ascii")
        return "read"
    return "refused"


def server_reply(text):
    mask_codes(text)
    return bounce_kind(text)


def translations_in(format):
    def read(text):
        try:
            return "entries" if format.read("zvonek-cs", text.encode()).entries else "no entries"
        except UserError:
            return "refused"

    return read


TARGETS = {
    "link rewriting": Target(html.links, html.PAGES, html.MARKUP),
    "text part": Target(html.text_part, html.PAGES, html.MARKUP),
    "inlined styles": Target(html.inlined_styles, html.PAGES, html.MARKUP),
    "digest entry": Target(html.digest_entry, html.PAGES, html.MARKUP),
    "text without code": Target(html.without_code, html.TEMPLATES, html.MARKUP + html.TAGS),
    "digest starter": Target(html.starter, html.TEMPLATES, ["<body>", "<html>", *html.TAGS]),
    "printed link": Target(
        html.printed_in_a_link,
        ["https://example.com/?a=b&c=data:text", " Java\tScript:alert(1)"],
        ["=", " ", "\x01", "java", "script:", "data:text", "= "],
    ),
    "html mail": Target(html.mail_in("html"), html.TEMPLATES, html.MARKUP + html.TAGS, 4),
    "rich mail": Target(html.mail_in("rich"), html.TEMPLATES, html.MARKUP + html.TAGS, 4),
    "mjml mail": Target(html.mail_in("mjml"), html.MJML, html.MARKUP + html.TAGS + html.MJML_TAGS, 4),
    "search text": Target(search_text, SEARCHES, SEARCH_FRAGMENTS, 2),
    "bounce mail": Target(bounce_mail, BOUNCES, MAIL_FRAGMENTS),
    "chat post": Target(
        chat_post,
        ["Hi @all, see https://example.com/a_(b).\n# 1. *x* <!channel> [a](b) :smile:", "https://example.com/?a=<b>"],
        ["@here", "<at>", "http://a", "https://", ".", ":a", "\n", " ", "`", "{{", "1.", "<@1>"],
    ),
    "duration or rate": Target(duration_or_rate, ["10m", "1.5 h", "3650d", "100/1s", "14 / 0.5m"], [*"09./smhd "]),
    "number or date": Target(
        number_or_date,
        [
            "1 290,50 Kč",
            "$1,290.5",
            "-12%",
            "28. 3. 2026 8:05 pm",
            "2026-03-28T08:00:00+01:00",
            "46109.5",
            "1774684800",
        ],
        [*"019 .,-/:'TZe", "0001-01-01", "9999", "+23:59", "Mar ", " UTC"],
    ),
    "date pattern": Target(date_pattern, ["d. M. yyyy 'at' HH:mm", "%d %B %Y", "DD [of] MMMM h:mm A"], [*"adMb'[]% "]),
    "list rows": Target(list_rows, ['email,note\r\neva@example.com,"a ""b""\nc"\n=1,\'+2\n'], [*"\",\n\r'= 1"]),
    "address": Target(
        address,
        ["Eva.N+x@Example.com", "žofie@příklad.cz", "a@xn--pklad-zsa96e.cz", "+420 601 123 456", "00420601123456"],
        ["@", ".", "a.", "xn--", "-", "+", "(0)", "1", " ", '"', "ü"],
    ),
    "url": Target(url, ["https://shop.example.com:8443/a?b=c", "https://[::1]/"], ["a.", "@", ":", "/", "1", " "]),
    "locale": Target(locale, ["cs_CZ.UTF-8", "zh-Hant-TW", "en-US,en;q=0.9", "Czech"], ["-", "_", "-aa", "@", " "]),
    "server reply": Target(
        server_reply, ["550 5.1.1 No such user", "452 full, code 123456"], ["5.", "1", " ", "a", "-"]
    ),
    "PO file": Target(
        translations_in(po),
        [po.write("cs", _ENTRIES).decode()],
        ['"', "\\", "\n", '""\n', "#~ ", "#, ", "#: ", 'msgid ""\n', 'msgid_plural "a"\n', 'msgstr[9] "a"\n', " "],
    ),
    "translations as CSV": Target(translations_in(csv_file), [csv_file.write("cs", _ENTRIES).decode()], [*"\",;\n'("]),
}
