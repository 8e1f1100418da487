"""Adds experiments, and counts by version.

Earlier messages are not counted after the fact, since the purge has taken some. Their versions say when counting began.
"""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "version_rollups",
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("bucket", sa.DateTime(), nullable=False),
        sa.Column("cohort", KEY, nullable=False),
        sa.Column("channel", KEY, nullable=False),
        sa.Column("provider", KEY, nullable=False),
        sa.Column("measure", KEY, nullable=False),
        sa.Column("brand", KEY, server_default="default", nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "template_key",
            "version",
            "bucket",
            "cohort",
            "channel",
            "provider",
            "measure",
            "brand",
            name=op.f("pk_version_rollups"),
        ),
    )
    op.create_table(
        "experiments",
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("share", sa.Integer(), nullable=False),
        sa.Column("old_version", sa.Integer(), nullable=False),
        sa.Column("new_version", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column("outcome", KEY, nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.Column("ended_by", sa.Text(), nullable=True),
        sa.Column("results", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("counted_at", sa.DateTime(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("owes_notice", sa.Boolean(), nullable=False),
        sa.Column("broadcast", KEY, nullable=True),
        sa.Column("wait", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["template_key"], ["templates.key"], name=op.f("fk_experiments_template_key")),
        sa.PrimaryKeyConstraint("template_key", "number", name=op.f("pk_experiments")),
    )
    op.create_index(op.f("ix_experiments_due_at"), "experiments", ["due_at"])
    op.add_column("messages", sa.Column("cohort", KEY, nullable=True))
    op.add_column("rollup_deltas", sa.Column("version", sa.Integer(), nullable=True))
    op.add_column("rollup_deltas", sa.Column("cohort", KEY, nullable=True))
    op.add_column("templates", sa.Column("split", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("versions", sa.Column("counted_since", sa.DateTime(), nullable=True))
    versions = sa.table("versions", sa.column("counted_since", sa.DateTime()))
    op.execute(versions.update().values(counted_since=datetime.now(UTC).replace(tzinfo=None)))
