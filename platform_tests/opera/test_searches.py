"""Searches, rates and profiles, with each unknown of the gateway set both ways."""

from datetime import timedelta

import pytest

from nightaudit.clock import DateRange
from nightaudit.opera.errors import TooManyRows
from nightaudit.opera.profiles import fetch_profiles
from nightaudit.opera.rates import fetch_rates
from nightaudit.opera.reservations import EVER, Search, Window, windows_from
from nightaudit.sandbox.ohip import Fault
from platform_tests.opera.scripted import reply, scripted
from platform_tests.opera.world import PROFILES, RATE, SEARCH, day, switch

BOOK = Window(departures=DateRange(day(0), EVER.end))


def found(client, *windows):
    unread = {}
    ids = {header.id for header in Search(client, "LON").within(list(windows or [BOOK]), unread)}
    assert not unread
    return ids


def book_many(world, count, days=30):
    return [world.book(5 + number % days, 1 + number % 3) for number in range(count)]


@pytest.mark.parametrize(
    "switches", [{"past_cap": "empty"}, {"past_cap": "error", "total_is_capped": True}], ids=["counted", "capped"]
)
def test_a_search_that_reaches_the_cap_is_split(world, client, switches):
    switch(world, **switches)
    book_many(world, 1100)
    assert found(client, Window.overlapping(DateRange(day(0), day(40)))) == world.hotel.bookings.keys()


@pytest.mark.parametrize("past_cap", ["empty", "error"])
def test_a_lower_cap_is_noticed(world, client, past_cap):
    switch(world, search_cap=40, past_cap=past_cap)
    book_many(world, 100)
    assert found(client) == world.hotel.bookings.keys()


def test_a_search_that_cannot_be_split_fails_and_the_rest_is_read(world, client):
    for _ in range(1001):
        world.book(5, 2)
    others = {world.book(4, 3).id, world.book(5, 3).id}
    unread = {}
    assert {header.id for header in Search(client, "LON").within([BOOK], unread)} == others
    [(window, error)] = unread.items()
    assert isinstance(error, TooManyRows)
    assert window.days_touched == DateRange(day(5), day(7))


