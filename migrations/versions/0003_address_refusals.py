"""Makes opt-outs hold for an address, and adds the aliases of merged recipients."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql, sqlite

revision = "0003"
down_revision = "0002"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")
BATCH = 500
PLACE = ("address_hash", "category", "channel")
ADDRESS_FIELDS = {"email": "email", "sms": "phone"}

RECIPIENTS = sa.table(
    "recipients", *map(sa.column, ("id", "email_key", "phone_key")), sa.column("preferences", sa.JSON)
)
CHANGES = sa.table(
    "recipient_changes",
    *map(sa.column, ("id", "recipient_id", "field", "former_key", "way")),
    sa.column("at", sa.DateTime),
    sa.column("change", sa.JSON),
)
KEPT = sa.table("kept_opt_outs", sa.column("address_hash"), sa.column("choices", sa.JSON))
OPT_OUTS = sa.table("address_opt_outs", *map(sa.column, (*PLACE, "way")), sa.column("at", sa.DateTime))
EXEMPTIONS = sa.table("opt_out_exemptions", *map(sa.column, (*PLACE, "recipient_id")))


def upgrade() -> None:
    _create_tables()
    _carry_over_unsubscribes()
    _carry_over_erased()
    _exempt_present_holders()
    op.drop_table("kept_opt_outs")


def _create_tables() -> None:
    op.create_table(
        "address_opt_outs",
        *(sa.Column(name, KEY, nullable=False) for name in PLACE),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("way", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint(*PLACE, name=op.f("pk_address_opt_outs")),
    )
    op.create_table(
        "opt_out_exemptions",
        *(sa.Column(name, KEY, nullable=False) for name in (*PLACE, "recipient_id")),
        sa.PrimaryKeyConstraint(*PLACE, "recipient_id", name=op.f("pk_opt_out_exemptions")),
        _belongs_to_recipient("opt_out_exemptions"),
    )
    op.create_table(
        "recipient_aliases",
        *(sa.Column(name, KEY, nullable=False) for name in ("id", "recipient_id", "handle")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_recipient_aliases")),
        sa.UniqueConstraint("handle", name=op.f("uq_recipient_aliases_handle")),
        _belongs_to_recipient("recipient_aliases"),
    )
    for table in ("opt_out_exemptions", "recipient_aliases"):
        op.create_index(op.f(f"ix_{table}_recipient_id"), table, ["recipient_id"])


def _belongs_to_recipient(table: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_recipient_id")
    return sa.ForeignKeyConstraint(["recipient_id"], ["recipients.id"], name=name, ondelete="CASCADE")


def _carry_over_unsubscribes() -> None:
    """Records each refusal that people made themselves and that still stands, for the addresses they had since."""
    for batch in _recipients_with_history():
        latest: dict[tuple[str, ...], dict[str, Any]] = {}
        for recipient, history in batch:
            for change, place in _unsubscribes(recipient, history):
                if place not in latest or latest[place]["at"] < change.at:
                    latest[place] = dict(zip(PLACE, place, strict=True), at=change.at, way=change.way)
        if latest:
            new = _insert(OPT_OUTS)
            values, is_later = {"at": new.excluded.at, "way": new.excluded.way}, new.excluded.at > OPT_OUTS.c.at
            newest = new.on_conflict_do_update(index_elements=PLACE, set_=values, where=is_later)
            op.get_bind().execute(newest, list(latest.values()))


def _unsubscribes(recipient: Any, history: list[Any]) -> Iterator[tuple[Any, tuple[str, ...]]]:
    standing = _refused(recipient.preferences.get("choices"))
    for change in history:
        if change.field != "preferences" or change.way not in ("one_click", "preference_centre"):
            continue
        before, after = (_refused(change.change[side].get("choices")) for side in ("old", "new"))
        for category, refused_channel in (after - before) & standing:
            for channel, field in ADDRESS_FIELDS.items():
                if refused_channel in (channel, "*"):
                    since = [each.former_key for each in history if each.field == field and each.id > change.id]
                    for key in filter(None, (getattr(recipient, f"{field}_key"), *since)):
                        yield change, (_hash(key), category, channel)


def _carry_over_erased() -> None:
    now = datetime.now(UTC).replace(tzinfo=None)
    for batch in _batches(KEPT, KEPT.c.address_hash):
        values = [
            dict(zip(PLACE, (each.address_hash, *choice), strict=True), at=now, way="erasure")
            for each in batch
            for choice in _refused(each.choices)
        ]
        if values:
            op.get_bind().execute(_insert(OPT_OUTS).on_conflict_do_nothing(), values)


def _exempt_present_holders() -> None:
    for batch in _recipients_with_history():
        holders = defaultdict(list)
        for recipient, history in batch:
            for key in filter(None, (recipient.email_key, recipient.phone_key)):
                holders[_hash(key)].append((recipient, history))
        opt_outs = op.get_bind().execute(sa.select(OPT_OUTS).where(OPT_OUTS.c.address_hash.in_(list(holders)))).all()
        values = [
            {name: getattr(opt_out, name) for name in PLACE} | {"recipient_id": recipient.id}
            for opt_out in opt_outs
            for recipient, history in holders[opt_out.address_hash]
            if _is_exempt(recipient, history, opt_out)
        ]
        if values:
            op.get_bind().execute(sa.insert(EXEMPTIONS), values)


def _is_exempt(recipient: Any, history: list[Any], opt_out: Any) -> bool:
    """True if their own choices already speak for them: they refuse the same, or they said yes to it later.

    What was kept of an erased person has already been copied to everybody whom it was meant to cover.
    """
    same = {(opt_out.category, opt_out.channel), (opt_out.category, "*")}
    if opt_out.way == "erasure" or same & _refused(recipient.preferences.get("choices")):
        return True
    for change in history:
        if change.field == "preferences" and change.at > opt_out.at:
            old, new = (change.change[side].get("choices", {}).get(opt_out.category, {}) for side in ("old", "new"))
            before, after = old.get(opt_out.channel), new.get(opt_out.channel)
            if before != after or old.get("*") is False:
                return True
    return False


def _recipients_with_history() -> Iterator[list[tuple[Any, list[Any]]]]:
    for batch in _batches(RECIPIENTS, RECIPIENTS.c.id):
        theirs = sa.select(CHANGES).where(CHANGES.c.recipient_id.between(batch[0].id, batch[-1].id))
        history = defaultdict(list)
        for change in op.get_bind().execute(theirs.order_by(CHANGES.c.recipient_id, CHANGES.c.id)):
            history[change.recipient_id].append(change)
        yield [(recipient, history[recipient.id]) for recipient in batch]


def _batches(table: sa.TableClause, key: sa.ColumnClause[Any]) -> Iterator[Sequence[Any]]:
    after = ""
    while batch := op.get_bind().execute(sa.select(table).where(key > after).order_by(key).limit(BATCH)).all():
        yield batch
        after = getattr(batch[-1], key.name)


def _insert(table: sa.TableClause) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if op.get_bind().dialect.name == "postgresql" else sqlite.insert(table)


def _refused(choices: dict[str, dict[str, bool]] | None) -> set[tuple[str, str]]:
    return {(name, channel) for name, each in (choices or {}).items() for channel in each if each[channel] is False}


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
