"""Failures, interruptions, ranges, day boundaries and profiles, through whole syncs."""

from datetime import UTC, datetime

import pytest

from nightaudit.clock import DateRange
from nightaudit.opera.doctor import diagnose
from nightaudit.opera.plan import plan
from nightaudit.opera.sync import sync
from nightaudit.sandbox.ohip import Fault
from platform_tests.opera.world import PROFILES, RATE, SEARCH, day, finding, switch


def days(first, last):
    return set(DateRange(day(first), day(last)))


def about(booking):
    return lambda request: request.query.get("id") == [booking.id]


@pytest.mark.slow
def test_a_failed_rate_is_unknown_fails_a_check_and_is_fetched_by_the_next_run(world):
    stay, other = world.book(-5), world.book(-8)
    world.sync()
    world.hotel.reprice(stay.id, day(-5), "80")
    world.ohip.inject(Fault(429, RATE, times=99, when=about(stay)))

    failed = finding(world.sync(clean=False), "rates_were_fetched")
    assert (failed.failures, failed.severity) == (1, "error")
    assert stay.id in failed.detail
    assert world.complete_days() == days(-10, -1) - days(-5, -4)
    world.home.build("clean.rooms", clock=world.clock)
    nights = world.home.rows("select room_stay_date, room_stay_date_rate_net from clean.rooms where room_count > 0")
    assert dict(nights) == {other.arrival: 100, day(-7): 100, day(-5): None, day(-4): None}

    world.ohip.clear_faults()
    assert not finding(world.sync(), "rates_were_fetched").failures
    assert world.calls[RATE] == 1
    assert world.complete_days() == days(-10, -1)
    world.assert_lake_equals_books()


def test_wrong_credentials_stop_the_sync_at_once(world):
    world.chain.add_hotel("EDI", timezone="Europe/London", currency="GBP", rooms=5)
    world.configure(start=day(-400), client_secret="wrong")
    [problem] = world.sync(clean=False).problems
    assert "refused the credentials: getToken answered 401" in problem
    assert world.calls == {"getToken": 1}
    assert not world.complete_days()


def test_the_doctor_tries_each_kind_of_call_and_names_what_fails(world):
    world.book(4000)
    world.ohip.inject(Fault(403, PROFILES, times=99))
    results = dict(diagnose(world.home.settings))
    assert [tried for tried, remedy in results.items() if remedy] == ["OPERA: read a profile of LON"]
    assert len(results) == 4


@pytest.mark.slow
@pytest.mark.parametrize(("operation", "kind"), [(PROFILES, 500), (RATE, 204)])
def test_a_missing_profile_or_an_empty_rate_keeps_its_days_open_until_it_is_fetched(world, operation, kind):
    booking = world.book(-5)
    world.ohip.inject(Fault(kind, operation, times=99))
    load = world.sync(clean=False)
    assert finding(load, "profiles_were_fetched" if operation == PROFILES else "rates_were_fetched").failures == 1
    assert world.complete_days() == days(-10, -1) - days(-5, -4)
    world.ohip.clear_faults()
    world.sync()
    assert world.complete_days() == days(-10, -1)
    assert world.newest("guest_profiles", "error", "payload is not null") == {booking.guest_id: [None, True]}
    world.assert_lake_equals_books()


@pytest.mark.slow
def test_a_failed_hotel_or_month_holds_up_no_other_and_is_not_hidden_by_later_days(world):
    edinburgh = world.chain.add_hotel("EDI", timezone="Europe/London", currency="GBP", rooms=5)
    world.configure(start=day(-97))
    world.book(-50), world.book(-80), world.book(-80, hotel=edinburgh)
    world.ohip.inject(
        Fault(503, SEARCH, times=99, when=lambda request: request.params["hotelId"] == "EDI"),
        Fault(500, SEARCH, times=99, when=lambda request: request.query.get("arrivalEndDate") == [str(day(-36))]),
    )
    assert len(world.sync(clean=False).problems) == 2
    assert world.complete_days() == days(-97, -1) - days(-66, -36)
    assert not world.complete_days("EDI")
    world.ohip.clear_faults()
    world.sync()
    assert world.complete_days() == world.complete_days("EDI") == days(-97, -1)
    world.assert_lake_equals_books()


@pytest.mark.slow
def test_a_backfill_loads_the_book_first_and_resumes_without_paying_again(world):
    world.configure(start=day(-97))
    future, recent, _ = world.book(300), world.book(-50), world.book(-80)

    def interrupt(message):
        if str(day(-97)) in message:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sync(world.home.settings, world.home.lake, None, world.clock, interrupt)
    assert world.loaded().keys() == {future.id, recent.id}
    assert world.complete_days() == days(-66, -1)

    world.ohip.exchanges = []
    world.sync()
    assert world.calls[RATE] == 1
    assert {tuple(asked.query.get("arrivalEndDate", ())) for asked, _ in world.ohip.exchanges} == {(), (str(day(-67)),)}
    world.assert_lake_equals_books()


