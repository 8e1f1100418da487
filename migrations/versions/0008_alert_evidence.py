"""Lets alerts record how they ended, and callbacks how many have failed in a row."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("last_bad_at", sa.DateTime(), nullable=True))
    op.add_column("alerts", sa.Column("awaits_evidence", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("alerts", sa.Column("resolution", sa.Text(), nullable=True))
    op.add_column("alerts", sa.Column("resolution_note", sa.Text(), nullable=True))
    op.add_column("callback_tallies", sa.Column("in_a_row", sa.Integer(), nullable=False, server_default="0"))
