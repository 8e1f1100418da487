"""Indexes held messages, so that the sweeps find their work without reading those that go on waiting."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

HELD_UP = "held AND reason IN ('provider_down', 'paused', 'storm')"


def upgrade() -> None:
    op.drop_index("ix_messages_held", "messages")
    for name, where, columns in (
        ("held", "held", ["reason", "channel", "template_key", "event_id"]),
        ("held_expiry", HELD_UP, ["reason", "expires_at"]),
        ("held_provider", "held AND reason = 'provider_down'", ["reason", "channel", "provider"]),
        ("to_resend", "status = 'unknown' AND resends_left > 0", ["status", "due_at"]),
    ):
        partial = sa.text(where)
        op.create_index(f"ix_messages_{name}", "messages", columns, sqlite_where=partial, postgresql_where=partial)
