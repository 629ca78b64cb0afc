"""Reading a legacy export: its spellings, its bad rows, and its files coming and going."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nightaudit.errors import SettingsError
from nightaudit.legacy.doctor import diagnose
from platform_tests.legacy.export import HEADERS, SECTION, Export
from platform_tests.stays.staged import day, hotel

SETTINGS = hotel("A", cutoff_date=day(10), timezone='"Europe/Paris"') + hotel("UNCUT") + SECTION


@pytest.fixture
def export(home):
    home.configure(SETTINGS)
    export = Export(home)
    export.stay("1", 1, 3)
    return export.write()


def second_file(export, name="part-1.csv"):
    file = export.file("reservations", name)
    file.write_text(f"{HEADERS['reservations']}\nA,2,confirmed,2025-01-01,2025-03-02,2025-03-03,,\n")
    return file


def ids(home):
    return [id for (id,) in home.rows("select res_id_og from legacy.reservations order by 1")]


def test_headers_values_and_spellings_are_aligned_and_other_columns_reported(home, export):
    home.configure(
        SETTINGS + 'decimal_mark = ","\ncolumns.reservations.res_id_og = "Res No"\n'
        'values.status.X = "cancelled"\nvalues.property_id.Paris = "A"\n'
    )
    export.file("reservations").write_text(
        "Property_ID;Res No;Status;Booking Date;check_in_date;check_out_date;created_timestamp;stay_nights;Colour\n"
        "Paris;007;X;01/02/2025;02/03/2025;03/03/2025;2025-02-01 10:00:00;1;red\n"
        "A;008;In House;;02/03/2025;03/03/2025;;1;blue\n"
    )
    export.file("rooms").write_text(
        "property_id;res_id_og;room_stay_date;room_stay_date_rate_net\nA;007;2.3.2025;1.234,5\n"
    )
    failing = [each for each in export.load().findings if each.failures]

    columns = "property_id, res_id_og, status, booking_date, created_timestamp, channel"
    assert home.rows(f"select {columns} from legacy.reservations order by 2") == [
        ("A", "007", "cancelled", date(2025, 2, 1), datetime(2025, 2, 1, 9, tzinfo=UTC), None),
        ("A", "008", "checked_in", None, None, None),
    ]
    assert home.rows("select room_stay_date, room_stay_date_rate_net from legacy.rooms") == [
        (day(1), Decimal("1234.5"))
    ]
    assert [(each.table, each.failures, "Colour" in each.detail) for each in failing] == [
        ("legacy.reservations", 1, True)
    ]


def test_bad_rows_are_set_aside_with_their_line_and_no_free_text(home, export):
    dates = day(-9), day(1), day(2)
    export.rows["reservations"] += [
        ("A", "2", "GONE", *dates, None, None),
        ("A", "3", "Ada Byron", *dates, None, None),
        ("UNCUT", "4", "confirmed", *dates, None, None),
        ("A", "5", "confirmed", day(-9), "Ada Byron", day(2), None, None),
        ("A", "6", "confirmed", day(-9), day(3), day(2), None, None),
        ("A", "7", "confirmed", day(-9), day(1), "9999-12-31", None, None),
        ("A", None, "confirmed", *dates, None, None),
        ("A", "9", "confirmed", *dates, None, None, "one field too many"),
        export.rows["reservations"][0],
    ]
    export.night("2", 1, 70)
    export.night("1", 2, 71)
    export.night("1", 3, "lots")
    export.rows["id_mapping"] += [("A", "11", "1"), ("A", "11", "2"), ("A", "12", "1"), ("A", "12.0", "1")]
    export.write().load()

    found = home.rows("select source_table, source_key, reason from legacy.rejected")
    reasons = {(table.removeprefix("legacy."), int(key.removeprefix("part-0.csv:"))): why for table, key, why in found}
    assert "fields" in reasons.pop(("reservations", 10))
    disputed_night = "its property_id, res_id_og, room_stay_date come with differing rows: part-0.csv:3, part-0.csv:5"
    two_partners = "its property_id, opera_res_id come with more than one legacy partner: part-0.csv:2, part-0.csv:3"
    assert reasons == {
        ("reservations", 3): "status GONE is unknown: map it in legacy.values.status",
        ("reservations", 4): "status is unknown: map it in legacy.values.status",
        ("reservations", 5): "property_id UNCUT is not a property with a cutoff_date in the settings",
        ("reservations", 6): "check_in_date cannot be read",
        ("reservations", 7): "check_out_date is before check_in_date",
        ("reservations", 8): "check_out_date is out of range",
        ("reservations", 9): "res_id_og is empty",
        ("rooms", 3): disputed_night,
        ("rooms", 4): "its reservation is not in the export, or was set aside",
        ("rooms", 5): disputed_night,
        ("rooms", 6): "room_stay_date_rate_net cannot be read",
        ("id_mapping", 2): two_partners,
        ("id_mapping", 3): two_partners,
    }
    assert ids(home) == ["1"]
    assert home.rows("select opera_res_id from legacy.id_mapping") == [("12",)]


def test_the_newest_of_a_guests_rows_wins_in_parquet_too(home, export):
    guests = {
        "guest_id_og": [1, 1],
        "last_name": ["Byron", "King"],
        "last_modified_timestamp": [datetime(2024, 1, 1), datetime(2024, 6, 1)],
        "memberships": [[], [{"program": "Club", "number": "1, 2", "level": None}]],
    }
    pq.write_table(pa.table(guests), export.file("guests", "more.parquet"))
    export.load()
    assert home.rows("select last_name, memberships from legacy.guests where guest_id_og = '1'") == [
        ("King", guests["memberships"][1])
    ]


def test_only_a_change_of_files_or_of_how_to_read_them_reloads(home, export):
    assert len(export.load().rows) == 4
    assert export.load().rows == {}
    second_file(export)
    assert export.load().rows == {"legacy.reservations": 2, "legacy.rooms": 2}
    home.configure(SETTINGS + 'values.status.confirmed = "no_show"')
    export.load()
    assert home.rows("select status from legacy.reservations where res_id_og = '2'") == [("no_show",)]


def test_an_unreadable_file_fails_the_load_and_changes_no_table(home, export):
    export.load()
    second_file(export)
    export.file("rooms").write_text("property_id,res_id_og,night\nA,1,2025-03-02\n")
    [problem] = export.load().problems
    assert "part-0.csv has no column room_stay_date" in problem
    assert "legacy.columns.rooms.room_stay_date" in problem
    assert ids(home) == ["1"]


def test_a_folder_that_lost_a_file_is_refused_until_the_settings_allow_it(home, export):
    file = second_file(export)
    export.load()
    file = file.rename(file.with_name("renamed.csv"))
    assert not export.load().problems

    file.unlink()
    [problem] = export.load().problems
    assert "no longer holds renamed.csv" in problem
    assert ids(home) == ["1", "2"]

    home.configure(SETTINGS + 'removed_files = ["renamed.csv"]')
    assert not export.load().problems
    assert ids(home) == ["1"]


def test_the_doctor_names_what_is_missing(home, export):
    export.file("guests").unlink()
    [remedy] = [remedy for _, remedy in diagnose(home.settings) if remedy]
    assert "no CSV or Parquet file" in remedy
    assert "legacy.guests" in remedy


def test_a_misspelt_column_in_the_settings_suggests_the_right_one(home):
    home.configure(SETTINGS + 'columns.rooms.room_staydate = "Night"')
    with pytest.raises(SettingsError, match=r"legacy\.columns\.rooms: .* 'room_stay_date'"):
        Export(home).load()


def test_an_amount_in_another_currency_and_a_rounded_id_are_set_aside(home, export):
    export.file("reservations", "part-1.csv").write_text(
        "property_id,res_id_og,status,booking_date,check_in_date,check_out_date,currency\n"
        "A,2,confirmed,,2025-03-02,2025-03-03,JPY\nA,1.23457E+11,confirmed,,2025-03-02,2025-03-03,\n"
    )
    export.rows["rooms"].clear()
    export.night("1", 1, "¥30000")
    export.night("1", 2, "£70")
    export.night("1", 3, "€80", currency="eur")
    export.night("2", 1, "¥9000")
    export.write("rooms").load()

    assert home.rows("select room_stay_date_rate_net from legacy.rooms order by 1") == [(70,), (80,), (9000,)]
    assert home.rows("select source_key, reason from legacy.rejected order by 1") == [
        ("part-0.csv:2", "room_stay_date_rate_net is not in GBP: give the row its currency"),
        ("part-1.csv:3", "res_id_og was rounded by a spreadsheet"),
    ]
