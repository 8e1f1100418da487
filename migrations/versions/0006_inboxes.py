"""Inboxes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "inboxes",
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("unread", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_inboxes_recipient_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("recipient_id", name=op.f("pk_inboxes")),
    )
    with op.batch_alter_table("inbox_items", schema=None) as batch_op:
        batch_op.add_column(sa.Column("revision", sa.BigInteger(), nullable=False))
        batch_op.drop_index(batch_op.f("ix_inbox_items_recipient_id_id"))
        batch_op.create_index(
            batch_op.f("ix_inbox_items_recipient_id_revision"), ["recipient_id", "revision"], unique=False
        )
        batch_op.create_index(
            "ix_inbox_items_unread",
            ["recipient_id", "revision"],
            unique=False,
            sqlite_where=sa.text("read_at IS NULL"),
            postgresql_where=sa.text("read_at IS NULL"),
        )
