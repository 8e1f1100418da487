"""Alembic's entry point. `pipeline.runtime.schema` hands it a connection that is already in a transaction."""

from alembic import context

from templates_store.base.orm import Base

given = context.config.attributes
context.configure(
    connection=given["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    on_version_apply=given.get("after_step"),
)
with context.begin_transaction():
    context.run_migrations()
