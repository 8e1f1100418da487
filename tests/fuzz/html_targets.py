"""Our passes over HTML, each with what must hold of its result."""

import re
from functools import cache
from html import unescape
from urllib.parse import quote, unquote

from dashboard.admin.content.reviewing.readable import readable
from pipeline.base.tracking_urls import TrackingUrls
from pipeline.tracking.rewriting import with_pixel, with_redirects
from templates_store.base.errors import BrokenTemplate
from templates_store.documents.content import Email
from templates_store.documents.document import parse_document
from templates_store.engine.plain_text import html_to_text, tidy
from templates_store.engine.stylesheets import inline_css
from templates_store.rendering.compiling import compile_document
from templates_store.rendering.digests.entries import DigestEntry, Scale
from templates_store.rendering.digests.starter import starter_digest
from templates_store.rendering.renderer import Renderer, sample_variables
from templates_store.rendering.written_links import MARK, address_in, with_marks, written_links

PAGES = [
    '<p>Hello, <a href="https://example.com/a?b=1&amp;c=2&copy=3">see it</a> or <A HREF=http://example.com/b>this</A></p>',
    "<html><head><style>.x{display:none} @media print{p{color:red}}</style></head><body><div class='x'>Teaser</div>"
    "<table width=600><tr><td style='padding:4px;margin-top:1em'>1</td><td><s>290</s> m<sup>2</sup></td></tr></table>"
    "<a title='a > b' href = 'https://example.com/č'><img src=a.png alt=Cup></a></body></html>",
    '<!--[if mso]><v:roundrect href="https://example.com/go">Go</v:roundrect><![endif]--><ol start="3">'
    '<li value="4"><a href="mailto:a@example.com">Write</a></li><li><a data-untracked href="https://example.com/">x</a>'
    '</li></ol><area href="https://example.com/map"><pre> a\n b</pre><ul><li>One<br>two</li></ul><hr>',
]
TEMPLATES = [
    *PAGES,
    '<h1>Hi {{ recipient.name }}</h1>{% if data.url %}<p><a href="{{ data.url }}" data-button>Go</a></p>{% endif %}',
    '<table>{% for each in data.items %}<tr><td colspan="2"><a href="https://example.com/{{ each }}">{{ each }}</a>'
    '</td></tr>{% endfor %}</table>{# note #}{% raw %}<a href="https://example.com/{{x}}">y</a>{% endraw %}'
    '<img src="https://example.com/a.png" width="300" alt="A"><blockquote>Said</blockquote>',
]
MJML = [
    '<mjml><mj-head><mj-style inline="inline">.a{color:red}</mj-style><mj-attributes><mj-all padding="0" />'
    '</mj-attributes></mj-head><mj-body><mj-section><mj-column width="50%"><mj-text css-class="a">Hi '
    '{{ recipient.name }}</mj-text>{% if data.url %}<mj-button href="{{ data.url }}">Go</mj-button>{% endif %}'
    '<mj-image src="https://example.com/a.png" width="100px" /></mj-column></mj-section></mj-body></mjml>'
]
MARKUP = [
    *("<a ", "<a>", "</a>", " href=", 'href="https://example.com/"', '<a href="https://example.com/">', '"', "'", "<"),
    *(">", "<!--", "-->", "<p>", "<div>", "<table>", "<tr>", "<td>", "<ol>", "<li>", "<s>", "<sup>", "<pre>", "<img "),
    *("<style>", "</style>", "<style>a{display:none}</style>", "</body>", "<script>", "<![", "<?", "<!", "&#", "&amp;"),
    *("&#0;", "&#xd800;", "&#1;", "@media{", "(", " (", " ", "a ", "\n", " style=", "margin-top:", "9" * 12, "!", ";"),
]
TAGS = ["{{", "}}", "{%", "%}", "{#", "#}", "{{ data.url }}", "{% raw %}", "{% endraw %}", "{% if 1 %}", "{% endif %}"]
MJML_TAGS = ["<mj-text>", "</mj-text>", "<mj-section>", "<mj-column>", "<mj-raw>", "<mj-style>", "<mj-", "<mj-a/>"]
DATA = {"url": "https://example.com/?a=1&b=2", "items": ["a b", "č"]}
_URLS = TrackingUrls("https://zvonek.example", ["a key"])
_CLICK = re.compile(r'"https://zvonek\.example/click/([^"]+)"')


