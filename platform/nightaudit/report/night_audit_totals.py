"""The model settings.night_audit_totals: the property system's own figures, from the user's files."""

import pyarrow as pa

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.files import FileError, parsing
from nightaudit.lake import Lake
from nightaudit.report.user_files import Column, date_column, query, read_rows
from nightaudit.tables import declared

FIGURES = """
    select
        property_id, business_date, measure, min(their_value) as their_value,
        max(their_value) > min(their_value) as is_disputed,
        arg_min(place, their_value) as lowest_at, arg_max(place, their_value) as highest_at
    from (unpivot rows on columns(* exclude (place, property_id, business_date)) into name measure value their_value)
    group by all
    order by all
"""


def build(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    analysis = settings.analysis
    schema = declared("settings.night_audit_totals").arrow_schema
    ids = ", ".join(f"'{each.id}'" for each in settings.properties) or "null"
    columns = [
        Column("property_id", f"case when property_id in ({ids}) then property_id end", "a property in the settings"),
        date_column("business_date", analysis),
        *(_measure(name, analysis.decimal_mark) for name in analysis.MEASURES),
    ]
    rows = read_rows(analysis.night_audit_totals, columns, analysis)
    if rows is None:
        return schema.empty_table()
    figures = query(FIGURES, rows=rows)
    for clash in figures.filter(figures["is_disputed"]).slice(0, 1).to_pylist():
        raise FileError(
            "The night-audit totals give two values of {measure} for {property_id} on {business_date}: at "
            "{lowest_at} and at {highest_at}. Remove the one that is out of date.".format(**clash)
        )
    return figures.select(schema.names)


def _measure(name: str, decimal_mark: str) -> Column:
    number = parsing.number(name, decimal_mark)
    value = f"case when abs({number}) < 1e13 then {number} end"
    return Column(name, value, "a number", is_required=False, is_amount=True)
