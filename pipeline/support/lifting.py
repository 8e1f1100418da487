"""Lifts suppressions, here and at the providers that keep lists of their own and would go on dropping the mail."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select

from pipeline.base.addresses import wire_email
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from pipeline.models.tracking import Suppression
from pipeline.providers.suppression_lists import ListedReason
from pipeline.recipients.erased_addresses import erased_among
from pipeline.recipients.mentions import Mentions
from pipeline.recipients.suppressions import SuppressionFilter, get_suppressions, key_of, lift_locked, other_reasons
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from templates_store.base.orm import among, rows

TOGETHER_LIMIT = 2000
# A complaint or an opt-out is a person's own word, which no incident causes.
LIFTED_TOGETHER = ("hard_bounce", "soft_bounces", "manual")

_MAY_GO_TOGETHER = (Suppression.reason.in_(LIFTED_TOGETHER), Suppression.address.is_not(None))
_BOUNCES = {"hard_bounce", "soft_bounces"}
_OWN_WORD: tuple[ListedReason, ...] = ("complaint", "opt_out")


@dataclass(frozen=True)
class Lifted:
    count: int
    remaining: list[Suppression]
    """The other reasons that still hold for the same addresses."""
    at_providers: dict[str, str | None]
    """For each provider that was asked to lift them too: None, or why it may still hold an address."""

    @property
    def problem(self) -> str | None:
        return next(filter(None, self.at_providers.values()), None)


def lift(
    service: Service,
    address: str,
    note: str,
    actor: str,
    *,
    as_admin: bool,
    reason: str | None = None,
    shown_id: int | None = None,
) -> Lifted:
    """Lifts one reason, or all of them if none is named.

    `shown_id` is the suppression that a page showed. One that has taken its place since is left alone.
    """
    with service.db.write() as conn:
        held, key = get_suppressions(conn, address, lock=True), key_of(address)
        lifted = [each for each in held if reason in (None, each.reason)]
        if not lifted:
            raise NotFound(f"This address is not suppressed for {reason}, only for {_names(held)}.")
        if shown_id is not None and [each.id for each in lifted] != [shown_id]:
            raise Conflict("It was lifted and suppressed again after you opened the page. Look at the new evidence.")
        if not as_admin and any(each.reason == "complaint" for each in lifted):
            raise Forbidden("Only an admin can lift a spam complaint.")
        if erased_among(conn, [key]):
            if not as_admin:
                raise Forbidden("The person with this address was erased, so only an admin can lift its suppression.")
            note = Mentions([key]).redacted(note)
        lift_locked(conn, lifted, note, actor)
    remaining = [each for each in held if each not in lifted]
    return Lifted(len(lifted), remaining, _lift_at_providers(service, lifted, remaining, actor, key))


def _names(held: list[Suppression]) -> str:
    return " and ".join(each.reason for each in held)


def incident(conn: Connection, wanted: SuppressionFilter) -> list[Suppression]:
    """What can be lifted together, to be confirmed. One more than `TOGETHER_LIMIT` tells that there are more."""
    query = select(Suppression).where(*wanted.conditions(), *_MAY_GO_TOGETHER)
    return rows(conn, query.order_by(Suppression.created_at.desc()).limit(TOGETHER_LIMIT + 1))


def lift_together(service: Service, confirmed: Collection[int], note: str, actor: str) -> Lifted:
    """Lifts exactly the suppressions with these ids. Other reasons, and evidence that came later, stay."""
    if not confirmed:
        raise Invalid("No address was ticked, so nothing was lifted.")
    if len(confirmed) > TOGETHER_LIMIT:
        raise TooLarge(f"At most {TOGETHER_LIMIT:,} suppressions can be lifted at once.")
    with service.db.write() as conn:
        these = select(Suppression).where(Suppression.id.in_(confirmed), Suppression.active, *_MAY_GO_TOGETHER)
        lifted = rows(conn, these.order_by(Suppression.id).with_for_update())
        lift_locked(conn, lifted, note, actor)
        remaining = list({held.id: held for others in other_reasons(conn, lifted).values() for held in others}.values())
    return Lifted(len(lifted), remaining, _lift_at_providers(service, lifted, remaining, actor))


def _lift_at_providers(
    service: Service, lifted: list[Suppression], remaining: list[Suppression], actor: str, key: str = ""
) -> dict[str, str | None]:
    """`key` is the address, if the caller knows it: an erased person's suppression does not hold it."""
    reasons: dict[str, set[ListedReason]] = defaultdict(set)
    subjects, bouncing = {}, {each.address_hash for each in remaining if each.reason in _BOUNCES}
    for each in lifted:
        listed = {reason for reason in _OWN_WORD if reason == each.reason}
        listed |= set() if each.address_hash in bouncing else {"hard_bounce"}
        if "@" in (address := each.address or key) and listed:
            reasons[address] |= listed
            subjects[each.address_hash] = each.address
    problems = {
        name: lists.lift(_in_every_spelling(service, reasons, lifted) if lists.is_case_sensitive else reasons)
        for name, lists in service.suppression_lists().items()
        if reasons
    }
    for provider, problem in problems.items():
        if problem:
            with service.db.write() as conn:
                for hashed, subject in subjects.items():
                    audit.record(
                        conn,
                        actor,
                        Action.SUPPRESSION_NOT_LIFTED,
                        subject or hashed,
                        problem if subject else "",
                        provider=provider,
                    )
    return problems


def _in_every_spelling(
    service: Service, reasons: dict[str, set[ListedReason]], lifted: list[Suppression]
) -> dict[str, set[ListedReason]]:
    """Adds the spellings that a provider may have been given: the recipients', and that of the message that bounced."""
    people = select(Recipient.email, Recipient.email_key).where(among(Recipient.email_key, "keys"))
    evidence = select(Message.address, Message.address_key).where(among(Message.id, "ids"))
    with service.db.read() as conn:
        found = [
            *conn.execute(people, {"keys": list(reasons)}),
            *conn.execute(evidence, {"ids": [each.message_id for each in lifted if each.message_id]}),
        ]
    return reasons | {wire_email(address, key): reasons[key] for address, key in found if address and key in reasons}
