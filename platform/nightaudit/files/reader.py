"""From a file's bytes to a sheet of tidy text columns."""

import gzip
import io
import zlib
from collections.abc import Mapping
from functools import reduce

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nightaudit.files import delimited
from nightaudit.files.layout import LINE, SET_ASIDE, FileError, Layout, Sheet, plain
from nightaudit.files.storage import StoredFile

PARQUET, GZIP, WORKBOOKS = b"PAR1", b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# As databases export a missing value. "NA" is Namibia, and "Null" is a surname.
BLANKS = pa.array(["", "NULL", "\\N"])
# An id that a spreadsheet took for a quantity: 1234.0 or 1,234,567.
FORMATTED_ID = r"^(\d+[.,]00?|[1-9]\d{0,2}([,.'’ \x{a0}\x{202f}]\d{3})+([.,]00?)?)$"
NO_TEXT = pa.scalar(None, pa.string())


def read_file(file: StoredFile, layout: Layout) -> Sheet:
    layout.check_size(file.size, file.location)
    return read_bytes(file.read(), file.location, layout, file.partition)


def read_bytes(data: bytes, name: str, layout: Layout, partition: Mapping[str, str] | None = None) -> Sheet:
    """Reads one file. `partition` holds columns that its writer left out and put in folder names."""
    if data.startswith(GZIP):
        data = _unpack(data, name, layout)
    layout.check_size(len(data), name)
    if not data or data.isspace():
        raise FileError(f"{name} is empty: it has not even a header.")
    if data.startswith(WORKBOOKS):
        raise FileError(f"{name} is an Excel workbook or a zip archive. Save it as CSV.")

    if data.startswith(PARQUET):
        table = _read_parquet(data, name, layout)
        header = table.column_names
        names, constants = _name_columns(header, partition or {}, name, layout)
        rows = table.rename_columns(names).add_column(0, LINE, pa.array(np.arange(len(table)) + 1))
        set_aside = SET_ASIDE.empty_table()
    else:
        text = delimited.to_utf8(data, name, layout)
        found = delimited.find_header(text, name, layout)
        header = found.headings
        names, constants = _name_columns(header, partition or {}, name, layout)
        rows, set_aside = delimited.split_rows(text, found, names, name)

    rows = _without_filler(_trimmed(rows, names), dict(zip(names, header, strict=True)))
    for column, value in constants.items():
        rows = rows.append_column(column, pa.repeat(value, len(rows)))
    present = frozenset(layout.columns) & frozenset(rows.column_names)
    rows, overlong = _within_field_limit(_arranged(rows, layout), layout.max_field)
    return Sheet(name, header, present, rows, pa.concat_tables([set_aside, overlong]).sort_by(LINE))


def _unpack(data: bytes, name: str, layout: Layout) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(layout.max_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise FileError(f"{name} is cut off or damaged: it cannot be unpacked. Have it sent again.") from None


def _read_parquet(data: bytes, name: str, layout: Layout) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        layout.check_size(sum(group.total_byte_size for group in groups), name)
        table = file.read()
        return pa.table([_as_text(column) for column in table.columns], names=table.column_names)
    except (pa.ArrowException, OSError) as error:
        raise FileError(f"{name} is not a whole, readable Parquet file: {error}") from None


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        # pandas writes a missing number as NaN, and the ids beside it as floats, which Arrow prints as 1.2e+10.
        column = pc.if_else(pc.is_nan(column), None, column)
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 1e18))
        digits = pc.if_else(is_whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(digits, column.cast(pa.string()))
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        with duckdb.connect() as connection:
            values = connection.from_arrow(pa.table({"value": column}))
            column = values.project("cast(value as text)").to_arrow_table()[0]
    return column.cast(pa.string())


def _name_columns(
    header: list[str], partition: Mapping[str, str], file: str, layout: Layout
) -> tuple[list[str], dict[str, str]]:
    written = set(map(plain, header))
    constants = {heading: value for heading, value in partition.items() if plain(heading) not in written}
    names = layout.name_columns([*header, *constants], file)
    return names[: len(header)], dict(zip(names[len(header) :], constants.values(), strict=True))


def _trimmed(rows: pa.Table, names: list[str]) -> pa.Table:
    def trim(column: pa.ChunkedArray) -> pa.ChunkedArray:
        column = pc.utf8_trim_whitespace(column)
        return pc.if_else(pc.is_in(column, BLANKS), NO_TEXT, column)

    return pa.table({LINE: rows[LINE]} | {name: trim(rows[name]) for name in names})


def _without_filler(rows: pa.Table, headings: dict[str, str]) -> pa.Table:
    """Drops empty rows, and the header where it comes again, as it does in files that were joined."""
    empty = reduce(pc.and_, (pc.is_null(rows[name]) for name in headings))
    named = [(name, heading.strip()) for name, heading in headings.items() if heading.strip()]
    again = reduce(pc.and_, (pc.equal(rows[name], heading) for name, heading in named[-3:]))
    filler = pc.or_(empty, again.fill_null(False))
    return rows.filter(pc.invert(filler)) if pc.any(filler).as_py() else rows


def _arranged(rows: pa.Table, layout: Layout) -> pa.Table:
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    ours = {name: columns.pop(name, pa.nulls(len(rows), pa.string())) for name in [LINE, *layout.columns]}
    ours |= {name: _as_id(ours[name]) for name in layout.ids}
    return pa.table(ours | columns if layout.keep_others else ours)


def _as_id(column: pa.ChunkedArray) -> pa.ChunkedArray:
    formatted = pc.match_substring_regex(column, FORMATTED_ID)
    if not pc.any(formatted).as_py():
        return column
    return pc.if_else(formatted, pc.replace_substring_regex(column, r"[.,]00?$|\D", ""), column)


def _within_field_limit(rows: pa.Table, limit: int) -> tuple[pa.Table, pa.Table]:
    set_aside = [SET_ASIDE.empty_table()]
    for name in rows.column_names[1:]:
        if (pc.max(pc.binary_length(rows[name])).as_py() or 0) > limit:
            overlong = pc.greater(pc.utf8_length(rows[name]), limit).fill_null(False)
            lines = rows[LINE].filter(overlong)
            reason = f"{name} is longer than the limit of {limit:,} characters"
            set_aside.append(
                pa.table([lines, pa.repeat(reason, len(lines)), pa.repeat(NO_TEXT, len(lines))], SET_ASIDE.names)
            )
            rows = rows.filter(pc.invert(overlong))
    return rows, pa.concat_tables(set_aside)
