"""Table declarations. A table's schema, checks, Dagit metadata, erasure and dictionary entry all come from one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import ValidationError

from nightaudit.config.declarations import ColumnEntry, Declaration, Test
from nightaudit.config.settings import explain
from nightaudit.errors import SettingsError

if TYPE_CHECKING:
    import pyarrow as pa

_PACKAGED = Path(__file__).parent / "dbt_like_sql"
SQL_ROOT = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2] / "dbt_like_sql"

_OUR_TYPES = {"money": "decimal(18,4)", "timestamp": "timestamptz"}
_OUR_NAMES = {"VARCHAR": "text", "DATE": "date"}


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "text"
    description: str = ""
    personal: bool = False

    @property
    def sql_type(self) -> str:
        return _OUR_TYPES.get(self.type, self.type)


@dataclass(frozen=True)
class Table:
    name: str
    description: str = ""
    columns: tuple[Column, ...] = ()
    key: tuple[str, ...] = ()
    slice: tuple[str, ...] = ()
    tests: Mapping[str, Test] = field(default_factory=dict, compare=False)
    about: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def no_rows(self) -> str:
        """A query with this table's columns and nothing in them."""
        nulls = ", ".join(f"cast(null as {each.sql_type}) as {quote(each.name)}" for each in self.columns)
        return f"select {nulls} where false"

    @cached_property
    def arrow_schema(self) -> "pa.Schema":
        with _types().cursor() as cursor:
            return cursor.sql(self.no_rows).to_arrow_table().schema


@cache
def _types() -> Any:
    import duckdb

    connection = duckdb.connect(config={"threads": 1})
    connection.execute("set global TimeZone = 'UTC'")
    return connection


def columns_of(schema: "pa.Schema") -> tuple[Column, ...]:
    """The columns of rows that come without a declaration."""
    with _types().cursor() as cursor:
        types = cursor.from_arrow(schema.empty_table()).types
    return tuple(
        Column(name, _OUR_NAMES.get(str(kind), str(kind))) for name, kind in zip(schema.names, types, strict=True)
    )


def _read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), Loader=yaml.CSafeLoader) or {}
    except yaml.YAMLError as error:
        raise SettingsError(f"{path} is not valid YAML: {error}") from None


def read_declaration(path: Path) -> Declaration:
    try:
        return Declaration.model_validate(_read_yaml(path))
    except ValidationError as error:
        raise SettingsError(explain(path, error)) from None


@cache
def glossary() -> dict[str, dict[str, Any]]:
    """Columns that mean one thing in every table."""
    return _read_yaml(SQL_ROOT / "glossary.yml")


def column(name: str, entry: ColumnEntry | None) -> Column:
    given = entry.model_dump(exclude_unset=True) if entry else {}
    return Column(name, **(glossary().get(name, {}) | given))


def table_of(name: str, declaration: Declaration) -> Table:
    inherited = declared(declaration.columns_from).columns if declaration.columns_from else ()
    own = [column(each, entry) for each, entry in declaration.columns.items()]
    columns = {each.name: each for each in (*inherited, *own)}
    shape = tuple(columns.values()), declaration.key, declaration.slice
    return Table(name, declaration.description, *shape, declaration.tests, declaration.about)


@cache
def declaration_files() -> dict[str, Path]:
    """The declaration of each of the product's tables, by `namespace.table`."""
    paths = [*SQL_ROOT.glob("*/*.yml"), *SQL_ROOT.glob("sources/*/*.yml")]
    return {f"{path.parent.name}.{path.stem}": path for path in sorted(paths)}


@cache
def declaration_of(name: str) -> Declaration:
    if name not in declaration_files():
        raise SettingsError(f"No table is declared as {name}.")
    return read_declaration(declaration_files()[name])


@cache
def declared(name: str) -> Table:
    return table_of(name, declaration_of(name))
