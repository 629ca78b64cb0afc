"""Pace around a legacy cutoff. Legacy nights cost 70 and are booked on day -30; OPERA's cost 100, on day -10."""

from datetime import UTC, datetime, time

import pytest

from nightaudit.lake.progress import DATASETS, mark_loaded
from platform_tests.home import Home
from platform_tests.legacy.export import SECTION, Export
from platform_tests.stays.staged import OPERA, START, Staged, day, hotel

C = 10
SYNCED = 5


@pytest.fixture(scope="module")
def position(tmp_path_factory):
    settings = f"start_date = {START}\n{hotel('A', cutoff_date=day(C))}{OPERA}{SECTION}"
    home = Home(tmp_path_factory.mktemp("cutoff"), settings)
    old, new = Export(home), Staged(home)
    old.stay("before the start", -5, -4)
    old.stay("last year", -352, -351)
    old.stay("spans", 9, 11, status="checked_in", to=["1"])
    new.stay("1", 9, 11)
    old.stay("rest cancelled", 8, 12, status="checked_in", to=["2"])
    new.stay("2", C, 12, status="cancelled", cancellation_date=day(7))
    old.stay("superseded", 15, 16, status="confirmed")
    new.stay("3", 15, 16)
    new.stay("before its time", 7, 8)
    morning_after = datetime.combine(day(SYNCED + 1), time(12), UTC)
    mark_loaded(home.lake, "opera", [(each, "A", day(SYNCED)) for each in DATASETS["opera"]], morning_after)
    new.close(but=[SYNCED])
    assert not old.write().load().problems
    new.build("reports.pace")

    def position(night, as_of, columns="rooms_on_the_books, room_revenue_on_the_books"):
        sql = f"select {columns} from reports.pace where stay_date = ? and as_of_date = ?"
        [row] = home.rows(sql, day(night), day(as_of))
        return row

    return position


def test_a_legacy_night_is_on_the_books_from_its_booking_date(position):
    assert [position(-5, as_of) for as_of in (-31, -30, -5)] == [(0, 0), (1, 70), (1, 70)]


def test_each_night_counts_once_from_its_system_of_record(position):
    assert [position(night, 0) for night in (7, 9, C, 15)] == [(0, 0), (2, 140), (2, 200), (1, 100)]


def test_cancelling_the_rest_of_a_stay_leaves_its_legacy_nights(position):
    assert [position(night, 8) for night in (8, 9, C)] == [(1, 70), (2, 140), (1, 100)]


def test_a_night_before_the_cutoff_is_reconstructed_although_a_sync_followed_the_close(position):
    assert position(9, SYNCED, "rooms_on_the_books, is_reconstructed") == (2, True)
    assert position(C, SYNCED, "is_reconstructed") == (False,)


def test_a_stay_entered_after_its_arrival_counts_from_its_arrival(position):
    assert [position(-352, as_of) for as_of in (-353, -352)] == [(0, 0), (1, 70)]


def test_last_year_comes_from_the_legacy_system(position):
    assert position(12, 12, "rooms_same_time_last_year, room_revenue_same_time_last_year") == (1, 70)
