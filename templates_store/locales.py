"""Locale spelling and fallback."""

import re
from collections.abc import Container
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.localedata import locale_identifiers


def normal_locale(text: str) -> str:
    """`cs_CZ`, `CS-cz` and `cs-CZ` are one locale, spelled `cs-cz`."""
    return text.strip().lower().replace("_", "-")


def checked_locale(text: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}", normal_locale(text)):
        raise ValueError(f"{text[:40]!r} is not a locale; write one like en or cs-CZ")
    return text


def choose_locale(wanted: str | None, available: Container[str], source: str) -> str:
    """The wanted locale, else ever shorter forms of it, else the source locale."""
    candidate = normal_locale(wanted or "")
    while candidate and candidate not in available:
        candidate = candidate.rpartition("-")[0]
    return candidate or normal_locale(source)


@lru_cache(1024)
def babel_locale(locale: str) -> Locale:
    """The nearest locale that CLDR knows, and English for a language that it does not."""
    candidate = normal_locale(locale)
    while candidate:
        try:
            return Locale.parse(candidate, sep="-")
        except (ValueError, UnknownLocaleError):
            candidate = candidate.rpartition("-")[0]
    return Locale("en")


def direction(locale: str) -> str:
    return babel_locale(locale).text_direction


def start_side(locale: str) -> str:
    return "right" if direction(locale) == "rtl" else "left"


def language_tag(locale: str) -> str:
    """The usual spelling, as in `cs-CZ`."""
    language, *rest = normal_locale(locale).split("-")
    return "-".join([language, *(each.upper() if len(each) == 2 else each.title() for each in rest)])


@cache
def languages() -> dict[str, str]:
    """The English name of every language that CLDR has formats for, by code, in order of name."""
    known = set(locale_identifiers())
    named = sorted((name, code) for code, name in Locale("en").languages.items() if code.isalpha() and code in known)
    return {code: name for name, code in named}
