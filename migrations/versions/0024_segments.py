"""Adds segments, and events that are narrowed or go by local time."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.add_column(sa.Column("condition", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(sa.Column("except_topic_key", KEY, nullable=True))
        batch_op.add_column(sa.Column("local_time", sa.JSON(none_as_null=True), nullable=True))

    with op.batch_alter_table("topics", schema=None) as batch_op:
        batch_op.add_column(sa.Column("condition", sa.JSON(none_as_null=True), nullable=True))
        batch_op.create_index(
            "ix_topics_segments",
            ["key"],
            unique=False,
            sqlite_where=sa.text("condition IS NOT NULL"),
            postgresql_where=sa.text("condition IS NOT NULL"),
        )
