"""Mails a member of staff. It bypasses the pipeline, which stores data and may be paused."""

import logging

from pipeline.base.addresses import domain_of
from pipeline.base.settings import CAPTURE
from pipeline.providers.protocol import OutboundMessage, Provider, SendOutcome
from pipeline.runtime.service import Service

NOT_NOW = ("retry", "denied")
"""The outcomes after which a mail has surely not gone, and still may."""
log = logging.getLogger(__name__)


def mail_providers(service: Service) -> list[Provider]:
    return [provider for provider in service.providers["email"] if provider.name != CAPTURE]


def send_staff_mail(service: Service, mail: OutboundMessage) -> bool:
    """Returns whether a provider took it."""
    return offer_staff_mail(service, mail) == "accepted"


def offer_staff_mail(service: Service, mail: OutboundMessage) -> SendOutcome | None:
    """Returns the outcome at the last provider that was asked, if any was."""
    allowed = service.settings.allow_list
    if allowed and not {mail.address, f"@{domain_of(mail.address)}"} & set(allowed):
        return None
    outcome: SendOutcome | None = None
    for provider in mail_providers(service):
        outcome = provider.send(mail).outcome
        if outcome == "accepted":
            break
        log.warning("%s did not take a mail for a member of staff: %s", provider.name, outcome)
        if outcome not in NOT_NOW:
            break
    return outcome
