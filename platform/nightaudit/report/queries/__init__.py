"""The report's queries, one to a file. They run on DuckDB whatever engine builds the models."""

from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from nightaudit.clock import DateRange
from nightaudit.lake import Lake

Row = dict[str, Any]


def run(
    lake: Lake, name: str, params: dict[str, Any], stay_dates: DateRange | None = None, **tables: pa.Table
) -> pa.Table:
    """Files that cannot hold `stay_dates` are left unopened."""
    text = Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")
    sql = jinja2.Template(text).render()
    within = {"stay_date": stay_dates, "stay_month": stay_dates} if stay_dates else None
    with lake.connect(*lake.tables_in(sql), within=within) as connection:
        for table_name, rows in tables.items():
            connection.register(table_name, rows)
        return connection.sql(sql, params=params).to_arrow_table()


def rows_by(table: pa.Table, *keys: str) -> dict[Any, list[Row]]:
    """The rows for each value of the keys, in their order. A value without rows has an empty list."""
    groups = defaultdict(list)
    for row in table.to_pylist():
        groups[itemgetter(*keys)(row)].append(row)
    return groups
