"""The macros of macros/parsing.sql as DuckDB expressions, so that Python reads values as the models do."""

from functools import cache
from typing import Any

import jinja2

from nightaudit.tables import SQL_ROOT


@cache
def _macros() -> Any:
    return jinja2.Template((SQL_ROOT / "macros" / "parsing.sql").read_text(encoding="utf-8")).module


def date(text: str, day_first: bool = True) -> str:
    return _macros().parse_date(text, day_first)


def timestamp(text: str, timezone: str, day_first: bool = True) -> str:
    """`timezone` is SQL too: a column, or a name in quotes."""
    return _macros().parse_timestamp(text, timezone, day_first)


def number(text: str, decimal_mark: str = ".", type: str = "decimal(18,4)") -> str:
    return _macros().parse_number(text, decimal_mark, type)


def integer(text: str) -> str:
    return _macros().parse_integer(text)


def flag(text: str) -> str:
    return _macros().parse_flag(text)


def currency(text: str, expected: str) -> str:
    return _macros().written_currency(text, expected)


def is_rounded_id(text: str) -> str:
    return _macros().is_rounded_id(text)
