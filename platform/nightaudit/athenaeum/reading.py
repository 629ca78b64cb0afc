"""From a delivered file to rows of its raw table."""

import duckdb
import pyarrow as pa

from nightaudit.athenaeum.deliveries import Delivery, Feed
from nightaudit.athenaeum.source import Source
from nightaudit.config.athenaeum import AthenaeumSettings, DailyFile
from nightaudit.files import FileError, Layout, Sheet, check_date_order, check_decimal_mark, read_bytes
from nightaudit.files.layout import LINE, MEGABYTE


class StillArriving(FileError):
    """The file changed between the listing and the end of the download."""


def layout_of(file: DailyFile, settings: AthenaeumSettings) -> Layout:
    return Layout(
        required=file.required,
        optional=file.optional,
        ids=file.ids,
        headers=file.columns,
        setting=f"athenaeum.{file.section}.columns",
        encoding=settings.encoding,
        encoding_setting="athenaeum.encoding",
        keep_others=True,
        max_bytes=settings.max_file_mb * MEGABYTE,
    )


def download(source: Source, delivery: Delivery, feed: Feed) -> bytes:
    layout_of(feed.file, feed.settings).check_size(delivery.stamp.size, delivery.path)
    try:
        data, stamp = source.fetch(delivery.path, delivery.stamp.size)
    except OSError as error:
        raise FileError(f"Cannot read {delivery.path}: {error.strerror or error}.") from None
    if stamp != delivery.stamp or len(data) != stamp.size:
        raise StillArriving(f"{delivery.path} is still being uploaded. The next run will load it.")
    return data


def read_daily_file(data: bytes, name: str, file: DailyFile, settings: AthenaeumSettings) -> Sheet:
    sheet = read_bytes(data, name, layout_of(file, settings))
    if len(sheet.set_aside) > 1 and not sheet.rows:
        first = sheet.set_aside.slice(0, 1).to_pylist()[0]
        raise FileError(f"No row of {name} fits its header. Line {first[LINE]} has {first['reason']}.")
    check_date_order(sheet, file.dates, day_first=settings.day_first, setting="athenaeum.day_first")
    check_decimal_mark(sheet, file.amounts, decimal_mark=settings.decimal_mark, setting="athenaeum.decimal_mark")
    return sheet


def raw_rows(sheet: Sheet, file: DailyFile, connection: duckdb.DuckDBPyConnection) -> pa.Table:
    """A row for each line: the columns we know by name, the others as JSON, or why it could not be split."""
    known = [LINE, *file.required, *file.optional]
    rows = sheet.rows.select(known).rename_columns([name.lower() for name in known])
    if others := sheet.rows.drop_columns(known).column_names:
        numbered = sheet.rows.select(others).rename_columns([f"c{n}" for n in range(len(others))])
        pairs = ", ".join(f"?, c{n}" for n in range(len(others)))
        connection.register("other_columns", numbered)
        as_json = connection.sql(f"select json_object({pairs})::text from other_columns", params=others)
        rows = rows.append_column("other_columns", as_json.to_arrow_table()[0])
    misfits = sheet.set_aside.rename_columns([LINE, "line_fault", "line_text"])
    return pa.concat_tables([rows, misfits], promote_options="default")