def test_windows_are_cut_beforehand_by_the_departures_we_know():
    windows = windows_from(day(0), [day(number // 50) for number in range(2000)])
    assert [window.departures.start for window in windows] == [day(0), day(15), day(30)]
    assert [window.departures.end for window in windows[:2]] == [day(14), day(29)]


def test_rows_that_tie_and_change_places_between_pages_are_all_found(world, client):
    switch(world, shuffle_ties=True)
    book_many(world, 450, days=3)
    assert found(client) == world.hotel.bookings.keys()


def test_a_row_that_leaves_between_pages_hides_no_other(world, client):
    first, *rest = book_many(world, 250)
    world.ohip.inject(Fault(lambda: world.hotel.move(first.id, day(90)), SEARCH, after=1))
    assert found(client, Window(departures=DateRange(day(0), day(60)))) >= {each.id for each in rest}


@pytest.mark.parametrize(("shown", "calls"), [("always", 1), ("with_search_type_any", 1), ("never", 2)])
def test_cancellations_are_found_whether_or_not_a_search_shows_them(world, client, shown, calls):
    switch(world, cancelled_in_search=shown)
    world.book()
    world.hotel.cancel(world.book().id)
    assert found(client) == world.hotel.bookings.keys()
    assert world.ohip.calls[SEARCH] == calls


@pytest.mark.parametrize("recently_accessed", ["ignored", "opened"])
def test_nothing_depends_on_recently_accessed(world, client, recently_accessed):
    switch(world, recently_accessed=recently_accessed)
    world.ohip.exchanges = []
    assert {world.book().id} == found(client)
    assert not any({"recentlyAccessed", "createdOnEndDate"} & set(asked.query) for asked, _ in world.ohip.exchanges)


@pytest.mark.parametrize("status", [200, 204, 404])
def test_every_way_of_saying_nothing_is_nothing(world, client, status):
    switch(world, empty_status=status)
    world.book(-9)
    assert found(client) == set()


def test_a_gateway_without_the_search_does_not_pass_for_an_empty_hotel(world):
    world.book()
    world.ohip.inject(Fault(404, times=1000, when=lambda request: request.operation.endswith("Reservations")))
    assert "check gateway_url" in world.sync(clean=False).problems[0]
    assert world.complete_days() == set()


@pytest.mark.parametrize(
    ("version", "search", "rate"),
    [("25.5", SEARCH, RATE), ("26.2", SEARCH, RATE), ("sunset", "searchHotelReservations", "searchRateInfo")],
)
def test_each_release_is_asked_in_a_way_that_it_knows(world, client, version, search, rate):
    switch(world, version=version, empty_status=404)
    world.book(-9)
    assert found(client) == set()
    booking = world.book()
    assert found(client) == {booking.id}
    fetch_rates(client, "LON", booking.id, None)
    world.ohip.calls.clear()
    found(client)
    assert len(fetch_rates(client, "LON", booking.id, None)["summary"]["details"]) == 2
    assert world.ohip.calls.keys() == {search, rate}


@pytest.mark.parametrize("id_batch", [200, 7])
def test_ids_are_looked_up_in_batches_that_the_gateway_takes(world, client, id_batch):
    switch(world, id_batch=id_batch)
    ids = {each.id for each in book_many(world, 120)}
    assert {header.id for header in Search(client, "LON").by_id({*ids, "999"})} == ids


@pytest.mark.parametrize(("long_stays", "calls"), [("served", 1), ("refused", 4)])
def test_a_stay_over_21_nights_has_every_night_priced(world, client, long_stays, calls):
    switch(world, long_stay_rates=long_stays)
    booking = world.hotel.reprice(world.book(nights=43).id, day(5 + 21), "77")
    reply = fetch_rates(client, "LON", booking.id, DateRange(booking.arrival, booking.departure))
    prices = {night["summaryDate"]: float(night["revenue"]) for night in reply["summary"]["details"]}
    assert prices == {str(night.day): float(night.rate) for night in booking.nights}
    assert world.ohip.calls[RATE] == calls


def test_a_long_stay_is_priced_night_by_night_where_spans_are_refused_too(world, client):
    world.ohip.inject(Fault(400, RATE, times=99, when=lambda request: request.query["summaryInfo"] == ["true"]))
    booking = world.book(nights=22, rate="90")
    reply = fetch_rates(client, "LON", booking.id, DateRange(booking.arrival, booking.arrival + timedelta(22)))
    assert [float(night["revenue"]) for night in reply["summary"]["details"]] == [90] * 22


@pytest.mark.parametrize("missing", ["omitted", "error"])
def test_profiles_come_in_batches_with_contacts_and_a_missing_one_is_gone(world, client, missing):
    switch(world, missing_profile=missing)
    guests = [world.chain.add_guest(email=f"guest{number}@example.com") for number in range(250)]
    answers = fetch_profiles(client, "LON", ["404", *(guest.id for guest in guests)])
    assert answers.pop("404") is None
    emails = {key: profile["emails"]["emailInfo"][0]["email"]["emailAddress"] for key, profile in answers.items()}
    assert emails == {guest.id: guest.email for guest in guests}
    assert world.ohip.calls[PROFILES] <= (2 if missing == "omitted" else 16)


def test_a_profile_that_a_batch_leaves_out_is_not_taken_for_gone(world, client):
    world.ohip.inject(Fault(204, PROFILES))
    guests = [world.chain.add_guest(last_name=name) for name in "ABC"]  # between them, both shapes of reply
    answers = fetch_profiles(client, "LON", [guest.id for guest in guests])
    assert [answers[guest.id]["customer"]["personName"][-1]["surname"] for guest in guests] == list("ABC")


def test_a_gateway_that_ignores_filters_and_offsets_cannot_keep_a_search_going(world):
    row = {"reservationIdList": [{"id": "1", "type": "Reservation"}]}
    page = reply({"reservations": {"reservationInfo": [row], "totalResults": 5000, "hasMore": True}})
    with scripted(lambda _: page) as keys:
        world.configure(**keys, workers=2)
        unread = {}
        with world.client() as client:
            assert not list(Search(client, "LON").within([Window()], unread))
    assert unread
    assert client.calls[SEARCH] < 200
