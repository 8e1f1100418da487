"""Privacy."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "bookmarks",
        sa.Column("name", KEY, nullable=False),
        sa.Column("place", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_bookmarks")),
    )
    op.create_table(
        "kept_opt_outs",
        sa.Column("address_hash", KEY, nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("address_hash", name=op.f("pk_kept_opt_outs")),
    )
    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.create_index(
            "ix_events_unwiped",
            ["template_key", "id"],
            unique=False,
            sqlite_where=sa.text("secrets_wiped_at IS NULL"),
            postgresql_where=sa.text("secrets_wiped_at IS NULL"),
        )

    with op.batch_alter_table("recipients", schema=None) as batch_op:
        batch_op.add_column(sa.Column("id_key", KEY, nullable=True))
        batch_op.add_column(sa.Column("surname_key", KEY, nullable=True))
        batch_op.create_index(
            "ix_recipients_id_key",
            ["id_key"],
            unique=False,
            sqlite_where=sa.text("id_key IS NOT NULL"),
            postgresql_where=sa.text("id_key IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_recipients_surname_key",
            ["surname_key"],
            unique=False,
            sqlite_where=sa.text("surname_key IS NOT NULL"),
            postgresql_where=sa.text("surname_key IS NOT NULL"),
        )
