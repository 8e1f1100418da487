"""Adds the table that ties a callback's signature to one body."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "callback_tokens",
        sa.Column("token_hash", KEY, nullable=False),
        sa.Column("body_hash", KEY, nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_callback_tokens")),
    )
    op.create_index("ix_callback_tokens_expires_at", "callback_tokens", ["expires_at"])
