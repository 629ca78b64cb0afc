"""The macros of macros/parsing.sql as DuckDB expressions, so that Python reads values as the models do."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa
import pyarrow.compute as pc

from nightaudit.files.layout import LINE, FileError, Sheet

SQL_FOLDER = Path(__file__).parents[3] / "dbt_like_sql"
DAY_AND_MONTH = r"^(?P<first>\d\d?)[-/. ](?P<second>\d\d?)[-/. ]\d\d"


@cache
def _macros() -> Any:
    return jinja2.Template((SQL_FOLDER / "macros" / "parsing.sql").read_text(encoding="utf-8")).module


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


def check_date_order(sheet: Sheet, columns: Sequence[str], *, day_first: bool, setting: str) -> None:
    """Refuses a file whose dates only fit the other order: beside 03/25/2025, 03/04/2025 is not in April.

    One odd date among others that fit is that row's fault, and is left for the row to be set aside.
    """
    if not columns:
        return
    values = pa.chunked_array([chunk for name in columns for chunk in sheet.rows[name].chunks], pa.string())
    distinct = pc.unique(values)
    parts = pc.extract_regex(distinct, DAY_AND_MONTH)
    days, months = (pc.struct_field(parts, i).cast(pa.int8()) for i in ((0, 1) if day_first else (1, 0)))
    contrary = distinct.filter(pc.and_(pc.greater(months, 12), pc.less_equal(days, 12)))
    supported = pc.any(pc.greater(days, 12)).as_py()
    at_risk = pc.any(pc.less_equal(months, 12)).as_py()
    if len(contrary) and not supported and (at_risk or len(contrary) > 1):
        example = contrary[0]
        column = next(name for name in columns if pc.index(sheet.rows[name], example).as_py() >= 0)
        line = sheet.rows[LINE][pc.index(sheet.rows[column], example).as_py()]
        raise FileError(
            f"{sheet.name}, line {line}: {column} has the {'month' if day_first else 'day'} first "
            f"({example.as_py()[:5]}...). If all its dates do, set {setting} = {str(not day_first).lower()}."
        )
