"""Reads what is typed or pasted into a search box, and matches it without regard to case or accents."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

import phonenumbers
from sqlalchemy import ColumnElement, SQLColumnExpression, or_, true

from pipeline.base.addresses import parse_email, search_key, visible
from templates_store.base.errors import Invalid

LONGEST_SEARCH = 1000
MOST_ADDRESSES = 5

_WRAPPING = " \"'`„“”‚‘’«»‹›<>*"
_LINK = re.compile(r"\b(?:mailto|tel|sms|callto):([^\s?]+)(?:\?\S*)?", re.IGNORECASE)
_LABEL = re.compile(r"[^\W\d_][^\d:@]{0,30}:\s*(?=\S)")
_NAMED_NUMBER = re.compile(r"(?:[^\W\d_]+[.:]? ){0,3}#?([^\s\d]*\d\S*)")
_EMAIL = re.compile(r"""[^\s<>()\[\],;:"„“”‚‘«»|@]+ ?@ ?[\w.-]*\w""")
_PHONE = re.compile(r"(?<![\w@])\(?\+? ?\(?[0-9][0-9 ()./\u2010-\u2015-]{4,28}[0-9](?![\w@])")


@dataclass(frozen=True)
class SearchText:
    """A search, as `read_search` understood it. An empty one is false, and matches everything."""

    typed: str
    """As given, but for invisible characters and extra spaces."""
    text: str
    """Without the quotes or brackets around it."""
    addresses: tuple[str, ...]
    """The keys of the whole e-mail addresses and phone numbers in it."""
    possible_phones: tuple[str, ...]
    """If it is a phone number without a country code: that number in every country."""

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def address_keys(self) -> list[str]:
        """What to look for in a column of address keys."""
        return [*self.addresses, *self.possible_phones]

    @property
    def readings(self) -> list[str]:
        """What to look for in a column of ids or references: the text whole, then without `Order:` or `order #`."""
        number = _NAMED_NUMBER.fullmatch(self.text)
        found = (self.typed, self.text, _without_label(self.text), number and number[1].rstrip(".,;"))
        return list(dict.fromkeys(filter(None, found)))

    def is_in(self, *texts: str | None) -> bool:
        """Whether one of the texts contains the search, or an address from it."""
        return not self or any(re.search(self._pattern, text) for text in texts if text)

    def within(self, *columns: SQLColumnExpression[str | None]) -> ColumnElement[bool]:
        """`is_in` as an SQL condition. It uses no index, so on a growing table it needs a condition that does."""
        return or_(*(column.regexp_match(self._pattern) for column in columns)) if self else true()

    @property
    def _pattern(self) -> str:
        # As it was typed too, since the key of a sign such as ™ or ½ is several characters that it does not match.
        return "|".join([re.escape(self.text), *map(_any_spelling, (self.text, *self.addresses))])


def read_search(pasted: str | None) -> SearchText:
    if len(pasted or "") > LONGEST_SEARCH:
        raise Invalid(f"A search can be at most {LONGEST_SEARCH:,} characters long.")
    typed = visible((pasted or "").replace("\0", ""))
    text = typed.strip(_WRAPPING) or typed
    unlinked = _LINK.sub(lambda link: f" {unquote(link[1])} ", text).strip()
    emails = [parse_email(each.replace(" ", "").lstrip("'`*")).key for each in _EMAIL.findall(unlinked)]
    numbers = _PHONE.findall(_EMAIL.sub(" ", unlinked))
    addresses = tuple(dict.fromkeys(filter(None, (*emails, *map(_international, numbers)))))[:MOST_ADDRESSES]
    is_national = not addresses and numbers and _without_label(unlinked).rstrip(".,;") == numbers[0].strip()
    return SearchText(typed, text, addresses, _in_every_country(numbers[0]) if is_national else ())


def _without_label(text: str) -> str:
    label = _LABEL.match(text)
    return text[label.end() :].strip(_WRAPPING) if label else text


def _international(written: str) -> str | None:
    digits = re.sub(r"[^+0-9]", "", written)
    try:
        number = phonenumbers.parse(re.sub("^00", "+", digits))
    except phonenumbers.NumberParseException:
        return None
    is_possible = phonenumbers.is_possible_number(number)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if is_possible else None


def _in_every_country(written: str) -> tuple[str, ...]:
    digits = re.sub(r"\D", "", written)
    national = dict.fromkeys((digits, digits.removeprefix("0")))
    codes = phonenumbers.COUNTRY_CODE_TO_REGION_CODE
    return (f"+{digits}", *(f"+{code}{number}" for code in codes for number in national))


def _any_spelling(text: str) -> str:
    """A regular expression for the text in any case and with any accents.

    Python, SQLite and PostgreSQL read it alike. `lower` and `ILIKE` would not do: beyond ASCII, SQLite ignores no case,
    and PostgreSQL does so only in some locales.
    """
    key, spellings = search_key(text), _spellings()
    if not key:
        return re.escape(text)
    marks = "".join({each for each in unicodedata.normalize("NFKD", text) if unicodedata.combining(each)})

    def letter(plain: str) -> str:
        return r"\s+" if plain == " " else f"[{re.escape(plain + spellings.get(plain, ''))}][\u0300-\u036f{marks}]*"

    parts = []
    while key:
        # One character may stand for several, as ß does for ss.
        start = next((key[:size] for size in (3, 2) if key[:size] in spellings), key[0])
        spelt_out = "".join(map(letter, start))
        parts.append(f"(?:{spelt_out}|[{spellings[start]}])" if len(start) > 1 else spelt_out)
        key = key[len(start) :]
    return "".join(parts)


@cache
def _spellings() -> dict[str, str]:
    """By search key, the characters that have it."""
    found: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalnum, map(chr, range(0x10000))):
        if (key := search_key(letter)) and key != letter and (letter.isalpha() or len(key) == 1):
            found[key] += letter
    return dict(found)
