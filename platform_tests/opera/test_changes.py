"""One hotel is synced, lives through every kind of change, and is synced once more."""

from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest

from nightaudit.clock import DateRange
from nightaudit.opera.sync import refetch
from platform_tests.home import Home
from platform_tests.opera.world import PROFILES, RATE, SEARCH, day, open_world

CHANGES = {
    "cancelled months ahead": (200, lambda hotel, id: hotel.cancel(id)),
    "reinstated": (9, lambda hotel, id: hotel.reinstate(id)),
    "shortened in house": (-1, lambda hotel, id: hotel.shorten(id, nights=2)),
    "extended in house": (-1, lambda hotel, id: hotel.extend(id, nights=30)),
    "checked out": (-8, lambda hotel, id: hotel.check_out(id)),
    "moved later": (9, lambda hotel, id: hotel.move(id, day(400))),
    "moved to before the look-back": (9, lambda hotel, id: hotel.move(id, day(-100))),
    "repriced on one night": (9, lambda hotel, id: hotel.reprice(id, day(12), "55.55")),
    "repriced a month after it ended": (-41, lambda hotel, id: hotel.reprice(id, day(-40), "1")),
}


@pytest.fixture(scope="module", params=[None, "LAKE"], ids=["default", "bulk"])
def story(request, tmp_path_factory):
    with open_world(Home(tmp_path_factory.mktemp("home"))) as world:
        world.configure(start=day(-36), bulk_external_system=request.param)
        hotel, chain = world.hotel, world.chain
        ids = {name: world.book(arrival, 8).id for name, (arrival, _) in CHANGES.items()}
        for name in ("shortened in house", "extended in house", "checked out"):
            hotel.check_in(ids[name])
        hotel.cancel(ids["reinstated"])
        regular = chain.add_guest(first_name="Ada", email="ada@example.com", allow_email=True, passport="P7654321")
        ids |= {f"untouched {number}": world.book(20, guest_id=regular.id).id for number in range(3)}
        ids["pseudo"] = world.book(-3, pseudo=True, agent="Trips", company="Acme", group="Expo").id
        ids["host"] = world.book(30, room="12").id
        ids["sharer"] = hotel.share(ids["host"], rate="10").id
        ids["meal"] = world.book(1, food="12.5", other="3").id
        ids["suppressed"] = world.book(40, rate_suppressed=True).id
        world.later(hours=1)
        world.sync()
        first_calls = world.calls

        world.later(days=4)  # to a Sunday, whose changes a Monday run must not drop
        for name, (_, change) in CHANGES.items():
            change(hotel, ids[name])
        chain.edit_guest(hotel.bookings[ids["moved later"]].guest_id, first_name="Renamed")
        world.later()
        load = world.sync()
        world.home.build("clean.rooms", "clean.reservations", "clean.guests", clock=world.clock)
        yield SimpleNamespace(world=world, ids=ids, load=load, first_calls=first_calls, is_bulk=bool(request.param))


def rooms(story, name, columns):
    sql = f"""select {columns} from clean.rooms join (select res_id, res_id_og from clean.reservations) using (res_id)
              where res_id_og = ? order by room_stay_date"""
    return story.world.home.rows(sql, story.ids[name])


@pytest.mark.parametrize("change", CHANGES)
def test_one_sync_picks_up_a_stay_that_was(story, change):
    booking = story.world.hotel.bookings[story.ids[change]]
    expected = [(night.day, booking.status, night.rate) for night in booking.nights]
    assert rooms(story, change, "room_stay_date, status, booked_rate_net")[:-1] == expected


def test_only_what_changed_is_paid_for(story):
    assert story.first_calls[PROFILES] <= 2
    assert story.world.calls[SEARCH] <= 3
    # The stay that was extended past 21 nights takes three.
    assert story.world.calls[RATE] == (0 if story.is_bulk else len(CHANGES) + 2)
    assert story.load.facts["calls"] == story.world.calls.total()
    assert story.load.facts[f"calls: {SEARCH}"] == story.world.calls[SEARCH]


def test_the_days_that_were_skipped_are_complete_and_the_open_day_is_not(story):
    assert story.world.complete_days() == set(DateRange(day(-36), day(4)))


def test_ids_and_accounts_are_picked_by_their_type(story):
    rows = story.world.home.rows("select res_id_og, confirmation_number from clean.reservations")
    assert dict(rows) == {each.id: each.confirmation for each in story.world.hotel.bookings.values()}
    sql = "select travel_agent, company, group_name, room_pm from clean.reservations where res_id_og = ?"
    assert story.world.home.rows(sql, story.ids["pseudo"]) == [("Trips", "Acme", "Expo", True)]
    assert set(rooms(story, "pseudo", "room_count")) == {(0,)}


def test_sharers_occupy_one_room_and_both_earn(story):
    first_nights = [rooms(story, name, "room_count, room_stay_date_rate_net")[0] for name in ("host", "sharer")]
    assert first_nights == [(1, 100), (0, 10)]


def test_amounts_are_without_tax_and_only_bulk_knows_meals(story):
    [night, *_] = rooms(story, "meal", "room_stay_date_rate_net, room_stay_date_fnb_net, room_stay_date_other_net")
    assert (night[0], night[1] or 0, night[2]) == (100, Decimal("12.5") if story.is_bulk else 0, 3)


def test_a_suppressed_rate_is_never_zero(story):
    assert rooms(story, "suppressed", "booked_rate_net")[0] == ((100,) if story.is_bulk else (None,))


def test_a_profile_comes_with_its_contacts_and_again_with_the_next_change_of_booking(story):
    guests = story.world.home.rows("select first_name, email, consent_email from clean.guests where first_name > ''")
    assert sorted(guests) == [("Ada", "ada@example.com", True), ("Renamed", None, False)]


def test_cards_and_passports_are_never_stored(story):
    payloads = str([story.world.newest(table, "payload") for table in ("reservations", "guest_profiles")])
    assert "ada@example.com" in payloads
    assert "XXXX1111" not in payloads
    assert "4111111111111111" not in payloads
    assert "P7654321" not in payloads


def test_a_version_is_added_only_if_it_differs_from_the_newest(world):
    booking = world.book()
    named = {"LON": [booking.id]}
    for first_name in ("A", "A", "B", "A"):
        with world.chain.backdated(booking.created_at):
            world.chain.edit_guest(booking.guest_id, first_name=first_name)
        assert not refetch(world.home.settings, world.home.lake, world.clock, named).problems
    versions = "select version, reservationGuest.givenName from etl_gp_raw_opera.reservations order by version"
    assert world.home.rows(versions) == [(1, "A"), (2, "B"), (3, "A")]
    assert world.ohip.calls[RATE] == 1


def test_the_second_of_two_edits_in_the_repeated_hour_of_autumn_stands(world):
    booking = world.book(200)
    edits = [datetime(2025, 10, 26, 0, 50, tzinfo=UTC), datetime(2025, 10, 26, 1, 10, tzinfo=UTC)]  # 01:50, 01:10
    for moment, edit in zip(edits, (world.hotel.extend, world.hotel.cancel), strict=True):
        world.later(seconds=(moment - world.clock.now()).total_seconds())
        edit(booking.id)
        assert not refetch(world.home.settings, world.home.lake, world.clock, {"LON": [booking.id]}).problems
    world.home.build("staging.opera_reservations", clock=world.clock)
    assert world.home.rows("select status from staging.opera_reservations") == [("cancelled",)]
    modified = world.home.rows("select last_modified_timestamp from staging.opera_versions order by version")
    assert modified == [(moment,) for moment in edits]
