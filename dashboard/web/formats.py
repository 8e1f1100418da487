"""The filters and globals of page templates: times in the reader's zone, numbers and words."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from babel.dates import format_timedelta
from flask import Flask, request, url_for
from flask_login import current_user
from markupsafe import Markup

from dashboard.web import wording
from dashboard.web.context import member, service
from pipeline.base import clock
from pipeline.base.words import count_of, span
from templates_store.documents.channels import CHANNEL_SPECS
from templates_store.documents.locales import normal_locale


def reader_zone() -> ZoneInfo:
    return member().zone if current_user.is_authenticated else clock.zone(None)


def when(moment: datetime | None, seconds: bool = False) -> Markup:
    if moment is None:
        return Markup("")
    local = moment.astimezone(reader_zone())
    year = "" if local.year == clock.now().year else f" {local.year}"
    text = f"{local.day} {local:%b}{year}, {local:%H:%M:%S}"
    title = f"{local:%A %d %B %Y, %H:%M:%S} ({reader_zone().key})"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        local.isoformat(), title, text if seconds else text[:-3]
    )


def ago(moment: datetime) -> Markup:
    """A time as its distance from now, which the page's script keeps true."""
    distance = moment - clock.now()
    text = format_timedelta(distance, threshold=1.5, add_direction=True, locale="en")
    return Markup('<time datetime="{}" data-ago>{}</time>').format(
        moment.isoformat(), "just now" if abs(distance.total_seconds()) < 5 else text
    )


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "–"


def language(locale: str) -> str:
    try:
        return Locale.parse(normal_locale(locale), sep="-").get_display_name("en") or locale
    except (ValueError, UnknownLocaleError):
        return locale


def this_url(**changes: Any) -> str:
    """This page with some query arguments changed; None takes one out."""
    query = {name: value for name, value in request.args.items() if not name.startswith("_") and name != "endpoint"}
    return url_for(request.endpoint or "", **{**query, **(request.view_args or {}), **changes})


def is_capturing() -> bool:
    return not service().settings.real_providers


def is_testing() -> bool:
    return service().settings.testing


def register(app: Flask) -> None:
    # With `trim_blocks` as well, a line that ends in a tag would run into the words of the next.
    app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        when=when, ago=ago, span=span, count_of=count_of, share=share, language=language, number="{:,}".format
    )
    app.jinja_env.globals.update(
        wording=wording,
        channel_specs=CHANNEL_SPECS,
        me=current_user,
        reader_zone=reader_zone,
        this_url=this_url,
        is_capturing=is_capturing,
        is_testing=is_testing,
        clock=clock,
    )
