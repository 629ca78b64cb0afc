"""Refuses a file that plainly follows another convention than the settings say.

03/04/2025 and 1.234 can each be read in two ways. Beside 03/25/2025 or 12,50 they cannot. One odd value among
others that fit proves nothing: it is left for its row to be set aside.
"""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from nightaudit.files.layout import LINE, FileError, Sheet

MONTH, DAY_ONLY, GAP = "(0?[1-9]|1[0-2])", "(1[3-9]|2[0-9]|3[01])", "[-/. ]"
EITHER_ORDER = rf"^{MONTH}{GAP}{MONTH}{GAP}\d\d"
ORDERS = {True: rf"^{DAY_ONLY}{GAP}{MONTH}{GAP}\d\d", False: rf"^{MONTH}{GAP}{DAY_ONLY}{GAP}\d\d"}
EITHER_MARK = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"
MARKS = {mark: rf"\d[{mark}](\d\d?|\d{{4,}})\D*$" for mark in ".,"}


def check_date_order(sheet: Sheet, columns: Sequence[str], *, day_first: bool, setting: str) -> None:
    values = _distinct(sheet, columns)
    contrary = _matching(values, ORDERS[not day_first])
    is_pattern = len(contrary) > 1 or _matching(values, EITHER_ORDER)
    if contrary and is_pattern and not _matching(values, ORDERS[day_first]):
        raise FileError(
            f"{_place(sheet, columns, contrary[0])} has the {'month' if day_first else 'day'} first "
            f"({contrary[0].as_py()[:5]}...). If all its dates do, set {setting} = {str(not day_first).lower()}."
        )


def check_decimal_mark(sheet: Sheet, columns: Sequence[str], *, decimal_mark: str, setting: str) -> None:
    values, other = _distinct(sheet, columns), ",.".replace(decimal_mark, "")
    doubtful = _matching(values, EITHER_MARK)
    if doubtful and _matching(values, MARKS[other]) and not _matching(values, MARKS[decimal_mark]):
        raise FileError(
            f"{_place(sheet, columns, doubtful[0])} can be read in two ways, and the file's other amounts "
            f'have "{other}" before their decimals. If they all do, set {setting} = "{other}".'
        )


def _distinct(sheet: Sheet, columns: Sequence[str]) -> pa.Array:
    return pc.unique(pa.chunked_array([part for name in columns for part in sheet.rows[name].chunks], pa.string()))


def _matching(values: pa.Array, pattern: str) -> pa.Array:
    return values.filter(pc.match_substring_regex(values, pattern))


def _place(sheet: Sheet, columns: Sequence[str], value: pa.Scalar) -> str:
    row, column = min((row, name) for name in columns if (row := pc.index(sheet.rows[name], value).as_py()) >= 0)
    return f"{sheet.name}, line {sheet.rows[LINE][row]}: {column}"
