"""The Jinja that models are written in."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from functools import cache, partial
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from nightaudit.config import Settings
from nightaudit.lake.engine import text
from nightaudit.tables import SQL_ROOT

_PROPERTY_COLUMNS = {
    "property_id": "text",
    "source_system": "text",
    "chain_id": "text",
    "timezone": "text",
    "currency": "text",
    "start_date": "date",
    "cutoff_date": "date",
    "night_audit_minutes": "integer",
}


def literal(value: Any) -> str:
    """A value as SQL. Settings reach a query only through here, so their text stays text."""
    if value is None:
        return "null"
    if isinstance(value, bool | int | float | Decimal):
        return str(value).lower()
    if isinstance(value, date):
        return f"date '{value:%Y-%m-%d}'"
    if isinstance(value, Collection) and not isinstance(value, str):
        return ", ".join(map(literal, sorted(value) if isinstance(value, set | frozenset) else value)) or "null"
    return text(str(value))


def lookup(expression: str, values: Mapping[Any, Any]) -> str:
    cases = " ".join(f"when {literal(key)} then {literal(value)}" for key, value in values.items())
    return f"case {expression} {cases} end" if cases else "cast(null as text)"


def stable_id(*parts: str) -> str:
    """The same id in every run and on both engines; null if a part is."""
    return "md5(" + " || '|' || ".join(f"cast({part} as text)" for part in parts) + ")"


def properties(settings: Settings) -> str:
    rows: list[tuple[Any, ...]] = [
        (
            *(hotel.id, hotel.source, hotel.chain_id, hotel.timezone, hotel.currency),
            *(hotel.start_date, hotel.cutoff_date, hotel.night_audit.hour * 60 + hotel.night_audit.minute),
        )
        for hotel in settings.properties
    ]
    values = ", ".join(f"({literal(row)})" for row in rows or [(None,) * len(_PROPERTY_COLUMNS)])
    columns = ", ".join(f"cast({name} as {kind}) as {name}" for name, kind in _PROPERTY_COLUMNS.items())
    listed = f"(values {values}) as listed({', '.join(_PROPERTY_COLUMNS)})"
    return f"(select {columns} from {listed} where property_id is not null)"


_JINJA = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters["literal"] = literal
_JINJA.globals.update(lookup=lookup, stable_id=stable_id)


@cache
def compiled(source: str) -> Template:
    return _JINJA.from_string(source)


def context(settings: Settings) -> dict[str, Any]:
    """What every model may use: the settings, and the macros, which may use the settings and each other."""
    names = {"settings": settings, "properties": partial(properties, settings)}
    source = "\n".join(path.read_text(encoding="utf-8") for path in sorted(SQL_ROOT.glob("macros/*.sql")))
    macros = vars(compiled(source).make_module(names))
    return names | {name: macro for name, macro in macros.items() if not name.startswith("_")}
