"""Leaves room in three indexes of the messages for the later versions of their rows."""

from alembic import op

revision = "0027"
down_revision = "0026"

# New keys go at the end of these indexes, and PostgreSQL then adds each version of a row beside the first. In pages
# filled to the usual 90%, that splits every page in two for good. Existing pages are not touched.
FILLED_TO = {"pk_messages": 65, "ix_messages_event_id_id": 75, "uq_messages_once": 75}


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        for index, percent in FILLED_TO.items():
            op.execute(f"ALTER INDEX {index} SET (fillfactor = {percent})")
