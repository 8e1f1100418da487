"""The rules, in the order in which they apply. The first that has something to say decides."""

from collections.abc import Callable
from datetime import datetime

from pipeline.intake.recipients import ADDRESS_FIELDS
from pipeline.rules.case import Case
from pipeline.rules.verdict import SEND, Verdict

Rule = Callable[[Case, datetime], Verdict | None]


def cancelled(case: Case, now: datetime) -> Verdict | None:
    return Verdict("skip", "cancelled") if case.event.cancelled_at or not case.recipient else None


def expired(case: Case, now: datetime) -> Verdict | None:
    return Verdict("skip", "expired", detail=case.message.detail) if now >= case.message.expires_at else None


def unreachable(case: Case, now: datetime) -> Verdict | None:
    channel = case.message.channel
    if not case.has_provider:
        return Verdict("skip", "no_provider")
    if (channel == "push" and not case.device) or (channel in ADDRESS_FIELDS and not case.address):
        return Verdict("skip", "no_address")
    return Verdict("skip", "invalid_address") if channel in ADDRESS_FIELDS and not case.address_key else None


def suppressed(case: Case, now: datetime) -> Verdict | None:
    if case.suppression == "opt_out" and case.message.channel == "email" and case.live.document.mandatory:
        return None
    return Verdict("skip", "suppressed") if case.suppression else None


RULES: tuple[Rule, ...] = (cancelled, expired, unreachable, suppressed)


def decide(case: Case, now: datetime) -> Verdict:
    for rule in RULES:
        if verdict := rule(case, now):
            return verdict
    return SEND
