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
            _print(connection.sql(query), output)
    except duckdb.CatalogException as error:
        tables = "\n  ".join(lake.names()) or "none yet; run `nightaudit sync`"
        raise NightauditError(f"{str(error).splitlines()[0]}\nThe lake's tables:\n  {tables}") from None
    except duckdb.Error as error:
        raise NightauditError(str(error)) from None


def _rows(result: "DuckDBPyRelation") -> Iterator[tuple[Any, ...]]:
    for batch in result.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _print(result: "DuckDBPyRelation", output: Format) -> None:
    if output == Format.csv:
        write_csv(result.columns, _rows(result), sys.stdout)
    elif output == Format.json:
        objects = _rows(result.query("result", "select to_json(result)::text from result"))
        sys.stdout.write("[")
        sys.stdout.writelines(f"{',' if index else ''}\n{each}" for index, (each,) in enumerate(objects))
        sys.stdout.write("\n]\n")
    else:
        rows = list(islice(_rows(result), TABLE_ROWS + 1))
        print_table(result.columns, rows[:TABLE_ROWS])
        if len(rows) > TABLE_ROWS:
            typer.echo(f"These are the first {TABLE_ROWS:,} rows. --format csv gives them all.", err=True)
