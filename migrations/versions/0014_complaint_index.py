"""Indexes the messages that were reported as spam, so that the alert about them reads no others."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    reported = sa.text("complained_at IS NOT NULL")
    op.create_index(
        "ix_messages_complained", "messages", ["dated_at"], sqlite_where=reported, postgresql_where=reported
    )
