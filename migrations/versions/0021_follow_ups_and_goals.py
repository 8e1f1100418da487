"""Adds follow-ups and goals."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "reached_goals",
        sa.Column("recipient_id", KEY, nullable=False),
        sa.Column("goal", KEY, nullable=False),
        sa.Column("reached_at", sa.DateTime(), nullable=False),
        sa.Column("counted_until", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["recipient_id"], ["recipients.id"], name=op.f("fk_reached_goals_recipient_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("recipient_id", "goal", name=op.f("pk_reached_goals")),
    )
    with op.batch_alter_table("reached_goals", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_reached_goals_goal"), ["goal"], unique=False)

    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.add_column(sa.Column("goal", KEY, nullable=True))
        batch_op.add_column(sa.Column("has_follow_ups", sa.Boolean(), nullable=True))
        batch_op.add_column(sa.Column("parent_id", KEY, nullable=True))
        batch_op.add_column(sa.Column("follow_up", sa.JSON(none_as_null=True), nullable=True))
        batch_op.create_index(
            "ix_events_parent_id",
            ["parent_id"],
            unique=False,
            sqlite_where=sa.text("parent_id IS NOT NULL"),
            postgresql_where=sa.text("parent_id IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_events_pending_topic",
            ["topic_key"],
            unique=False,
            sqlite_where=sa.text("fanned_out_at IS NULL AND topic_key IS NOT NULL"),
            postgresql_where=sa.text("fanned_out_at IS NULL AND topic_key IS NOT NULL"),
        )

    with op.batch_alter_table("messages", schema=None) as batch_op:
        batch_op.add_column(sa.Column("converted_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("funnel", sa.JSON(none_as_null=True), nullable=True))
