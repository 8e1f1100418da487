"""Translation sources."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

KEY = sa.String(320).with_variant(sa.String(320, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "translation_sources",
        sa.Column("template_key", KEY, nullable=False),
        sa.Column("locale", KEY, nullable=False),
        sa.Column("unit", KEY, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["template_key"], ["templates.key"], name=op.f("fk_translation_sources_template_key")),
        sa.PrimaryKeyConstraint("template_key", "locale", "unit", name=op.f("pk_translation_sources")),
    )
