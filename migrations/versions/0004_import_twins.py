"""Lets an import remember the first rows whose address another recipient has too."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("imports", sa.Column("twin_rows", sa.JSON(none_as_null=True), nullable=True))
