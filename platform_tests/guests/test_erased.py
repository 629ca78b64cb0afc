"""The record of who is erased, applied to a table that has nothing but a declaration."""

from datetime import UTC, datetime

import pyarrow as pa
import pytest

from nightaudit.lake.erased import Key, begin, blank, read_erased, without_erased
from nightaudit.tables import Column, Table, declared

SETTINGS = "".join(
    f'[[properties]]\nid = "{id}"\nsource = "opera"\nchain_id = "{chain}"\ncurrency = "GBP"\nrooms = 9\n'
    for id, chain in (("A", "one"), ("B", "one"), ("C", "two"))
)
NOTES = Table(
    "raw.notes",
    columns=(
        *map(Column, ("property_id", "profile_id", "booking")),
        Column("others", "text[]"),
        Column("note", personal=True),
        Column("names", "struct(given text)[]", personal=True),
    ),
    slice=("property_id",),
    about={"source": "opera", "guest": "profile_id", "reservation": "booking", "mentions": "others"},
)
KEYS = [
    Key("guest", "opera", "one", "7"),
    Key("guest", "athenaeum", "one", "8"),
    Key("reservation", "opera", "A", "100"),
    Key.of_email("Ann.O'Lee@mail.example"),
]
THEIRS = [
    ("A", "7", "1", None, "her stay"),
    ("B", "7", "2", [], "her stay at a sister hotel"),
    ("A", None, "100", None, "her booking, without a profile"),
    ("A", "9", "3", ["5", "7"], "shares a room with her"),
    ("A", None, None, None, '{"to": "ANN.O\'LEE@mail.example."}'),
]
OTHERS = [
    ("C", "7", "4", None, "the same id in another chain"),
    ("A", "8", "5", None, "the same id in another system"),
    ("B", "9", "100", ["100"], "the same booking number at another hotel"),
    ("A", "100", "7", None, "joann.o'lee@mail.example"),
]


def offered():
    rows = [dict(zip(NOTES.column_names, (*row, [{"given": "Ann"}]), strict=True)) for row in THEIRS + OTHERS]
    return pa.Table.from_pylist(rows, NOTES.arrow_schema)


@pytest.mark.parametrize("loaded", ["before", "after"])
def test_only_the_details_of_the_erased_are_missing(home, loaded):
    settings, lake = home.configure(SETTINGS), home.lake
    if loaded == "before":
        lake.append(NOTES, without_erased(settings, lake, NOTES, offered()))
    begin(lake, KEYS, "request", datetime(2025, 1, 1, tzinfo=UTC))
    if loaded == "before":
        blank(settings, lake, NOTES, read_erased(lake).keys)
    else:
        lake.append(NOTES, without_erased(settings, lake, NOTES, offered()))

    expected = [(*row[:-1], None, None) for row in THEIRS] + [(*row, [{"given": "Ann"}]) for row in OTHERS]
    assert sorted(home.rows("from raw.notes"), key=str) == sorted(expected, key=str)


def test_a_loader_may_leave_columns_out(home):
    settings = home.configure(SETTINGS)
    begin(home.lake, KEYS, "request", datetime(2025, 1, 1, tzinfo=UTC))
    rows = pa.table({"property_id": ["A", "A"], "profile_id": ["7", "9"], "note": ["hers", "his"]})
    assert without_erased(settings, home.lake, NOTES, rows)["note"].to_pylist() == [None, "his"]


def test_a_line_that_could_not_be_split_is_known_by_its_confirmation_number(home):
    settings, table = home.configure(SETTINGS), declared("etl_gp_raw_athenaeum.reservations")
    begin(home.lake, [Key("reservation", "athenaeum", "A", "100")], "request", datetime(2025, 1, 1, tzinfo=UTC))
    lines = ["100|Ann", 'Ann, "100"', "1000|Bob", "100|Cy"]
    rows = pa.table({"property_id": ["A", "A", "A", "B"], "line_text": lines})
    assert without_erased(settings, home.lake, table, rows)["line_text"].to_pylist() == [None, None, *lines[2:]]
