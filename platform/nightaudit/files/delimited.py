"""Splits delimited text into columns, keeping each row's line number."""

import csv
import io
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from nightaudit.files.layout import LINE, MEGABYTE, SET_ASIDE, FileError, Layout
from nightaudit.files.quoting import settle_quotes

SEPARATORS = "|,;\t"
DOS_END_OF_FILE = "\x1a"
HEADER_WITHIN_LINES = 50
MAX_HEADER_BYTES = 100_000
MAX_ROW_BYTES = 4 * MEGABYTE


class Header(NamedTuple):
    headings: list[str]
    separator: str
    line: int
    end: int


def to_utf8(data: bytes, name: str, layout: Layout) -> bytes:
    """The text with line feeds for line ends and no byte-order mark."""
    try:
        text = data.decode(layout.encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FileError(f"{name}, line {line}, {_not_text(layout)}") from None
    if b"\0" in text:
        line = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise FileError(f"{name}, line {line}, holds zero bytes, so it is damaged or {_not_text(layout)}")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _not_text(layout: Layout) -> str:
    problem = f"is not {layout.encoding} text. Save it in that encoding"
    if not layout.encoding_setting:
        return f"{problem}."
    return f'{problem}, or set {layout.encoding_setting} ("cp1252" for Windows, "utf-16" for Unicode text).'


def find_header(text: bytes, name: str, layout: Layout) -> Header:
    """The first line, and the separator, that give the most of the columns we look for."""
    best, most, end = None, 0, 0
    for number, line in enumerate(islice(io.BytesIO(text), HEADER_WITHIN_LINES), start=1):
        end += len(line)
        for separator in SEPARATORS if len(line) <= MAX_HEADER_BYTES else "":
            headings = next(csv.reader([line.decode()], delimiter=separator, skipinitialspace=True), [])
            known = len({layout.column_for(heading) for heading in headings} - {None})
            if known > most:
                best, most = Header(headings, separator, number, end), known
        if most >= max(len(layout.required), 2):
            break
    if best is None:
        remedy = f" If its columns have other names, map them in {layout.setting}." if layout.setting else ""
        raise FileError(
            f"{name} has no header in its first {HEADER_WITHIN_LINES} lines: no column "
            f"{', '.join(layout.required)}, separated by | , ; or tabs.{remedy}"
        )
    return best


def split_rows(text: bytes, header: Header, names: list[str], name: str) -> tuple[pa.Table, pa.Table]:
    """The rows below the header, and those with the wrong number of fields."""
    body = text[header.end :] if text.endswith(b"\n") else text[header.end :] + b"\n"
    body, continued = settle_quotes(body or b"\n", header.separator.encode(), len(names))
    misfits: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip"

    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            # Arrow numbers the rows that it skips only when it reads on one thread.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_ROW_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=header.separator,
                newlines_in_values=bool(continued),
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise FileError(f"{name} has a row longer than the limit of {MAX_ROW_BYTES // MEGABYTE} MB.") from None

    lines = np.delete(np.arange(len(rows) + len(misfits) + len(continued)), continued) + header.line + 1
    kept = np.delete(lines, [row.number - 1 for row in misfits])
    broken = [row for row in misfits if row.text.strip(f'{SEPARATORS}" {DOS_END_OF_FILE}')]
    ends_short = any(row.number == len(lines) and row.actual_columns < len(names) for row in broken[-1:])
    if ends_short and not text.endswith(b"\n"):
        raise FileError(f"{name} is cut off: it ends in the middle of line {lines[-1]}. Have it sent again.")
    rejects = [
        [lines[row.number - 1] for row in broken],
        [f"{row.actual_columns} fields where the header has {len(names)}" for row in broken],
        [row.text for row in broken],
    ]
    return rows.add_column(0, LINE, pa.array(kept)), pa.table(rejects, schema=SET_ASIDE)