@pytest.mark.slow
def test_a_past_day_brings_who_stayed_and_what_was_booked_or_cancelled_on_it(world):
    switch(world, cancelled_in_search="never")
    world.configure(start=day(-200))
    staying, leaving, booked = world.book(-150, 60), world.book(-102), world.book(-93)
    cancelled, _unrelated = world.book(-110, 1), world.book(-70)
    with world.chain.backdated(world.hotel.at(day(-115), 12)):
        world.hotel.move(cancelled.id, day(-60))
    with world.chain.backdated(world.hotel.at(day(-100), 12)):
        world.hotel.cancel(cancelled.id)
    world.sync(-100)
    assert world.loaded().keys() == {each.id for each in (staying, leaving, booked, cancelled)}
    assert world.complete_days() == {day(-100)}
    assert set(world.newest("reservations", "synced_date").values()) == {day(-100)}
    assert set(world.sync(-100).rows.values()) == {0}


@pytest.mark.slow
def test_a_day_closes_at_each_hotels_own_night_audit_and_ids_are_each_hotels_own(world):
    zones = {"AKL": "Pacific/Auckland", "HNL": "Pacific/Honolulu"}
    for name, zone in zones.items():
        hotel = world.chain.add_hotel(name, timezone=zone, currency="USD", rooms=5)
        with world.chain.backdated(datetime(2025, 6, 1, 12, 30, tzinfo=UTC)):
            hotel.book(day(5), nights=1, rate="1", id="7")
    world.configure()
    world.sync()  # 09:00 UTC is 21:00 in Auckland, and 23:00 of the day before in Honolulu
    assert [max(world.complete_days(name)) for name in ("AKL", "LON", "HNL")] == [day(-1), day(-1), day(-2)]
    world.later(hours=7)
    world.sync()
    assert [max(world.complete_days(name)) for name in ("AKL", "LON", "HNL")] == [day(0), day(-1), day(-1)]
    world.home.build("staging.opera_reservations")
    rows = world.home.rows(
        "select booking_date, created_timestamp from staging.opera_reservations order by property_id"
    )
    booked_at = datetime(2025, 6, 1, 12, 30, tzinfo=UTC)
    # Half past midnight and half past two: in both hotels the day before is still open.
    assert rows == [(day(-10), booked_at), (day(-11), booked_at)]


@pytest.mark.slow
def test_opt_outs_and_merges_reach_guests_who_never_book_again_in_even_shares(world):
    world.configure(start=day(-60))
    stays = [world.book(-55, guest_id=world.chain.add_guest(allow_email=True).id) for _ in range(90)]
    world.sync()
    opted_out, anonymised, first, second, survivor = (each.guest_id for each in stays[:5])
    world.chain.edit_guest(opted_out, allow_email=False)
    world.chain.anonymise(anonymised)
    world.chain.merge(first, second)
    world.chain.merge(second, survivor)

    shares = []
    for _ in range(3):
        world.later(days=10)
        world.ohip.exchanges = []
        world.sync()
        shares.append({id for asked, _ in world.ohip.exchanges for id in asked.query.get("profileIds", ())})
    assert set.union(*shares) == {each.guest_id for each in stays}
    assert all(15 < len(share) < 45 for share in shares)

    world.home.build("staging.opera_guests")
    guests = world.home.rows("select guest_id_og, consent_email, is_anonymized from staging.opera_guests")
    assert {key for key, _, _ in guests} == world.chain.guests.keys()
    assert {key for key, consent, _ in guests if not consent} - {anonymised} == {opted_out}
    assert {key for key, _, is_anonymized in guests if is_anonymized} == {anonymised}
    assert [world.newest("reservations", "profile_id")[each.id] for each in stays[2:5]] == [survivor] * 3


@pytest.mark.slow
def test_a_reservation_that_vanishes_is_not_taken_for_cancelled(world):
    booking = world.book()
    world.sync()
    del world.hotel.bookings[booking.id]
    world.sync()
    assert world.loaded()[booking.id][0] == "Reserved"


@pytest.mark.slow
@pytest.mark.parametrize("system", [None, "LAKE"])
def test_the_plan_is_near_what_the_sync_then_costs(world, system):
    world.configure(start=day(-120), bulk_external_system=system, requests_per_second=10)
    for number in range(300):
        world.book(number - 118)
    estimate = plan(world.home.settings, world.home.lake, None, world.clock)
    assert not world.home.lake.names()
    assert estimate.calls_spent == world.ohip.calls.total() < 6
    world.sync()
    assert estimate.calls == pytest.approx(world.calls.total(), rel=0.05, abs=12)
    assert f"About {estimate.calls} calls" in str(estimate)


@pytest.mark.slow
def test_a_search_that_cannot_be_split_fails_the_run_and_keeps_only_its_days_open(world):
    for _ in range(1000):
        world.book(-5, 1)
    other = world.book(-8, 1)
    [problem] = world.sync(clean=False).problems
    assert "cannot be split" in problem
    assert world.loaded().keys() == {other.id}
    assert world.complete_days() == days(-10, -1) - days(-5, -4)
