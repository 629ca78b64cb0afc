"""Pace, from a sandbox hotel through the OPERA loader, against positions worked out from the hotel's own books."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from benchmarks.report import reference_positions
from nightaudit.athenaeum.sync import sync as athenaeum
from nightaudit.clock import DateRange, ManualClock
from nightaudit.opera.sync import sync as opera
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import gateway
from nightaudit.sandbox.sample import SampleHotel, sample_chain
from nightaudit.sandbox.sftp import athenaeum_server
from platform_tests.home import Home

DAY = timedelta(days=1)


def march(day):
    return date(2025, 3, day)


def load(home, clock, days=None, source=opera):
    assert not source(home.settings, home.lake, days, clock, lambda _: None).problems


def positions(home, stay_date, columns="rooms_on_the_books, room_revenue_on_the_books"):
    rows = home.rows(f"select as_of_date, {columns} from reports.pace where stay_date = ?", stay_date)
    return {day: tuple(figures) for day, *figures in rows}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A hotel in Tokyo, first synced after the close of 9 March. No sync follows the close of the 12th."""
    clock = ManualClock(datetime(2025, 3, 9, 21, tzinfo=UTC))
    chain = Chain(clock)
    hotel = chain.add_hotel("TYO", timezone="Asia/Tokyo")
    with chain.backdated(hotel.at(date(2024, 3, 5), 12)):
        hotel.check_out(hotel.book(date(2024, 3, 21), rate=70).id)
    with chain.backdated(hotel.at(march(1), 12)):
        amended = hotel.book(march(20), rate=100)
        dropped = hotel.book(march(20), rate=150, rooms=3)
        missed = hotel.book(march(5), nights=2, rate=90)
        hotel.book(march(5), rate=500, status="waitlist")
        hotel.book(march(7), nights=0, rate=40)
        host = hotel.book(march(25), rate=60)
        hotel.share(host.id, rate=50)
        hotel.book(march(27), rate=80, rate_suppressed=True)
    with chain.backdated(hotel.at(march(4), 12)):
        hotel.cancel(dropped.id)
    with chain.backdated(hotel.at(march(5), 23)):
        hotel.no_show(missed.id)

    home = Home(tmp_path_factory.mktemp("pace"))
    with gateway(chain) as ohip:
        home.configure(chain.properties_toml(date(2024, 3, 20)) + ohip.toml(requests_per_second=10_000))
        load(home, clock)
        clock.advance(hours=6)
        hotel.book(march(20), rate=200)
        clock.advance(hours=1)
        load(home, clock)  # a second sync on the 10th
        clock.advance(hours=17)
        load(home, clock)
        home.build("reports.pace", clock=clock)
        home.before_amendment = positions(home, march(20))

        clock.advance(hours=6)
        hotel.reprice(amended.id, march(20), 130)
        hotel.cancel(host.id)
        clock.advance(hours=18)
        load(home, clock)
        clock.advance(hours=6)
        hotel.move(amended.id, march(21))
        clock.advance(hours=42)
        load(home, clock)
    home.built = {each.name: each for each in home.build("reports.pace", clock=clock)}
    return home


def test_a_later_amendment_leaves_observed_positions_unchanged(story):
    found = positions(story, march(20))

    assert [found[march(day)] for day in (9, 10, 11, 13)] == [(1, 100), (2, 300), (2, 330), (1, 200)]
    assert [story.before_amendment[march(day)] for day in (9, 10)] == [(1, 100), (2, 300)]


def test_only_closes_that_a_sync_followed_are_observed(story):
    found = positions(story, march(20), "is_reconstructed")

    assert {day for day, (is_reconstructed,) in found.items() if not is_reconstructed} == set(
        map(march, (9, 10, 11, 13))
    )
    assert set(found) == set(DateRange(march(20) - 365 * DAY, march(13)))


def test_a_cancelled_booking_counts_with_all_its_rooms_until_the_day_it_is_cancelled(story):
    found = positions(story, march(20))

    assert [found[day] for day in (march(1) - DAY, march(1), march(3), march(4))] == [
        (0, 0),
        (3, 150),
        (3, 150),
        (0, 0),
    ]


def test_a_no_show_counts_until_arrival_and_a_waitlist_never(story):
    assert [positions(story, march(5))[march(day)] for day in (4, 5)] == [(1, 90), (0, 0)]
    assert [positions(story, march(6))[march(day)] for day in (4, 5, 6)] == [(1, 90), (0, 0), (0, 0)]


def test_day_use_earns_but_takes_no_room(story):
    assert positions(story, march(7))[march(7)] == (0, 40)


