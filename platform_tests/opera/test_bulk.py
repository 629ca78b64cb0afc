"""The dailySummary jobs: their limits, their failures, and results that can be read only once."""

from datetime import timedelta
from decimal import Decimal

import pytest

from nightaudit.clock import DateRange
from nightaudit.opera import jobs as jobs_module
from nightaudit.opera.jobs import Job, Jobs
from nightaudit.opera.revenue import windows_over
from nightaudit.sandbox.ohip import Fault
from platform_tests.opera.world import NOW, RATE, RESULT, SEARCH, START, day, finding, switch


def stay_job(first=0, last=9):
    return Job(hotel_id="LON", stays=(day(first), day(last)))


@pytest.fixture
def start_jobs(bulk, tmp_path):
    """Each call is a new run, which knows only what is on disk."""
    with bulk.client() as client:
        yield lambda: Jobs(client, tmp_path / "spool")


def test_windows_keep_under_the_limits_and_skip_days_without_stays():
    stays = [DateRange(day(number // 100), day(number // 100 + 1)) for number in range(5000)]
    stays.append(DateRange(day(100), day(299)))
    windows, empty = windows_over(set(DateRange(day(0), day(400))), stays)
    assert empty == {*DateRange(day(51), day(99)), *DateRange(day(300), day(400))}
    assert {each for window in windows for each in window} | empty == set(DateRange(day(0), day(400)))
    for window in windows:
        assert len(window) <= 94
        assert sum(stay.start <= window.end and stay.end >= window.start for stay in stays) < 4000


def test_slow_jobs_are_waited_for_side_by_side_within_the_call_limit(bulk, start_jobs):
    switch(bulk, job_seconds=200)
    bulk.book(5)
    jobs = start_jobs()
    for first in range(80):
        jobs.ask(stay_job(first, first))
    assert sum(len(jobs.rows(job)) for job in jobs.finished()) == 2
    assert bulk.clock.now() - NOW < timedelta(minutes=8)
    assert not bulk.ohip.unbilled


def test_a_job_that_never_ends_is_given_up(bulk, start_jobs):
    switch(bulk, job_seconds=1e9)
    jobs = start_jobs()
    jobs.ask(stay_job())
    assert [job.error for job in jobs.finished()] == ["the job did not finish within an hour"]


def test_a_result_is_on_disk_before_it_is_parsed_and_outlives_the_run(bulk, start_jobs, tmp_path):
    bulk.book(5)
    killed = start_jobs()
    killed.ask(stay_job())
    next(killed.finished())

    jobs = start_jobs()
    [job] = jobs.finished()
    assert len(jobs.rows(job)) == 1
    assert bulk.ohip.calls[START] == bulk.ohip.calls[RESULT] == 1
    jobs.close(job)
    assert not list(tmp_path.glob("spool/*.result"))
    assert not list(start_jobs().finished())


@pytest.mark.parametrize("empty_result", [200, 204])
def test_a_request_is_not_repeated_within_half_an_hour_and_may_be_empty(bulk, start_jobs, empty_result):
    switch(bulk, empty_result=empty_result)
    for _ in range(3):
        jobs = start_jobs()
        jobs.ask(stay_job())
        [job] = jobs.finished()
        assert jobs.rows(job) == []
        jobs.close(job)
    assert bulk.ohip.calls[START] == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "switches",
    [
        {"clip_nights": True, "modified_times": "utc"},
        {"clip_nights": False, "modified_times": "local", "version": "sunset", "cancelled_in_search": "never"},
    ],
    ids=["one way", "the other"],
)
def test_changed_ids_replace_the_book_on_both_sides_of_utc(bulk, switches):
    switch(bulk, **switches)
    zones = {"AKL": "Pacific/Auckland", "HNL": "Pacific/Honolulu"}
    hotels = [bulk.chain.add_hotel(name, timezone=zone, currency="USD", rooms=5) for name, zone in zones.items()]
    bulk.configure(bulk_external_system="LAKE")
    long_stays = [bulk.book(-5, 200, hotel=hotel) for hotel in hotels]
    short_stays = [bulk.book(300, hotel=hotel) for hotel in hotels]
    bulk.sync()
    bulk.assert_lake_equals_books()

    for hotel, stay in zip(hotels, short_stays, strict=True):
        hotel.cancel(stay.id)
    bulk.later(hours=23)
    for hotel, stay in zip(hotels, long_stays, strict=True):
        hotel.reprice(stay.id, day(150), "0")
    bulk.ohip.exchanges = []
    bulk.sync()
    bulk.assert_lake_equals_books()
    searches = [asked for asked, _ in bulk.ohip.exchanges if "HotelReservations" in asked.operation]
    assert all("reservationIdList" in (asked.query or asked.body) for asked in searches)


@pytest.mark.slow
@pytest.mark.parametrize("too_soon", [400, 429])
def test_without_a_list_of_changes_the_book_is_read_instead(bulk, too_soon):
    switch(bulk, too_soon_status=too_soon, modified_window_days=2)
    booking = bulk.book(-3, 10)
    bulk.sync()
    bulk.sync()
    # Our own record says that it is too soon; then only OPERA knows; then the window is too long.
    for rate, forget, wait in [("1", False, 0), ("2", True, 0), ("3", False, 3)]:
        bulk.later(days=wait)
        bulk.hotel.reprice(booking.id, day(5), rate)
        for record in bulk.home.lake.folder.glob("spool/opera/*.json"):
            if forget and '"modified":null' not in record.read_text():
                record.unlink()
        bulk.sync()
        bulk.assert_lake_equals_books()


@pytest.mark.slow
def test_a_job_that_fails_is_halved_down_to_the_day_which_stays_unknown_and_open(bulk):
    bulk.book(-7, 5)
    bulk.ohip.jobs.poisoned.add(day(-5))
    load = bulk.sync(clean=False)
    assert f"no dailySummary for {day(-5)}: OPERA ended the job as invalid" in load.problems[0]
    assert finding(load, "rates_were_fetched").failures == 1
    assert bulk.complete_days() == set(DateRange(day(-10), day(-1))) - {day(-5)}
    bulk.home.build("clean.rooms", clock=bulk.clock)
    nights = bulk.home.rows(
        "select room_stay_date_rate_net from clean.rooms where room_count > 0 order by room_stay_date"
    )
    assert nights == [(100,), (100,), (None,), (100,), (100,)]

    bulk.ohip.jobs.poisoned.clear()
    bulk.sync()
    assert day(-5) in bulk.complete_days()
    bulk.assert_lake_equals_books()


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "operation"), [("cut_off", RESULT), ("html_200", RESULT), ("cut_off", START)])
def test_a_reply_that_is_lost_is_asked_for_in_another_window(bulk, kind, operation):
    bulk.book(-7, 5)
    bulk.ohip.inject(Fault(kind, operation))
    bulk.sync()
    bulk.assert_lake_equals_books()


