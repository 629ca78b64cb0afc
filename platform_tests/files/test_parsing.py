from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

from nightaudit.files import FileError, Layout, check_date_order, check_decimal_mark, parsing, read_bytes
from platform_tests.files.spellings import AMOUNTS, DATES, NEGATIVE_AMOUNTS, NOT_AMOUNTS, NOT_DATES, TIMES


def parsed(expression, texts):
    with duckdb.connect() as connection:
        rows = connection.from_arrow(pa.table({"x": list(texts)})).project(expression).to_arrow_table()
    return dict(zip(texts, rows[0].to_pylist(), strict=True))


def test_dates_are_read_however_they_are_spelt():
    assert parsed(parsing.date("x"), DATES) == dict.fromkeys(DATES, date(2025, 3, 4))


def test_the_month_comes_first_on_request():
    expected = {"03/04/2025": date(2025, 3, 4), "2025-03-04": date(2025, 3, 4), "25/03/2025": None}
    assert parsed(parsing.date("x", day_first=False), expected) == expected


def test_what_is_not_a_date_is_null():
    assert parsed(parsing.date("x"), NOT_DATES) == dict.fromkeys(NOT_DATES)


def test_times_are_local_unless_they_name_an_offset():
    expected = dict.fromkeys(TIMES, datetime(2025, 7, 4, 12, 30, tzinfo=UTC)) | {
        "04/07/2025": datetime(2025, 7, 3, 23, tzinfo=UTC),
        "04/01/2025 12:05 AM": datetime(2025, 1, 4, 0, 5, tzinfo=UTC),
        "2025-07-04 25:00:00": None,
        "2025-07-04 13:30 Mars": None,
    }
    assert parsed(parsing.timestamp("x", "'Europe/London'"), expected) == expected


@pytest.mark.parametrize("mark", [".", ","])
def test_amounts_that_can_mean_one_thing_need_no_setting(mark):
    expected = (
        dict.fromkeys(AMOUNTS, Decimal("1234.5"))
        | dict.fromkeys(NEGATIVE_AMOUNTS, Decimal("-1234.5"))
        | dict.fromkeys(NOT_AMOUNTS)
    )
    assert parsed(parsing.number("x", mark), expected) == expected


@pytest.mark.parametrize(
    ("mark", "values"),
    [(".", [1234, 1.234, 0.125]), (",", [1.234, 1234, 0.125]), ("either", [1.234, 1.234, 0.125])],
)
def test_the_decimal_mark_decides_what_is_ambiguous(mark, values):
    assert list(parsed(parsing.number("x", mark, "double"), ["1,234", "1.234", "0,125"]).values()) == values


def test_whole_numbers_and_flags():
    numbers = {"2": 2, "002": 2, "2.0": 2, "2,00": 2, "1,200": 1200, "2.5": None, "two": None, "9" * 20: None}
    flags = {"Y": True, "yes": True, "TRUE": True, "0": False, "n": False, "maybe": None}
    assert parsed(parsing.integer("x"), numbers) == numbers
    assert parsed(parsing.flag("x"), flags) == flags


def check_order(*dates):
    sheet = read_bytes("\n".join(["day", *dates]).encode(), "days.csv", Layout(required=["day"]))
    check_date_order(sheet, ["day"], day_first=True, setting="day_first")


def test_a_file_in_the_other_date_order_is_refused_but_one_odd_date_is_not():
    check_order("25/03/2025", "03/04/2025", "03/25/2025")
    check_order("2025-03-04", "03/25/2025")
    check_order()
    with pytest.raises(FileError, match=r"days.csv, line 3: day has the month first .* day_first = false"):
        check_order("03/04/2025", "03/25/2025")


def check_mark(*amounts):
    sheet = read_bytes(
        "\n".join(["id|net", *(f"1|{a}" for a in amounts)]).encode(), "a.csv", Layout(required=["id", "net"])
    )
    check_decimal_mark(sheet, ["net"], decimal_mark=".", setting="decimal_mark")


def test_a_doubtful_amount_among_decimal_commas_is_refused():
    check_mark("12,50", "1.200,00")
    check_mark("12.50", "1,200")
    with pytest.raises(FileError, match=r'a.csv, line 3: net can be read in two ways.* decimal_mark = ","'):
        check_mark("12,50", "1.200")