def test_a_shared_room_counts_once_for_as_long_as_either_sharer_stays(story):
    assert [positions(story, march(25))[march(day)] for day in (10, 11)] == [(1, 110), (1, 50)]


def test_a_room_without_a_price_is_counted_as_unpriced(story):
    found = positions(story, march(27), "rooms_on_the_books, rooms_unpriced")

    assert found[march(8)] == found[march(13)] == (1, 1)


def test_pickup_is_the_change_over_one_seven_and_thirty_days(story):
    found = positions(story, march(20), "rooms_pickup_1d, rooms_pickup_7d, rooms_pickup_30d, room_revenue_pickup_7d")

    assert found[march(10)] == (1, -1, 2, 150)
    assert found[march(20) - 365 * DAY] == (0, 0, 0, 0)


def test_same_time_last_year_is_364_days_back_and_null_before_the_first_day(story):
    columns = "rooms_same_time_last_year, room_revenue_same_time_last_year"

    assert [positions(story, march(20), columns)[march(day)] for day in (3, 4)] == [(0, 0), (1, 70)]
    assert positions(story, march(18), columns)[march(4)] == (None, None)


def test_a_daily_build_leaves_past_months_alone(story):
    pace = story.built["reports.pace"]

    assert pace.how == "changes"
    assert 0 < pace.rows_written < pace.rows / 2


def on_the_books(hotel, day):
    rooms, revenue, shared = Counter(), Counter(), set()
    for booking in (each for each in hotel.as_of(day) if each.is_live):
        for night in (each for each in booking.nights if each.day >= day):
            room = (night.day, min([booking.id, *booking.sharers]))
            if booking.arrival < booking.departure and not booking.pseudo and room not in shared:
                rooms[night.day] += booking.rooms
                shared.add(room)
            revenue[night.day] += 0 if booking.rate_suppressed else night.rate
    return {night: (rooms[night], revenue[night]) for night in revenue if rooms[night] or revenue[night]}


@pytest.mark.slow
def test_each_observed_close_equals_the_hotels_books_and_a_full_build_changes_nothing(home):
    clock = ManualClock(datetime(2025, 3, 27, 4, tzinfo=UTC))
    chain = sample_chain(clock, march(10), [SampleHotel("LON", rooms=12)])
    hotel, closes = chain.hotels["LON"], DateRange(march(26), march(31))  # the clocks change on the 30th
    with gateway(chain) as ohip:
        home.configure(chain.properties_toml(march(10)) + ohip.toml(requests_per_second=10_000))
        for day in closes:
            clock.advance(seconds=max((hotel.at(day + DAY, 4) - clock.now()).total_seconds(), 0))
            load(home, clock)
            if day in (closes.start, closes.end):
                home.build("reports.pace", clock=clock)

    for day in closes:
        rows = home.rows(
            """select stay_date, rooms_on_the_books, room_revenue_on_the_books from reports.pace
            where as_of_date = ? and not is_reconstructed and rooms_on_the_books + room_revenue_on_the_books > 0""",
            day,
        )
        assert rows
        assert {night: (rooms, revenue) for night, rooms, revenue in rows} == on_the_books(hotel, day)
    everything = "select * from reports.pace order by all"
    daily = home.lake.query(everything)
    home.build("reports.pace", clock=clock, full=True)
    assert home.lake.query(everything) == daily


@pytest.mark.slow
def test_the_real_bookings_give_the_reference_positions(home, shared):
    assert reference_positions(home, shared / "data/hotel-bookings/hotel_bookings.csv.gz") == [
        ("RESORT", 170, Decimal("30181.47")),
        ("CITY", 190, Decimal("22905.37")),
    ]


@pytest.mark.slow
def test_athenaeum_positions_survive_an_amendment_and_a_second_reading_of_their_files(home):
    clock = ManualClock(datetime(2025, 3, 9, 12, tzinfo=UTC))
    chain = Chain(clock)
    hotel = chain.add_hotel("ATH")
    booking = hotel.book(march(20), rate=100)
    clock.advance(days=1)
    with athenaeum_server([hotel], march(9), port=0) as server:
        home.configure(chain.properties_toml(march(9), "athenaeum") + server.toml())
        load(home, clock, source=athenaeum)
        hotel.reprice(booking.id, march(20), 130)
        hotel.book(march(20), rate=50)
        clock.advance(days=1)
        load(home, clock, DateRange(march(9), march(10)), athenaeum)
    home.build("reports.pace", clock=clock)

    found = positions(home, march(20), "rooms_on_the_books, room_revenue_on_the_books, is_reconstructed")
    assert [found[march(day)] for day in (8, 9, 10)] == [(0, 0, True), (1, 100, False), (2, 180, False)]
