"""Alembic's entry point. `database.migrate` passes a connection that is inside a transaction."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
