"""Adds provider tests, and carries refusals of every channel over to chat."""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")
OLD_CHANNELS = ("email", "sms", "push", "inapp")
BATCH = 1000


def upgrade() -> None:
    op.create_table(
        "provider_tests",
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("sent_to", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("provider_key", KEY, nullable=True),
        sa.Column("receipts", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("channel", "provider", name=op.f("pk_provider_tests")),
    )
    _refuse_chat_too()
    _opt_addresses_out_of_chat()


def _is_nearly_all(refused: set[tuple[str, str]], category: str) -> bool:
    """A refusal for every category counts for this one too."""
    off = [each for each in OLD_CHANNELS if (category, each) in refused or ("*", each) in refused]
    return len(off) >= len(OLD_CHANNELS) - 1


def _without_chat(refused: set[tuple[str, str]]) -> set[str]:
    if _is_nearly_all(refused, "*"):
        return {"*"}
    return {category for category, _ in refused if _is_nearly_all(refused, category)}


def _refuse_chat_too() -> None:
    """Turning one channel back on stored a refusal of everything as one of each other channel. Chat is another."""
    conn = op.get_bind()
    recipients = sa.table("recipients", sa.column("id", KEY), sa.column("preferences", sa.JSON))
    stored = sa.cast(recipients.c.preferences, sa.Text)
    some = sa.select(recipients).where(stored.like('%"push"%') | stored.like('%"sms"%')).order_by(recipients.c.id)
    save = recipients.update().where(recipients.c.id == sa.bindparam("key")).values(preferences=sa.bindparam("new"))
    after = ""
    while found := conn.execute(some.where(recipients.c.id > after).limit(BATCH)).all():
        after, changed = found[-1].id, []
        for key, preferences in found:
            choices = preferences.get("choices", {})
            refused = {(name, channel) for name, each in choices.items() for channel in each if each[channel] is False}
            refusing = _without_chat(refused)
            for category in refusing:
                choices[category].setdefault("chat", False)
            changed += [{"key": key, "new": preferences}] if refusing else []
        if changed:
            conn.execute(save, changed)


def _opt_addresses_out_of_chat() -> None:
    """The same for the refusals that an address holds. Whoever is exempt from enough of them is from this one."""
    conn = op.get_bind()
    place = ("address_hash", "category", "channel")
    opt_outs = sa.table("address_opt_outs", *map(sa.column, (*place, "at", "way")))
    exemptions = sa.table("opt_out_exemptions", *map(sa.column, (*place, "recipient_id")))
    address = opt_outs.c.address_hash
    some = sa.select(address).where(opt_outs.c.channel.in_(("push", "sms"))).distinct().order_by(address)
    after = ""
    while hashes := conn.scalars(some.where(address > after).limit(BATCH)).all():
        after, held = hashes[-1], defaultdict(list)
        exempt: dict[str, dict[str, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
        for each in conn.execute(sa.select(opt_outs).where(address.in_(hashes)).order_by(opt_outs.c.at.desc())):
            held[each.address_hash].append(each)
        for each in conn.execute(sa.select(exemptions).where(exemptions.c.address_hash.in_(hashes))):
            exempt[each.address_hash][each.recipient_id].add((each.category, each.channel))
        added, spared = [], []
        for key, rows in held.items():
            refused = {(each.category, each.channel) for each in rows}
            for category in _without_chat(refused):
                latest = next(each for each in rows if each.category == category)
                chat = {"address_hash": key, "category": category, "channel": "chat"}
                added.append(chat | {"at": latest.at, "way": latest.way})
                spared += [
                    chat | {"recipient_id": recipient_id}
                    for recipient_id, lifted in exempt[key].items()
                    if not _is_nearly_all(refused - lifted, category)
                ]
        for table, values in ((opt_outs, added), (exemptions, spared)):
            if values:
                conn.execute(table.insert(), values)