def _redirected(marked):
    return with_redirects(marked, lambda mark: ("key", 1, mark), _URLS.click_urls("msg_1"))


def assert_only_links_differ(before, after):
    """Walks both texts. Where one has a redirect, the other must have an `href` that leads to the same place."""
    assert MARK not in after
    *pieces, last = _CLICK.split(after)
    at = 0
    for same, token in zip(pieces[::2], pieces[1::2], strict=True):
        assert before.startswith(same, at)
        assert re.search(r"(?i)href\s*=\s*\Z", same[-2000:])
        value = re.compile(r""""[^"]*"|'[^']*'|[^\s>]+""").match(before, at + len(same))
        target = _URLS.read_click(token).target
        assert unquote(target) == unquote(quote(address_in(value[0]), safe="%", errors="replace"))
        assert re.fullmatch(r"(?i)https?://[!-~]+", target)
        at = value.end()
    assert before[at:] == last
    return "links rewritten" if pieces else "no link to rewrite"


def links(html):
    with_one = with_pixel(html, "https://zvonek.example/open/1")
    assert re.sub(r'<img src="https://zvonek\.example/open/1"[^>]*>', "", with_one, count=1) == html
    return assert_only_links_differ(html, _redirected(with_marks(html, lambda href: "1")))


def text_part(html):
    text = tidy(html_to_text(html))
    assert len(text) <= 100 * len(html) + 1000
    assert not re.search(r"zv[0-9a-f]{8}w", text)
    return "text" if text else "empty"


def inlined_styles(html):
    styled = inline_css(html, "a, td {color: red}")
    assert unescape(styled).count("<") >= html.count("<")
    assert inline_css(html, "no-such-tag {color: red}") == html
    return "styled" if styled != html else "nothing matched"


def digest_entry(html):
    scale = Scale(())
    DigestEntry.of("Subject", html, "Text", scale).within(300, scale, "#000000")
    return "shown"


def without_code(source):
    (shown,) = readable([source], is_markup=True)
    return "text" if shown else "empty"


def starter(source):
    body = starter_digest("email", Email(subject="Hi", body=source.replace("\0", "")), "en")["body"]
    return "reads each event" if "event.data" in body else "has no data"


def printed_in_a_link(value):
    """`value` is an event's, so it is escaped, and may be no script."""
    html = _link_renderer().render("email", "en", sample_variables({"url": value}, "en")).fields["html"]
    assert html.count("<") == 2
    assert not re.match(r"(?i)[\0- ]*javascript:", re.sub(r"[\t\r\n]", "", html.partition('"')[2]))
    return "defused" if '"#' in html else "kept"


@cache
def _link_renderer():
    document = parse_document(
        {"content": {"en": {"email": {"subject": "Hi", "body": '<a href="{{ data.url }}"></a>'}}}}
    )
    return Renderer(document, compile_document(document))


def mail_in(format):
    def compiled_and_tracked(body):
        email = {"subject": "Hi", "body": body.replace("\0", ""), "format": format}
        document, variables = parse_document({"content": {"en": {"email": email}}}), sample_variables(DATA, "en")
        try:
            renderer = Renderer(document, compile_document(document))
            html = renderer.render("email", "en", variables).fields["html"]
        except BrokenTemplate:
            return "refused"
        marked = written_links(renderer).renderer.render("email", "en", variables).fields
        assert MARK not in marked["text"]
        return assert_only_links_differ(html, _redirected(marked["html"]))

    return compiled_and_tracked
