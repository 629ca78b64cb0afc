from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import polars
import pyarrow as pa
import pytest

from nightaudit.clock import DateRange
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake, files, progress
from nightaudit.lake.catalog import FORMAT_PROPERTY
from nightaudit.lake.maintenance import maintain
from nightaudit.tables import Column, Table

NIGHTS = Table(
    "test.nights",
    columns=(
        Column("property_id"),
        Column("day", "date"),
        Column("amount", "money"),
        Column("seen", "timestamp"),
        Column("guests", "struct(name text, phones text[])[]"),
    ),
    slice=("property_id", "month(day)"),
)
JANUARY, FEBRUARY = date(2025, 1, 31), date(2025, 2, 1)


def nights(*rows):
    return pa.Table.from_pylist([dict(zip(("property_id", "day", "amount"), row, strict=True)) for row in rows])


def amounts(home):
    return [amount for (amount,) in home.rows("select amount from test.nights order by 1")]


def now():
    return datetime.now(UTC)


def test_other_tools_read_the_same_rows_and_prune_by_partition(home):
    row = {
        "property_id": "Zürich/1 %",
        "day": JANUARY,
        "amount": Decimal("12.3456"),
        "seen": datetime(2025, 3, 30, 1, 30, tzinfo=UTC),
        "guests": [{"name": "A", "phones": ["1"]}],
    }
    home.lake.append(NIGHTS, pa.Table.from_pylist([row]))
    home.lake.append(NIGHTS, nights((None, None, 1), ("", FEBRUARY, 2)))

    stored = home.lake.catalog.load_table("test.nights")
    assert stored.scan("property_id = 'Zürich/1 %' and day < '2025-02-01'").to_arrow().to_pylist() == [row]
    assert stored.scan("property_id is null").to_arrow()["amount"].to_pylist() == [1]
    assert sorted(polars.scan_iceberg(stored).collect()["amount"]) == [1, 2, Decimal("12.3456")]


def test_replace_rewrites_only_the_slices_that_match_in_one_snapshot(home):
    home.lake.append(NIGHTS, nights(("A", JANUARY, 1), ("A", date(2025, 1, 5), 2), ("A", FEBRUARY, 3), (None, None, 4)))
    before = files.files_of(home.lake.find("test.nights"))

    home.lake.replace(NIGHTS, nights(("A", JANUARY, 9)), "day = ? or day is null", [JANUARY])

    stored = home.lake.find("test.nights")
    assert amounts(home) == [2, 3, 9]
    assert [file.slice for file in before & files.files_of(stored)] == [("A", 661)]
    assert len(stored.snapshots()) == 2


def test_replace_within_leaves_other_slices_alone(home):
    home.lake.append(NIGHTS, nights(("A", JANUARY, 1), ("A", FEBRUARY, 2), ("B", JANUARY, 3)))
    nothing = NIGHTS.arrow_schema.empty_table()
    home.lake.replace(NIGHTS, nothing, within={"property_id": ["A"], "day": DateRange(JANUARY, JANUARY)})
    assert amounts(home) == [2, 3]


def test_a_new_column_is_null_in_old_rows_and_survives_writers_that_do_not_know_it(home):
    home.lake.append(NIGHTS, nights(("A", JANUARY, 1)))
    wider = replace(NIGHTS, columns=(*NIGHTS.columns, Column("note")))
    home.lake.append(wider, nights(("A", JANUARY, 2), ("A", JANUARY, 3)).append_column("note", [["x", "y"]]))
    home.lake.rewrite(NIGHTS, "select * from current_rows where amount <> 3", "amount = 3")

    assert home.rows("select amount, note from test.nights order by 1") == [(1, None), (2, "x")]
    assert set(home.lake.find("test.nights").scan().to_arrow()["note"].to_pylist()) == {None, "x"}


def test_writers_side_by_side_lose_nothing(home):
    def write(amount):
        Lake.open(home.settings).replace(NIGHTS, nights(("A", JANUARY, amount)), "amount = ?", [amount])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [1, 2, 3, 4, 1, 2]))
    assert amounts(home) == [1, 2, 3, 4]


def test_a_newer_format_is_refused(home):
    home.lake.append(NIGHTS, nights(("A", JANUARY, 1)), {FORMAT_PROPERTY: "2"})
    with pytest.raises(NightauditError, match=r"format 2.*Upgrade"):
        amounts(home)


def test_maintenance_spares_readers_within_the_grace_period_and_then_leaves_only_what_is_current(home):
    for amount in range(6):
        home.lake.append(NIGHTS, nights(("A", JANUARY, amount)))
    for month in range(2, 12):
        home.lake.replace(NIGHTS, nights(("B", date(2025, month, 1), 6), ("C", JANUARY, 7)), "property_id = 'C'")
    expected = amounts(home)
    reader = home.lake.connect("test.nights")

    assert maintain(home.lake, now()) == {"files compacted": 6, "snapshots expired": 0, "files deleted": 0}
    assert reader.execute("select count(amount) from test.nights").fetchall() == [(len(expected),)]

    maintain(home.lake, now() + timedelta(hours=25))
    stored = home.lake.find("test.nights")
    assert amounts(home) == expected
    assert len(stored.snapshots()) == 1
    assert len(stored.current_snapshot().manifests(stored.io)) <= 2
    assert sorted(map(str, home.lake.folder.rglob("*.parquet"))) == files.paths(files.files_of(stored))
    assert all(any(folder.iterdir()) for folder in home.lake.folder.glob("warehouse/**/data/**/"))


def test_a_day_is_complete_when_all_its_datasets_are(home):
    days = [("reservations", "ATH", JANUARY), ("revenues", "ATH", JANUARY), ("revenues", "ATH", FEBRUARY)]
    progress.mark_loaded(home.lake, "athenaeum", days, now())
    progress.mark_loaded(home.lake, "athenaeum", days, now())
    assert progress.loaded_days(home.lake, "athenaeum") == {"ATH": {JANUARY}}

    progress.unmark_loaded(home.lake, "athenaeum", days[:1])
    assert progress.loaded_days(home.lake, "athenaeum") == {}
    assert progress.loaded_days(home.lake, "athenaeum", "revenues") == {"ATH": {JANUARY, FEBRUARY}}
