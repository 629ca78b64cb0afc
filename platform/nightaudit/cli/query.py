"""`nightaudit sql`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nightaudit.cli.output import print_table, write_csv
from nightaudit.errors import NightauditError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

TABLE_ROWS = 1000
CELLS = dict.fromkeys(("list", "array", "struct", "map"), "to_json({})::text") | dict.fromkeys(
    ("date", "interval"), "{}::text"
)


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def sql(
    query: Annotated[str, typer.Argument(help="A query in DuckDB's SQL, on tables named namespace.table.")],
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.table,
) -> None:
    """Query the lake."""
    import duckdb

    from nightaudit.config import load_settings
    from nightaudit.lake import Lake

    lake = Lake.open(load_settings())
    try:
        with lake.connect(*lake.tables_in(query)) as connection:
            if [each.type for each in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise typer.BadParameter("give one select statement; this command only reads")
            query = _unterminated(query)
            if query.lower().split() == ["show", "tables"]:
                # DuckDB knows only the tables that a query names.
                _print(connection.sql("select unnest($1::text[]) as name", params=[lake.names()]), output)
            else:
                _print(connection.sql(query), output)
    except duckdb.CatalogException as error:
        if "Table with name" not in str(error):
            raise NightauditError(str(error)) from None
        tables = "\n  ".join(lake.names()) or "none yet; run `nightaudit sync`"
        raise NightauditError(f"{str(error).splitlines()[0]}\nThe lake's tables:\n  {tables}") from None
    except duckdb.Error as error:
        raise NightauditError(str(error)) from None


def _unterminated(query: str) -> str:
    """DuckDB puts a query's text in brackets when it selects from it, where a semicolon may not stand."""
    import duckdb

    written = bytearray(query.encode())
    for at, _ in duckdb.tokenize(query):
        if written[at : at + 1] == b";":
            written[at] = ord(" ")
    return written.decode()


def _rows(result: "DuckDBPyRelation") -> Iterator[tuple[Any, ...]]:
    for batch in result.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _as_json(result: "DuckDBPyRelation") -> "DuckDBPyRelation":
    """One object to a row. JSON has no NaN or Infinity, which DuckDB gives for a division by zero."""
    fields = []
    for place, (name, kind) in enumerate(zip(result.project("*").columns, result.types, strict=True), 1):
        value = f"case when isfinite(#{place}) then #{place} end" if kind.id in ("float", "double") else f"#{place}"
        quoted = name.replace('"', '""')
        fields.append(f'"{quoted}" := {value}')
    return result.project(f"to_json(struct_pack({', '.join(fields)}))::text")


def _as_cells(result: "DuckDBPyRelation") -> "DuckDBPyRelation":
    """Values that Python would spell in its own way, or cannot hold, become text."""
    cells = (CELLS.get(kind.id, "{}").format(f"#{place}") for place, kind in enumerate(result.types, 1))
    return result.project(", ".join(cells))


def _print(result: "DuckDBPyRelation", output: Format) -> None:
    if output == Format.csv:
        write_csv(result.columns, _rows(_as_cells(result)), sys.stdout)
    elif output == Format.json:
        objects = _rows(_as_json(result))
        sys.stdout.write("[")
        sys.stdout.writelines(f"{',' if index else ''}\n{each}" for index, (each,) in enumerate(objects))
        sys.stdout.write("\n]\n")
    else:
        rows = list(islice(_rows(_as_cells(result)), TABLE_ROWS + 1))
        print_table(result.columns, rows[:TABLE_ROWS])
        if len(rows) > TABLE_ROWS:
            typer.echo(f"These are the first {TABLE_ROWS:,} rows. --format csv gives them all.", err=True)
