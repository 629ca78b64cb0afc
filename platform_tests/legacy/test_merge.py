"""The cutoff rule, case by case. Legacy nights cost 70 and OPERA's 100, so an amount shows which side counted."""

import pytest

from nightaudit.models import checks
from nightaudit.models.project import load_project, relation
from platform_tests.home import Home
from platform_tests.legacy.export import SECTION, Export
from platform_tests.stays.staged import OPERA, START, Staged, day, hotel, res_id

C = 10
SETTINGS = f"""
start_date = {START}
{hotel("A", rooms=50, cutoff_date=day(C))}
{hotel("EMPTY", cutoff_date=day(C))}
{hotel("UNCUT")}
{OPERA}
{SECTION}
[analysis]
exchange_rates = "rates.csv"
"""
MODELS = "reports.legacy_unmatched", "reports.daily_performance", "processed.reservations", "processed.guests"


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("merge"), SETTINGS)
    (home.path / "rates.csv").write_text(f"date,from_currency,to_currency,rate\n{day(0)},EUR,GBP,0.5\n")
    old, new = Export(home), Staged(home)
    old.stay("before the start", -5, -4)
    old.stay("ends on it", 8, C)
    old.night("ends on it", C, food=9)
    old.stay("ends on it, moved", 9, C, to=["due out"])
    old.night("ends on it, moved", C, food=9)
    new.stay("due out", C, C, rate=0)
    old.stay("spans", 8, 12, status="checked_in", to=["1"])
    new.stay("1", 8, 13, channel="WEB")
    old.stay("rest cancelled", 8, 12, status="checked_in", to=["2"])
    new.stay("2", C, 12, status="cancelled")
    old.stay("split", 9, 13, status="checked_in", to=["3", "4"])
    new.stay("4", 9, 11)
    new.stay("3", 11, 13)
    old.stay("rebooked", 2, 3, status="cancelled", to=["5"])
    new.stay("5", 15, 16)
    old.stay("forgotten", 8, 12, status="checked_in", confirmation="77")
    new.stay("6", 9, 12, confirmation_number="77")
    new.stay("same departure", 11, 12)
    old.stay("future", 17, 19, status="confirmed")
    old.stay("future, cancelled", 17, 19, status="cancelled")
    old.stay("sharer", 1, 2)
    old.rows["rooms"].pop()
    old.night("sharer", 1, 40, rooms=0, currency="EUR")
    new.stay("7", 1, 3, property_id="UNCUT")
    new.stay("8", 9, 11, property_id="EMPTY", status="cancelled")
    new.close()
    assert not old.write().load().problems
    new.failing = new.build(*MODELS)
    return new


def rooms(merged, id):
    sql = """
        select room_stay_date, room_count, room_stay_date_total_net from processed.rooms
        semi join (from processed.reservations where coalesce(current_res_id_og, res_id_og) = ?) using (res_id)
    """
    return {(row[0] - START).days: row[1:] for row in merged.home.rows(sql, id)}


def reservation(merged, id, columns):
    sql = f"select {columns} from processed.reservations where coalesce(current_res_id_og, res_id_og) = ?"
    [row] = merged.home.rows(sql, id)
    return row


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("ends on it", {8: (1, 70), 9: (1, 70), C: (0, 9)}),
        ("due out", {9: (1, 70), C: (0, 0)}),
        ("1", {8: (1, 70), 9: (1, 70), C: (1, 100), 11: (1, 100), 12: (1, 100), 13: (0, 0)}),
        ("2", {8: (1, 70), 9: (1, 70), C: (0, 0), 11: (0, 0), 12: (0, 0)}),
        ("4", {9: (1, 70), C: (1, 100), 11: (0, 0)}),
        ("3", {11: (1, 100), 12: (1, 100), 13: (0, 0)}),
        ("5", {15: (1, 100), 16: (0, 0)}),
        ("forgotten", {8: (1, 70), 9: (1, 70), C: (0, 0), 11: (0, 0), 12: (0, 0)}),
        ("6", {9: (0, 0), C: (1, 100), 11: (1, 100), 12: (0, 0)}),
        ("future", {17: (0, 0), 18: (0, 0), 19: (0, 0)}),
        ("sharer", {1: (0, 20), 2: (0, 0)}),
        ("7", {1: (1, 100), 2: (1, 100), 3: (0, 0)}),
    ],
)
def test_each_night_has_one_system_of_record(merged, id, expected):
    assert rooms(merged, id) == expected


