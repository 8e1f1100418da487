"""Add provider tests, and carry refusals of every channel over to chat."""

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
            refusing = [
                choices
                for choices in preferences.get("choices", {}).values()
                if sum(choices.get(channel) is False for channel in OLD_CHANNELS) >= len(OLD_CHANNELS) - 1
            ]
            for choices in refusing:
                choices.setdefault("chat", False)
            changed += [{"key": key, "new": preferences}] if refusing else []
        if changed:
            conn.execute(save, changed)
