"""What the editing screens call things."""

from collections.abc import Iterable
from functools import cache

from babel import Locale
from babel.localedata import locale_identifiers

from dashboard.formats import language
from templates_store.locales import normal_locale

FIELDS = {
    "subject": "Subject",
    "preheader": "Preview text",
    "title": "Title",
    "body": "Body",
    "text": "Plain text",
    "url": "Link",
}
STATES = {"current": "Current", "stale": "Stale", "missing": "Missing"}


@cache
def _languages() -> dict[str, str]:
    names = Locale("en").languages
    return dict(
        sorted(
            ((code, names[code]) for code in locale_identifiers() if code.isalpha() and code in names),
            key=lambda pair: pair[1],
        )
    )


def language_names(extra: Iterable[str] = ()) -> dict[str, str]:
    """Every language that has CLDR formats, by name, and then the `extra` locales."""
    return _languages() | {normal_locale(locale): language(locale) for locale in extra}
