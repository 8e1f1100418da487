"""Reads the identities, an address or a domain each, as which SES lets us send."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from pipeline.providers.event_fields import list_at, text_at, value_at
from pipeline.providers.http import Response
from pipeline.providers.list_calls import ListError, patient_call
from pipeline.providers.protocol import DkimKey
from pipeline.providers.ses.api import SesApi, error_type, failure, is_absent

# SES takes one such call a second.
LONGEST_WAIT = 1


def is_unverified(api: SesApi, address: str) -> bool:
    """False also if that cannot be found out."""
    with suppress(ListError):
        return not _is_verified(_identity(api, [*_with_parents(address.rpartition("@")[2]), address], is_absent)[1])
    return False


def dkim_keys(api: SesApi, domain: str) -> list[DkimKey] | None:
    try:
        owner, identity = _identity(api, _with_parents(domain), _is_absent_or_hidden)
    except ListError:
        return None
    dkim = value_at(identity, "DkimAttributes")
    is_own_key = text_at(dkim, "SigningAttributesOrigin") == "EXTERNAL"
    zone = text_at(dkim, "SigningHostedZone") or "dkim.amazonses.com"
    return [
        DkimKey(token, owner, 'TXT "p=PUBLIC-KEY"' if is_own_key else f"CNAME {token}.{zone}.")
        for token in list_at(dkim, "Tokens")
        if isinstance(token, str)
    ]


def _with_parents(domain: str) -> list[str]:
    """A domain's identity covers its subdomains."""
    labels = domain.split(".")
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]


def _identity(api: SesApi, names: list[str], is_none: Callable[[Response], bool]) -> tuple[str, Any]:
    """The first of these that is verified, or else the first that exists."""
    existing = []
    for name in names:
        request = partial(api.request, "GET", f"/v2/email/identities/{quote(name, safe='')}")
        response = patient_call(request, failure, LONGEST_WAIT, is_none)
        if _is_verified(response.json()):
            return name, response.json()
        if not is_none(response):
            existing.append((name, response.json()))
    return next(iter(existing), ("", None))


def _is_absent_or_hidden(response: Response) -> bool:
    return is_absent(response) or error_type(response) == "AccessDeniedException"


def _is_verified(identity: Any) -> bool:
    return value_at(identity, "VerifiedForSendingStatus") is True