@pytest.mark.slow
def test_a_result_at_the_cap_is_halved_and_a_stay_that_is_left_out_is_a_failure(bulk, monkeypatch):
    switch(bulk, job_rows=3)
    for arrival in (2, 5, 8, 11):
        bulk.book(arrival)
    assert "not in the dailySummary" in finding(bulk.sync(clean=False), "rates_were_fetched").detail
    monkeypatch.setattr(jobs_module, "MOST_ROWS", 3)
    for booking in bulk.hotel.bookings.values():
        bulk.hotel.extend(booking.id)
    bulk.ohip.inject(Fault(400, START))  # the list of changes, so that stay windows have to supply them
    bulk.sync()
    bulk.assert_lake_equals_books()


@pytest.mark.slow
def test_a_late_posting_arrives_though_it_modifies_no_reservation(bulk):
    booking = bulk.book(-7, 1)
    bulk.sync()
    with bulk.chain.backdated(booking.modified_at):
        bulk.hotel.amend(booking.id, nights=(booking.nights[0]._replace(food=Decimal("0.1")),))
    bulk.later()
    bulk.sync()
    bulk.home.build("staging.opera_nights")
    assert bulk.home.rows("select posted_fnb_net from staging.opera_nights") == [(Decimal("0.1"),)]
    assert float(bulk.newest("reservations", "revenuesAndBalances.foodAndBevRevenue.amount")[booking.id]) == 0.1


@pytest.mark.slow
def test_a_run_stopped_while_jobs_wait_is_resumed_without_starting_them_again(bulk):
    bulk.configure(start=day(-66), bulk_external_system="LAKE")
    bulk.book(-60)
    sleep = bulk.clock.sleep

    def interrupt(seconds):
        if seconds >= 60:
            raise KeyboardInterrupt
        sleep(seconds)

    bulk.clock.sleep = interrupt
    with pytest.raises(KeyboardInterrupt):
        bulk.sync()
    bulk.clock.sleep = sleep
    bulk.sync()
    assert bulk.ohip.calls[START] == 1
    assert bulk.calls[SEARCH] == 2
    assert bulk.complete_days() == set(DateRange(day(-66), day(-1)))
    bulk.assert_lake_equals_books()


@pytest.mark.slow
def test_the_book_follows_when_bulk_is_switched_on_or_off(world):
    booking = world.book()
    for system, basis in [(None, "rate_info"), ("LAKE", "daily_summary"), (None, "rate_info")]:
        world.configure(bulk_external_system=system)
        world.sync()
        assert world.newest("daily_rates", "basis") == {booking.id: basis}
        assert world.calls[RATE] == (system is None)
