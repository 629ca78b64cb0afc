"""What the lake needs of a SQL engine, and DuckDB as the default one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import duckdb

from nightaudit.tables import Table, quote


class Engine(Protocol):
    """Takes SQL in DuckDB's dialect. Only `rows` brings data into Python."""

    def scan(self, name: str, table: Table, paths: Sequence[str]) -> None:
        """Names some Parquet files, read by column name. A column that a file lacks is null."""

    def define(self, name: str, sql: str, *, keep: bool = False) -> None:
        """Names a query. With `keep` it is computed once, however often it is read."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    def columns(self, sql: str) -> list[str]: ...

    def write(self, sql: str, folder: str, by: Sequence[str]) -> None:
        """Writes Parquet below a new folder, in a subfolder for each value of `by`."""

    def release(self) -> None:
        """Frees what was kept."""


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def without_values(error: Exception) -> str:
    """DuckDB quotes the value that it could not convert, which may be a guest's name."""
    if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
        return re.sub(r"""['"].*['"]""", "(a value)", str(error).partition("\n\nLINE")[0], flags=re.DOTALL)
    return str(error)


def reading(table: Table, paths: Sequence[str]) -> str:
    """A DuckDB query over files. Given the schema, DuckDB opens none of them until it has to."""
    if not paths:
        return table.no_rows
    schema = ", ".join(
        f"{text(each.name)}: {{name: {text(each.name)}, type: {text(each.sql_type)}, default_value: null}}"
        for each in table.columns
    )
    files = f"string_split({text(chr(10).join(paths))}, chr(10))"
    return f"select * from read_parquet({files}, schema = map {{{schema}}}, hive_partitioning = false)"


class DuckDB:
    def __init__(self, spill: Path, memory_limit_mb: int) -> None:
        self.connection = duckdb.connect(
            config={
                "memory_limit": f"{memory_limit_mb}MB",
                "temp_directory": str(spill),
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
            }
        )
        self.connection.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")
        self._kept: set[str] = set()

    def scan(self, name: str, table: Table, paths: Sequence[str]) -> None:
        self.define(name, reading(table, paths))

    def define(self, name: str, sql: str, *, keep: bool = False) -> None:
        self.connection.execute(f"create or replace {'table' if keep else 'view'} {name} as {sql}")
        if keep:
            self._kept.add(name)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(sql).fetchall()

    def columns(self, sql: str) -> list[str]:
        return self.connection.sql(sql).columns

    def write(self, sql: str, folder: str, by: Sequence[str]) -> None:
        layout = f"partition_by ({', '.join(map(quote, by))})" if by else "file_size_bytes '256MB'"
        self.connection.execute(f"copy ({sql}) to {text(folder)} (format parquet, compression zstd, {layout})")

    def release(self) -> None:
        while self._kept:
            self.connection.execute(f"drop table {self._kept.pop()}")
