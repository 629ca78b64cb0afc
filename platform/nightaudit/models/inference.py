"""The columns of a user's model, which needs no declaration: DuckDB works them out from the query."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import duckdb

from nightaudit.config.base import nearest
from nightaudit.config.declarations import Declaration
from nightaudit.tables import Column, Table, column

# Iceberg has fewer types than DuckDB. Any that is not here is stored as text.
_STORED_AS = {
    "boolean": "BOOLEAN",
    "integer": "TINYINT|SMALLINT|INTEGER|UTINYINT|USMALLINT",
    "bigint": "BIGINT|UINTEGER|UBIGINT|HUGEINT",
    "double": "FLOAT|DOUBLE",
    "date": "DATE",
    "timestamp": r"TIMESTAMP[\w ]*",
}


def _stored_as(kind: str) -> str:
    if re.fullmatch(r"DECIMAL\(\d+, ?\d+\)|VARCHAR\[\]", kind):
        return kind.lower()
    return next((ours for ours, theirs in _STORED_AS.items() if re.fullmatch(theirs, kind)), "text")


def _typed(declared: Column) -> Column:
    try:
        duckdb.sqltype(declared.sql_type)
    except duckdb.Error:
        raise ValueError(f"the .yml gives {declared.name!r} the unknown type {declared.type!r}") from None
    return declared


def with_columns(table: Table, declaration: Declaration, sql: str, inputs: Mapping[str, Table]) -> Table:
    """Raises ValueError if the query, or what is declared about it, does not hold together."""
    with duckdb.connect(config={"enable_external_access": False}) as connection:
        for name, read in inputs.items():
            connection.execute(f"create view {name} as {read.no_rows}")
        try:
            if [each.type for each in connection.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
                raise ValueError("a model is one select statement")
            described = connection.execute(f"describe {sql}").fetchall()
        except duckdb.Error as error:
            raise ValueError(f"{error}\nName other tables as {{{{ ref('processed.rooms') }}}}.") from None

    for name, count in Counter(row[0].lower() for row in described).items():
        if count > 1:
            raise ValueError(f"the query has {count} columns called {name!r}. Give each a name of its own with `as`.")
    found = {row[0]: row[1] for row in described}
    sliced = [part.removeprefix("month(").removesuffix(")") for part in table.slice]
    named = [
        *declaration.columns,
        *table.key,
        *sliced,
        *(declaration.rebuild.by if declaration.rebuild else ()),
    ]
    if missing := [name for name in named if name not in found]:
        raise ValueError(f"the .yml names a column {missing[0]!r} that the query lacks{nearest(missing[0], [*found])}")

    columns = []
    for name, kind in found.items():
        entry = declaration.columns.get(name)
        is_typed = entry and "type" in entry.model_fields_set
        columns.append(_typed(column(name, entry)) if is_typed else replace(column(name, entry), type=_stored_as(kind)))
    return replace(table, columns=tuple(columns))
