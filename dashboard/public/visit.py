"""The guard, language and page frame of the pages that recipients reach by a signed link."""

from typing import Any, cast

from flask import Response, current_app, g, make_response, render_template, request
from sqlalchemy import Connection

from dashboard.public.limits import PerMinute
from dashboard.web.context import service
from dashboard.web.guards import Guard
from dashboard.web.headers import PAGE_POLICY
from pipeline.base.links import NOBODY, Link
from pipeline.support.self_service import LinkHolder
from templates_store.base.models import DEFAULT_BRAND
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import get_brand, has_several_brands
from templates_store.documents.catalogues import LANGUAGES, own_name
from templates_store.documents.content import has_tags, split_mailbox
from templates_store.documents.locales import direction, language_tag, normal_locale
from templates_store.documents.wording import Wording, languages_of, load_words, present_words

REQUESTS_A_MINUTE = 60
MOST_BROWSER_LOCALES = 10

HEADERS = {
    # The brand's logo lives elsewhere, and must not learn the link.
    "Content-Security-Policy": PAGE_POLICY.replace("img-src 'self'", "img-src https: 'self'"),
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


def signed_link(*, unsubscribes: bool) -> Guard:
    """Requires a valid link, which is the only credential. No cookie is read, so there is no request to forge."""

    def check() -> Response | None:
        link = service().links.read((request.view_args or {})["token"])
        if link and unsubscribes and link.handle != NOBODY and not (link.channel and link.categories):
            link = None
        g.link = link
        # A mailbox provider posts for thousands of people from a few addresses, and may not try again.
        if link and unsubscribes and request.method == "POST":
            return None
        limit = current_app.extensions.setdefault("link_limit", PerMinute(REQUESTS_A_MINUTE))
        if not limit.allows(link.handle if link else f"from {request.remote_addr}"):
            page = _render("public/notice.html", name="busy", most=REQUESTS_A_MINUTE)
            return make_response(page, 429, HEADERS | {"Retry-After": "60"})
        if link:
            return None
        with service().db.read() as conn:
            greet(conn, None)
        return notice("damaged", 404)

    return Guard("signed_link", check)


def visiting_link() -> Link:
    return cast(Link, g.link)


def greet(conn: Connection, holder: LinkHolder | None) -> None:
    """Loads the words and the visitor's locale. Until then a page has the built-in words, in the browser's language."""
    g.words = load_words(conn)
    # The link of a merged recipient learns nothing about the one who remains, not even their language.
    g.recipient_locale = holder.recipient.locale if holder and not holder.may_only_refuse else None


def wording() -> Wording:
    """In the language they picked on the page, else the one their app gave, else their browser's."""
    words = g.get("words") or present_words({})
    picked = request.args.get("lang")
    wanted = [picked if picked in languages_of(words) else None, g.get("recipient_locale"), *browser_locales()]
    return Wording.for_reader(words, *wanted)


def visitor_locale() -> str:
    """For the names that staff gave, which may exist in a locale in which the pages do not."""
    language, given = wording().language, g.get("recipient_locale")
    return normal_locale(given) if given and request.args.get("lang") != language else language


def browser_locales() -> list[str]:
    return [locale[:35] for locale, quality in request.accept_languages[:MOST_BROWSER_LOCALES] if quality]


def show(page: str, status: int = 200, **values: Any) -> Response:
    languages = {language: own_name(language) for language in (*LANGUAGES, wording().language)}
    return make_response(_render(page, brand=_brand(), languages=languages, **values), status, HEADERS)


def _brand() -> Brand | None:
    """None for a damaged link where there are several, since its holder may never have heard of the default one."""
    with service().db.read() as conn:
        if not g.get("link") and has_several_brands(conn):
            return None
        brand = get_brand(conn, g.link.brand if g.get("link") else DEFAULT_BRAND)
    if not brand.name and (sender := brand.sender or service().settings.email_from) and not has_tags(sender):
        return brand.model_copy(update={"name": split_mailbox(sender)[0]})
    return brand


def notice(name: str, status: int = 200) -> Response:
    return show("public/notice.html", status, name=name)


def explain_faults(response: Response) -> Response:
    """Puts the visitor's words in place of the staff's error page. It must not need the database."""
    if response.status_code >= 400 and response.mimetype == "text/html" and not g.get("is_explained"):
        response.set_data(_render("public/notice.html", name="fault"))
        response.headers.update(HEADERS)
    return response


def _render(page: str, **values: Any) -> str:
    say = wording()
    html = render_template(page, say=say, tag=language_tag(say.language), direction=direction(say.language), **values)
    g.is_explained = True
    return html
