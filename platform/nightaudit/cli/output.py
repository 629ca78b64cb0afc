"""Rows for people. Whatever a guest or a provider typed stays text, in a terminal and in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TextIO

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def printable(value: Any) -> str:
    return "" if value is None else _CONTROL.sub(" ", str(value))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, title=title and Text(title, "bold"), title_justify="left", pad_edge=False)
    for index, name in enumerate(header):
        is_number = any(isinstance(row[index], int | float | Decimal) for row in rows)
        table.add_column(Text(printable(name)), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(value)) for value in row))
    console = Console()
    # Folding more columns than fit would leave none of them readable.
    if not console.is_terminal or len(header) * 10 > console.width:
        console.width = 10_000
    console.print(table)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Any]], out: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows([_inert(value) for value in row] for row in rows)


def _inert(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        # The csv module quotes a carriage return only if it ends lines with one.
        value = value.replace("\r\n", "\n").replace("\r", "\n")
        return f"'{value}" if _FORMULA.match(value) else value
    return value
