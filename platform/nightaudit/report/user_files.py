"""Typed rows from the small files that an analyst keeps. One unreadable value refuses the whole file."""

from dataclasses import dataclass

import duckdb
import pyarrow as pa

from nightaudit.config.analysis import AnalysisSettings
from nightaudit.files import (
    FileError,
    Layout,
    Sheet,
    check_date_order,
    check_decimal_mark,
    list_files,
    parsing,
    read_file,
)

MAX_BYTES = 32_000_000


@dataclass(frozen=True)
class Column:
    name: str
    value: str  # SQL that reads the column's text, and gives null if it cannot
    expected: str
    is_required: bool = True
    is_date: bool = False
    is_amount: bool = False


def date_column(name: str, analysis: AnalysisSettings) -> Column:
    day = parsing.date(name, analysis.day_first)
    value = f"case when year({day}) between 1990 and 2060 then {day} end"
    return Column(name, value, "a date from 1990 to 2060", is_date=True)


def read_rows(location: str | None, columns: list[Column], analysis: AnalysisSettings) -> pa.Table | None:
    """The rows of a file or folder, each with its `place` for messages. None if there is no file."""
    layout = Layout(
        required=tuple(each.name for each in columns if each.is_required),
        optional=tuple(each.name for each in columns if not each.is_required),
        headers={each.name: analysis.columns[each.name] for each in columns if each.name in analysis.columns},
        setting="analysis.columns",
        encoding=analysis.encoding,
        encoding_setting="analysis.encoding",
        max_bytes=MAX_BYTES,
    )
    tables = []
    for file in list_files(location) if location else []:
        sheet = read_file(file, layout)
        if layout.optional and not set(layout.optional) & set(sheet.found):
            raise FileError(
                f"{sheet.name} needs at least one of the columns {', '.join(layout.optional)}. "
                "If it calls them something else, give its names in analysis.columns."
            )
        dates = [each.name for each in columns if each.is_date]
        check_date_order(sheet, dates, day_first=analysis.day_first, setting="analysis.day_first")
        amounts = [each.name for each in columns if each.is_amount]
        check_decimal_mark(sheet, amounts, decimal_mark=analysis.decimal_mark, setting="analysis.decimal_mark")
        tables.append(_typed(sheet, columns))
    return pa.concat_tables(tables) if tables else None


def query(sql: str, *params: object, rows: pa.Table) -> pa.Table:
    with duckdb.connect() as connection:
        return connection.register("rows", rows).sql(sql, params=params).to_arrow_table()


def _typed(sheet: Sheet, columns: list[Column]) -> pa.Table:
    for line in sheet.set_aside.slice(0, 1).to_pylist():
        raise FileError(f"{sheet.name}, line {line['file_line']}: {line['reason']}.")
    values = ", ".join(f"{each.value} as {each.name}" for each in columns)
    typed = query(f"select ? || ', line ' || file_line as place, {values} from rows", sheet.name, rows=sheet.rows)
    for column in columns:
        unread = typed if column.is_required else typed.filter(sheet.rows[column.name].is_valid())
        if places := unread.filter(unread[column.name].is_null())["place"]:
            others = f" Nor is it on {len(places) - 1:,} more." if len(places) > 1 else ""
            raise FileError(f"{places[0]}: {column.name} is not {column.expected}.{others}")
    return typed