def test_a_pair_keeps_operas_fields_and_takes_the_legacy_id_and_booking_date(merged):
    columns = "res_id, res_id_og, status, channel, booking_date, check_out_date, stay_nights, total_net, legacy_class"
    expected = res_id("A", "1"), "spans", "checked_out", "WEB", day(-30), day(13), 5, 440, "overlap"
    assert reservation(merged, "1", columns) == expected


def test_dates_and_flags_are_those_of_the_whole_stay(merged):
    assert reservation(merged, "2", "status, check_in_date, stay_nights") == ("cancelled", day(8), 2)
    assert merged.home.rows(
        """
        select room_stay_date_is_check_in_day, room_stay_date_is_check_out_day, day_use_count
        from processed.rooms where res_id = ? order by room_stay_date
        """,
        res_id("A", "due out"),
    ) == [(True, False, 0), (False, True, 0)]


def test_only_a_live_future_booking_is_superseded(merged):
    statuses = [reservation(merged, id, "status")[0] for id in ("future", "future, cancelled", "forgotten")]
    assert statuses == ["superseded", "cancelled", "checked_in"]


def test_stays_that_lose_nights_are_listed_with_the_mapping_row_to_add(merged):
    listed = merged.home.rows("select res_id_og, nights_lost, mapping_row from reports.legacy_unmatched order by 1")
    assert listed == [("6", 1, "A,6,forgotten"), ("forgotten", 2, "A,6,forgotten"), ("future", 2, None)]
    assert {check: found.failures for check, found in merged.failing.items()} == {"every_moved_stay_is_mapped": 3}


def test_the_report_reaches_back_as_far_as_the_export_and_no_further(merged):
    sql = "select property_id, min(stay_date) from reports.daily_performance where is_complete group by 1 order by 1"
    assert merged.home.rows(sql) == [("A", day(-5)), ("EMPTY", day(C)), ("UNCUT", START)]
    sql = "select distinct rooms_sold, room_revenue from reports.daily_performance where not is_complete"
    assert merged.home.rows(sql) == [(None, None)]


def test_a_legacy_stay_has_its_guest(merged):
    sql = "select last_name from processed.guests join processed.reservations using (guest_id) where res_id_og = ?"
    assert merged.home.rows(sql, "future") == [("Guest of future",)]


@pytest.mark.parametrize(
    ("model", "check", "table", "damage"),
    [
        ("processed.rooms", "no_night_is_counted_twice", "processed.rooms", "1 as room_count"),
        ("processed.reservations", "nights_match_the_dates", "processed.reservations", "9 as stay_nights"),
        ("processed.reservations", "totals_match_the_rooms", "processed.rooms", "0 as room_stay_date_total_net"),
        ("processed.reservations", "every_room_has_its_reservation", "processed.rooms", "'stray' as res_id"),
        ("reports.daily_performance", "days_match_the_rooms", "processed.rooms", "0 as room_count"),
        ("legacy_merge.reservations", "every_legacy_stay_is_kept", "legacy.reservations", "'lost' as res_id_og"),
        ("reports.legacy_unmatched", "legacy_nights_are_accounted_for", "reports.legacy_unmatched", "0 as nights_lost"),
        ("reports.legacy_unmatched", "legacy_revenue_is_counted", "legacy.rooms", "1 as room_stay_date_fnb_net"),
    ],
)
def test_each_identity_notices_damage(merged, model, check, table, damage):
    checked = load_project(merged.home.settings).models[model]
    engine = merged.home.lake.engine()
    for name in {model, *checked.check_inputs}:
        rows = merged.home.lake.query(f"select * {f'replace ({damage})' if name == table else ''} from {name}")
        engine.connection.register(checks.CANDIDATE if name == model else relation(name), rows)
    (found,) = checks.run(engine, model, tuple(each for each in checked.checks if each.name == check))
    assert found.failures
