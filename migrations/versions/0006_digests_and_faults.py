"""Adds frames of built-in digests and a count of failed fan-outs, and marks waiting messages to judge again."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "digest_frames",
        sa.Column("id", KEY, nullable=False),
        sa.Column("parts", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_digest_frames")),
    )
    op.add_column("events", sa.Column("faults", sa.Integer(), nullable=True))
    op.add_column("recipients", sa.Column("rejudge_since", sa.DateTime(), nullable=True))
    marked = sa.text("rejudge_since IS NOT NULL")
    op.create_index(
        "ix_recipients_rejudge_since", "recipients", ["rejudge_since"], sqlite_where=marked, postgresql_where=marked
    )
    # Messages may still wait for a cap or quiet hours that were removed before the upgrade.
    op.execute(
        """UPDATE recipients SET rejudge_since = created_at
        WHERE id IN (SELECT recipient_id FROM messages WHERE status = 'waiting' AND reason = 'quiet_hours')"""
    )
    op.execute(
        """INSERT INTO policies (name, value) SELECT 'caps_changed', '{"change": "upgrade"}'
        WHERE EXISTS (SELECT 1 FROM messages WHERE status = 'waiting' AND reason = 'cap')"""
    )
