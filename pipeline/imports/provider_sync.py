"""Imports the providers' own suppression lists."""

from collections.abc import Iterator

from pipeline.base import clock
from pipeline.base.addresses import parse_email
from pipeline.base.db import storable
from pipeline.base.settings import BadSetting
from pipeline.imports.dates import moment
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.providers.suppression_lists import ListedAddress
from pipeline.recipients.suppressions import Evidence, suppress_all
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import UserError


def sync(service: Service, actor: str) -> Iterator[tuple[str, int, int]]:
    """Yields each list's name, its length, and how many of its addresses were new. Safe to repeat or interrupt."""
    if not (by_provider := service.suppression_lists()):
        raise BadSetting("ZVONEK_EMAIL_PROVIDERS names no provider that keeps lists, so there are none to pull.")
    problems = []
    for provider, lists in by_provider.items():
        label = PROVIDER_SPECS[provider].label
        with service.db.write() as conn:
            audit.record(conn, actor, Action.SUPPRESSIONS_PULLED, label)
        try:
            for name, pages in lists.read():
                yield f"{label}, {name}" if len(by_provider) > 1 else name, *_pull(service, provider, pages)
        except UserError as error:
            # One provider's outage must not keep the others' opt-outs from us.
            problems.append(error.message)
    if problems:
        raise UserError(" ".join(problems))


def _pull(service: Service, provider: str, pages: Iterator[list[ListedAddress]]) -> tuple[int, int]:
    listed = new = 0
    for page in pages:
        with service.db.write() as conn:
            new += suppress_all(conn, sorted(_evidence(provider, page), key=lambda each: each[0]))
        listed += len(page)
    return listed, new


def _evidence(provider: str, page: list[ListedAddress]) -> Iterator[tuple[str, Evidence]]:
    for each in page:
        if key := parse_email(each.address).key:
            yield key, Evidence(each.reason, moment(each.listed_at) or clock.now(), provider, storable(each.note, 1000))
