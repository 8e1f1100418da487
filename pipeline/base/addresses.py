"""Parses e-mail addresses and phone numbers, and gives each a key that all its spellings share."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

import phonenumbers
from email_validator import validate_email
from email_validator.rfc_constants import CASE_INSENSITIVE_MAILBOX_NAMES

LONGEST = 320
# Soft hyphens, zero-width characters and direction marks, which come along when an address is copied.
_INVISIBLE = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_PLAIN_EMAIL = re.compile(r"([\w+-]+(?:\.[\w+-]+)*)@([A-Za-z0-9.-]+)", re.ASCII)
_LONGEST_PLAIN_LOCAL = 64


class Address(NamedTuple):
    text: str
    key: str | None
    """None when the address is unusable."""
    problem: str = ""


class _Domain(NamedTuple):
    normalized: str
    ascii: str


def visible(text: str) -> str:
    """Returns a text as a person sees it: without invisible characters, and with only ordinary spaces."""
    return " ".join(_INVISIBLE.sub("", text).split())


def as_seen(written: str) -> str:
    return visible(written)[:LONGEST]


def parse_email(written: str) -> Address:
    written = as_seen(written)
    # The library spends most of its time on the domain, which many addresses share.
    if (plain := _PLAIN_EMAIL.fullmatch(written)) and (domain := _checked_domain(plain[2])):
        local, in_small = plain[1], plain[1].lower()
        if len(local) <= _LONGEST_PLAIN_LOCAL and in_small not in CASE_INSENSITIVE_MAILBOX_NAMES:
            return Address(f"{local}@{domain.normalized}", f"{in_small}@{domain.ascii}")
    return _checked_email(written)


@lru_cache(4096)
def _checked_domain(written: str) -> _Domain | None:
    """None unless the domain is usable, and short enough to be so after any plain local part."""
    address = _checked_email(f"{'a' * _LONGEST_PLAIN_LOCAL}@{written}")
    return _Domain(domain_of(address.text), domain_of(address.key)) if address.key else None


def _checked_email(written: str) -> Address:
    try:
        checked = validate_email(written, check_deliverability=False, test_environment=True)
    except ValueError as error:
        return Address(written, None, f"not an e-mail address. {error}")
    return Address(checked.normalized, f"{checked.local_part.lower()}@{checked.ascii_domain}")


def parse_phone(written: str) -> Address:
    written = as_seen(written)
    international = "+" + written[2:] if written.startswith("00") else written
    try:
        number = phonenumbers.parse(international)
    except phonenumbers.NumberParseException:
        number = None
    if not number or not phonenumbers.is_possible_number(number) or any(map(str.isalpha, written)):
        return Address(written, None, "not a phone number with its country code, such as +420601123456")
    e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return Address(e164, e164)


def parse_address(written: str) -> Address:
    """Parses an e-mail address or a phone number, whichever the text looks like."""
    is_phone = "@" not in written and as_seen(written)[:1] in tuple("+0123456789")
    return parse_phone(written) if is_phone else parse_email(written)


def wire_email(address: str, key: str) -> str:
    """The address to hand to a provider: the local part as given, since its case may matter, and an ASCII domain."""
    return f"{address.rpartition('@')[0]}@{domain_of(key)}"


def domain_of(key: str | None) -> str:
    return key.rpartition("@")[2] if key and "@" in key else ""


def address_hash(key: str) -> str:
    """Hashes an address's key. It is unsalted because it must still match after an erasure or a new secret key."""
    return hashlib.sha256(key.encode()).hexdigest()


def search_key(text: str) -> str:
    """Normalises text for searching: no case, diacritics or extra spaces."""
    if not text.isascii():
        text = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text)))
    return " ".join(text.casefold().split())[:LONGEST]
