"""Has PostgreSQL analyse small tables as they grow, which autovacuum does only once a minute.

Until its first analysis, the planner takes `messages` for a table of one row, whatever its size, and may read a whole
index to find an id. It also keeps a plan until the next analysis. A new installation's first burst would be quadratic.
"""

from sqlalchemy import text

from pipeline.base.db import Database
from templates_store.base.orm import Base

# A plan made for this many pages of 8 KB suits any larger table too.
ENOUGH_PAGES = 1000
_OUTGROWN = text(
    f"""SELECT CAST(CAST(oid AS regclass) AS text) FROM pg_class
    WHERE CASE WHEN relkind = 'r' AND relname = ANY(:tables) AND pg_table_is_visible(oid) AND relpages < {ENOUGH_PAGES}
        THEN pg_has_role(relowner, 'USAGE') AND pg_relation_size(oid) / 8192 > 2 * relpages + 1 END"""
)


def analyse_outgrown(db: Database) -> list[str]:
    """Returns the tables that had more than doubled since they were last measured."""
    if db.embedded:
        return []
    with db.autocommit() as conn:
        tables = list(conn.scalars(_OUTGROWN, {"tables": list(Base.metadata.tables)}))
        for table in tables:
            conn.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {table}")
    return tables
