"""The latest result of every check, for `status` and the report."""

from collections.abc import Collection
from dataclasses import astuple

import pyarrow as pa

from nightaudit.lake.store import Lake
from nightaudit.outcome import Finding
from nightaudit.tables import declared

TABLE = "audit.failing_checks"


def failing(lake: Lake) -> list[Finding]:
    rows = lake.query(f"select * from {TABLE} order by severity, table_name, check_name").to_pylist()
    return [Finding(*row.values()) for row in rows]


def record(lake: Lake, findings: Collection[Finding], forget: Collection[str] = ()) -> None:
    """Each finding takes the place of its check's last one. The tables in `forget` keep none of their old ones."""
    rerun = {(each.table, each.check) for each in findings}
    with lake.turn(TABLE):
        before = set(failing(lake))
        after = {each for each in before if (each.table, each.check) not in rerun and each.table not in forget}
        after |= {each for each in findings if each.failures}
        if after != before:
            table = declared(TABLE)
            rows = [dict(zip(table.column_names, astuple(each), strict=True)) for each in after]
            lake.replace(table, pa.Table.from_pylist(rows, table.arrow_schema))
