"""Past pauses and backlog."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "backlog_samples",
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("due", sa.Integer(), nullable=False),
        sa.Column("held", sa.Integer(), nullable=False),
        sa.Column("oldest_seconds", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("at", "channel", "template_key", name=op.f("pk_backlog_samples")),
    )
    op.create_table(
        "past_pauses",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("scope", KEY, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sa.Column("ended_by", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_past_pauses")),
    )
    with op.batch_alter_table("past_pauses", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_past_pauses_ended_at"), ["ended_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_past_pauses_scope"), ["scope"], unique=False)
