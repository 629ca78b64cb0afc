"""The lake as loaders and commands use it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeAlias
from uuid import uuid4

import duckdb
import pyarrow as pa
from filelock import FileLock
from pyiceberg.catalog import Catalog
from pyiceberg.table import Table as IcebergTable

from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import catalog, files
from nightaudit.lake.engine import DuckDB, reading
from nightaudit.lake.files import File
from nightaudit.lake.slices import is_among, parts_of, slices_of
from nightaudit.tables import Column, Table, columns_of, declaration_files, declared, quote

Rows: TypeAlias = pa.Table | pa.RecordBatchReader
Within = Mapping[str, Iterable[Any]]

_DOTTED_NAME = re.compile(r'(?=\b(\w+)"?\s*\.\s*"?(\w+))')


class Lake:
    """Every write is one commit, made in the table's turn. Writers share one `folder`; readers need none."""

    def __init__(self, iceberg: Catalog, folder: Path, memory_limit_mb: int) -> None:
        self.catalog = iceberg
        self.folder = folder
        self._memory_limit_mb = memory_limit_mb

    @classmethod
    def open(cls, settings: Settings) -> Self:
        folder = settings.lake.path
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "spill").mkdir(exist_ok=True)
        with _lock(folder, "catalog"):
            return cls(catalog.open_catalog(settings.lake), folder, settings.lake.memory_limit_mb)

    def turn(self, name: str) -> FileLock:
        """Makes other processes and threads wait. It can be nested, and is freed if its holder is killed."""
        return _lock(self.folder, name)

    def probe(self) -> None:
        """Creates, writes, reads and drops a table, which takes every right that a run needs."""
        table = Table("audit.probe", columns=(Column("answer"),))
        with self.turn(table.name):
            self.replace(table, pa.table({"answer": ["ok"]}))
            self.query(f"select * from {table.name}")
            self.drop(table.name)

    def drop(self, name: str) -> None:
        if stored := self.find(name):
            self.catalog.drop_table(name)
            files.sweep(stored, keep=set(), before=None)

    def names(self) -> list[str]:
        namespaces = self.catalog.list_namespaces()
        return sorted(".".join(name) for each in namespaces for name in self.catalog.list_tables(each))

    def find(self, name: str) -> IcebergTable | None:
        return catalog.find(self.catalog, name)

    def properties(self, name: str) -> dict[str, str]:
        stored = self.find(name)
        return dict(stored.properties) if stored else {}

    def version(self, name: str) -> int | None:
        stored = self.find(name)
        return stored.metadata.current_snapshot_id if stored else None

    def engine(self) -> DuckDB:
        engine = DuckDB(self.folder / "spill" / uuid4().hex, self._memory_limit_mb)
        if self.catalog.properties.get("type") != "sql" or "s3://" in str(self.catalog.properties["warehouse"]):
            from nightaudit.lake.s3 import TableFiles

            engine.connection.register_filesystem(TableFiles.of(self.catalog))
        return engine

    def connect(self, *names: str, within: Within | None = None) -> duckdb.DuckDBPyConnection:
        """DuckDB, seeing these tables as they are now. A declared table that was never written is empty.

        `within` leaves out the files whose slices cannot hold these values; it filters no rows.
        """
        connection = self.engine().connection
        for name in names:
            stored = self.find(name)
            if stored or name in declaration_files():
                table = as_stored(stored, name)
                namespace, short = map(quote, name.split("."))
                rows = reading(table, files.paths(_files_within(stored, table, within)))
                connection.execute(
                    f"create schema if not exists {namespace}; create view {namespace}.{short} as {rows}"
                )
        return connection

    def tables_in(self, sql: str) -> set[str]:
        """The tables that a query may name."""
        named = {f"{namespace}.{table}".lower() for namespace, table in _DOTTED_NAME.findall(sql)}
        namespaces = {each[0] for each in self.catalog.list_namespaces()}
        return {name for name in named if name in declaration_files() or name.partition(".")[0] in namespaces}

    def query(self, sql: str, params: Sequence[Any] = (), /, **given: Rows) -> pa.Table:
        with self.connect(*self.tables_in(sql)) as connection:
            for name, rows in given.items():
                connection.register(name, rows)
            return connection.sql(sql, params=list(params)).to_arrow_table()

    def append(self, table: Table, rows: Rows, properties: Mapping[str, str] | None = None) -> None:
        with self._writing(table) as (engine, stored, table):
            added = files.write(engine, stored, table, _offer(engine, table, rows))
            files.commit(stored, added, (), properties)

    def replace(
        self,
        table: Table,
        rows: Rows,
        where: str | None = None,
        params: Sequence[Any] = (),
        within: Within | None = None,
        properties: Mapping[str, str] | None = None,
    ) -> None:
        """Drops the rows that match `where` in the slices `within` (by default all of them), and adds `rows`."""
        with self._writing(table) as (engine, stored, table):
            old = _files_within(stored, table, within)
            sql = _offer(engine, table, rows)
            if where:
                old = _holding(engine, table, old, where, params)
                engine.scan("current_rows", table, files.paths(old))
                kept = f"create table kept as select * from current_rows where ({where}) is not true"
                engine.connection.execute(kept, list(params))
                sql = f"select * from kept union all {sql}"
            files.commit(stored, files.write(engine, stored, table, sql), old, properties)

    def rewrite(
        self, table: Table, sql: str, touching: str = "true", params: Sequence[Any] = (), **given: Rows
    ) -> None:
        """Replaces the slices that hold a row matching `touching` with a query over them, as `current_rows`."""
        with self._writing(table) as (engine, stored, table):
            for name, rows in given.items():
                engine.connection.register(name, rows)
            if old := _holding(engine, table, files.files_of(stored), touching, params):
                engine.scan("current_rows", table, files.paths(old))
                files.commit(stored, files.write(engine, stored, table, sql), old)

    @contextmanager
    def _writing(self, table: Table) -> Iterator[tuple[DuckDB, IcebergTable, Table]]:
        engine = self.engine()
        with self.turn(table.name), engine.connection, naming_failures(f"Cannot write {table.name}"):
            stored = self.find(table.name) or self.create(table)
            catalog.add_new_columns(stored, table)
            yield engine, stored, as_stored(stored, table)

    def create(self, table: Table, location: str | None = None) -> IcebergTable:
        with self.turn("catalog"):
            return catalog.create(self.catalog, table, location)


