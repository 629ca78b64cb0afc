"""All that differs between SQLite and PostgreSQL: connecting, locking, migrating and wiping."""

import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import tenacity
from sqlalchemy.dialects import postgresql, sqlite

from nightaudit.errors import NightauditError, SettingsError

FORMAT = "0001"
# Not Alembic's default name, which Dagster would also want in a shared database.
VERSION_TABLE = "nightaudit_queue_version"


# Alembic keeps the running migration in module variables.
_ALEMBIC = threading.Lock()


class QueueUnavailable(NightauditError):
    """The database is down, locked or full. Trying again later may work."""


class Database:
    """Connects on first use, and waits `patience` seconds for a connection or a lock."""

    def __init__(self, address: str, home: Path, patience: float) -> None:
        url = _url(address, home)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name = url.database if self.is_sqlite else f"{url.database} on {url.host or 'this machine'}"
        self.engine = _sqlite(url, patience) if self.is_sqlite else _postgresql(url, patience)
        self._is_migrated = False

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                if not self._is_migrated:
                    self._migrate(connection)
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            # Later lines of PostgreSQL's message can quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise QueueUnavailable(f"The event queue {self.name} is not available: {cause}") from None

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.reading() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("begin immediate")
            yield connection
            connection.commit()

    def insert_new(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that leaves out the rows whose key is already there."""
        return (sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)).on_conflict_do_nothing()

    def wipe_free_space(self, table: sa.Table) -> None:
        """Rewrites the storage, so that what was overwritten or deleted cannot be read from it."""
        with self.reading() as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql(f"vacuum full {table.name}")
                return
            connection.exec_driver_sql("vacuum")
            if connection.exec_driver_sql("pragma wal_checkpoint(truncate)").scalar():
                raise QueueUnavailable(f"Another program is reading {self.name}. Close it and try again.")

    def _migrate(self, connection: sa.Connection) -> None:
        found = None
        if sa.inspect(connection).has_table(VERSION_TABLE):
            found = connection.scalar(sa.text(f"select version_num from {VERSION_TABLE}"))
        if found and found > FORMAT:
            raise NightauditError(
                f"The event queue {self.name} has format {found}, and this Nightaudit knows formats up to "
                f"{FORMAT}. Upgrade Nightaudit; the queue was not changed."
            )
        if found != FORMAT:
            from alembic import command, config  # Slow to import, and needed once per format.

            connection.exec_driver_sql(
                "begin immediate" if self.is_sqlite else f"select pg_advisory_xact_lock(hashtext('{VERSION_TABLE}'))"
            )
            alembic = config.Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
            alembic.set_main_option("script_location", "nightaudit.resequencer:migrations")
            with _ALEMBIC:
                command.upgrade(alembic, "head")
        connection.commit()
        self._is_migrated = True


def _url(address: str, home: Path) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(home / Path(str(url.database)).expanduser()))
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg2"):
        return url.set(drivername="postgresql+psycopg2")
    raise SettingsError("events.database must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")


def _sqlite(url: sa.URL, patience: float) -> sa.Engine:
    file = Path(str(url.database))
    engine = sa.create_engine(
        url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": patience, "isolation_level": None}
    )

    @sa.event.listens_for(engine, "do_connect")
    def create_privately(*_: Any) -> None:
        try:
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch(0o600)
        except OSError as error:
            raise QueueUnavailable(f"The event queue {file} cannot be created: {error.strerror}") from None

    # SQLite's own timeout does not cover the switch to WAL, for which several may race on a new file.
    @sa.event.listens_for(engine, "connect")
    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(sqlite3.OperationalError),
        stop=tenacity.stop_after_delay(patience),
        wait=tenacity.wait_random(0, 0.1),
        reraise=True,
    )
    def make_durable(connection: Any, _: Any) -> None:
        connection.executescript("pragma journal_mode = wal; pragma synchronous = full")

    return engine


def _postgresql(url: sa.URL, patience: float) -> sa.Engine:
    limits = f"-c lock_timeout={patience * 1000:.0f} -c idle_in_transaction_session_timeout=60000"
    try:
        return sa.create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=True,
            max_overflow=-1,
            connect_args={
                "connect_timeout": math.ceil(patience),
                "options": f"{limits} {url.query.get('options', '')}",
            },
        )
    except ImportError:
        raise SettingsError("A queue in PostgreSQL needs `pip install 'nightaudit[postgres]'`.") from None
