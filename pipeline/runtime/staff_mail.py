"""Mails a member of staff. It bypasses the pipeline, which stores data and may be paused."""

import logging

from pipeline.base.addresses import domain_of
from pipeline.base.settings import CAPTURE
from pipeline.providers.protocol import OutboundMessage, Provider
from pipeline.runtime.service import Service

log = logging.getLogger(__name__)


def mail_providers(service: Service) -> list[Provider]:
    return [provider for provider in service.providers["email"] if provider.name != CAPTURE]


def send_staff_mail(service: Service, mail: OutboundMessage) -> bool:
    """Returns whether a provider took it."""
    allowed = service.settings.allow_list
    if allowed and not {mail.address, f"@{domain_of(mail.address)}"} & set(allowed):
        return False
    for provider in mail_providers(service):
        outcome = provider.send(mail).outcome
        if outcome == "accepted":
            return True
        log.warning("%s did not take a mail for a member of staff: %s", provider.name, outcome)
        if outcome not in ("retry", "denied"):
            break
    return False
