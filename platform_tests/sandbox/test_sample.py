from collections import Counter
from datetime import UTC, date, datetime

import pytest

from nightaudit.clock import ManualClock
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.sample import SampleHotel, sample_chain

START = date(2025, 1, 1)
NOW = datetime(2025, 9, 1, 12, tzinfo=UTC)
HOTELS = [SampleHotel("LON", rooms=20)]


@pytest.fixture(scope="module")
def hotel():
    return sample_chain(ManualClock(NOW), START, HOTELS).hotels["LON"]


def test_living_through_the_days_gives_the_same_history_as_starting_later(hotel):
    clock = ManualClock(hotel.at(date(2025, 6, 1), 4))
    chain = sample_chain(clock, START, HOTELS)
    assert list(chain.hotels["LON"].bookings.values()) == hotel.as_of(date(2025, 5, 31))
    clock.sleep((NOW - clock.now()).total_seconds())
    chain.catch_up()
    assert chain.hotels["LON"].bookings == hotel.bookings


def test_no_room_is_sold_twice_and_summer_is_busier(hotel):
    hosts = [each for each in hotel.bookings.values() if each.id == min((each.id, *each.sharers))]
    nights = [(night.day, each) for each in hosts if each.stay_nights for night in each.nights]
    assert max(Counter((day, each.room) for day, each in nights).values()) == 1
    sold = Counter(day for day, each in nights for _ in range(each.rooms))
    assert max(sold.values()) <= hotel.rooms
    by_month = Counter(day.month for day in sold.elements())
    assert 0.4 * 20 * 31 < by_month[1] < by_month[7]


def test_the_sample_has_the_awkward_cases(hotel):
    bookings = hotel.bookings.values()
    statuses = {booking.status for booking in bookings}
    assert statuses == {"confirmed", "checked_in", "checked_out", "cancelled", "no_show"}
    assert any(booking.stay_nights > 21 for booking in bookings)
    assert any(booking.arrival == booking.departure for booking in bookings)
    assert any(booking.sharers for booking in bookings)
    assert any(booking.pseudo for booking in bookings)
    assert any(versions[0].nights != versions[-1].nights for versions in hotel.versions.values())
    assert max(Counter(booking.guest_id for booking in bookings).values()) > 3
    assert max(Counter(guest.person for guest in hotel.chain.guests.values()).values()) > 1


def test_amendments_keep_a_price_for_each_night():
    hotel = Chain(ManualClock(NOW)).add_hotel("LON")
    id = hotel.book(date(2025, 9, 1), nights=0, rate=50).id
    hotel.extend(id, 3)
    hotel.reprice(id, date(2025, 9, 2), 70)
    hotel.shorten(id)
    booking = hotel.move(id, date(2025, 10, 1))
    assert booking.departure == date(2025, 10, 3)
    assert [night[:2] for night in booking.nights] == [(date(2025, 10, 1), 50), (date(2025, 10, 2), 70)]
