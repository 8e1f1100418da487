import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from migrations.draft import MODELS
from pipeline.runtime.schema import WrongSchema, alembic_config, known_revisions, migrate, require_current
from templates_store.base.orm import Base


@pytest.mark.both_databases
def test_the_migrations_build_exactly_the_models(site):
    assert {mapper.class_.__module__ for mapper in Base.registry.mappers} <= {each.__name__ for each in MODELS}
    with site.db.read() as conn:
        assert compare_metadata(MigrationContext.configure(conn), Base.metadata) == []


def test_the_names_of_the_files_give_the_revisions_in_order():
    newest_first = ScriptDirectory.from_config(alembic_config()).walk_revisions()
    assert known_revisions() == [script.revision for script in newest_first][::-1]


@pytest.mark.parametrize("start", [migrate, require_current])
def test_a_database_of_a_newer_release_is_refused(site, start):
    with site.db.write() as conn:
        conn.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(WrongSchema, match="newer release"):
        start(site.db)


@pytest.mark.parametrize(
    ("condition", "index"),
    [
        (
            f"status = 'waiting' AND id IN ({', '.join(repr(str(n)) for n in range(500))})",
            "sqlite_autoindex_messages_1",
        ),
        ("status = 'waiting' AND event_id = 'e'", "event_id"),
        ("status = 'sending' AND lease_until < '2027'", "ix_messages_status_dated_at"),
        ("status = 'waiting' AND NOT held AND channel = 'email' AND priority = 1", "ix_messages_queued"),
    ],
    ids=["ids", "event", "status", "queue"],
)
def test_sqlite_reads_a_statuss_whole_backlog_only_when_nothing_narrower_is_given(site, condition, index):
    with site.db.read() as conn:
        assert (
            index in conn.exec_driver_sql(f"EXPLAIN QUERY PLAN SELECT * FROM messages WHERE {condition}").one().detail
        )
