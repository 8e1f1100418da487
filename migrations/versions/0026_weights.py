"""Adds the weights that bound batches in bytes, and indexes for the caps."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"

SIZE = "length(CAST(data AS text))"


def upgrade() -> None:
    for table in ("events", "messages"):
        op.add_column(table, sa.Column("weight", sa.Integer()))
    for name, where, columns in (
        ("in_line", "status = 'waiting' AND reason = 'cap' AND digest_id IS NULL", ["status", "reason"]),
        ("under_caps", "((attempts > 0 AND exempt IS NULL) OR digest_key > '')", ["dated_at"]),
    ):
        partial, columns = sa.text(where), ["recipient_id", "channel", *columns]
        op.create_index(f"ix_messages_{name}", "messages", columns, sqlite_where=partial, postgresql_where=partial)
    # Only work that still waits will be loaded in batches.
    waiting = "SELECT event_id FROM messages WHERE status = 'waiting'"
    for events in ("fanned_out_at IS NULL", f"id IN ({waiting})"):
        op.execute(f"UPDATE events SET weight = {SIZE} / 1024 WHERE {events} AND {SIZE} > 4096")
    weight = "(SELECT weight FROM events WHERE events.id = messages.event_id)"
    op.execute(f"UPDATE messages SET weight = {weight} WHERE status = 'waiting' AND {weight} IS NOT NULL")
    members = "SELECT sum(member.weight) FROM messages AS member WHERE member.digest_id = messages.id"
    op.execute(f"UPDATE messages SET weight = ({members}) WHERE digest_key IS NOT NULL")