@contextmanager
def naming_failures(what: str) -> Iterator[None]:
    """Turns a full disk, a lost bucket or too little memory into an expected failure."""
    try:
        yield
    except (OSError, duckdb.IOException) as error:
        raise NightauditError(f"{what}: {error}. What was committed before is whole.") from error
    except duckdb.OutOfMemoryException as error:
        raise NightauditError(f"{what}: out of memory. Raise memory_limit_mb under [lake].") from error


def as_stored(stored: IcebergTable | None, table: Table | str) -> Table:
    """The declared table, with any further columns that were stored in it."""
    if isinstance(table, str):
        table = declared(table) if table in declaration_files() else Table(table, slice=slices_of(stored))
    known = set(table.column_names)
    if not stored or known.issuperset(each.name for each in stored.schema().fields):
        return table
    further = [each for each in columns_of(stored.schema().as_arrow()) if each.name not in known]
    return replace(table, columns=(*table.columns, *further))


def _lock(folder: Path, name: str) -> FileLock:
    return FileLock(folder / "locks" / f"{name}.lock", is_singleton=True)


def _offer(engine: DuckDB, table: Table, rows: Rows) -> str:
    """A query for the rows, with the table's columns in the table's order."""
    engine.connection.register("offered", rows)
    given = set(rows.schema.names)
    columns = (
        f"cast({quote(each.name) if each.name in given else 'null'} as {each.sql_type}) as {quote(each.name)}"
        for each in table.columns
    )
    return f"select {', '.join(columns)} from offered"


def _files_within(stored: IcebergTable | None, table: Table, within: Within | None) -> set[File]:
    found = files.files_of(stored)
    if not within or not table.slice:
        return found
    wanted: list[Any] = [
        {part.label(value) for value in within[part.column]} if part.column in within else None
        for part in parts_of(table)
    ]
    return {file for file in found if is_among(file.slice, wanted)}


def _holding(engine: DuckDB, table: Table, among: set[File], predicate: str, params: Sequence[Any]) -> set[File]:
    """The files of the slices in which some row matches."""
    labels = ", ".join(["0", *(part.label_sql() for part in parts_of(table))])
    sql = f"select distinct {labels} from ({reading(table, files.paths(among))}) as current_rows where {predicate}"
    slices = {row[1:] for row in engine.connection.execute(sql, list(params)).fetchall()}
    return {file for file in among if file.slice in slices}
