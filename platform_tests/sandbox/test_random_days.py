"""Whatever the hotels do and whatever goes wrong on the way, a clean sync leaves Processed equal to their books."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

from nightaudit.clock import ManualClock
from nightaudit.errors import NightauditError
from nightaudit.opera.sync import sync
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Fault, Switches, gateway
from platform_tests.sandbox.comparison import wrong_guests, wrong_reservations

DAY = timedelta(days=1)
# The days that follow hold a change of the clocks in Auckland and London.
START = date(2025, 3, 27)
ZONES = {"AKL": "Pacific/Auckland", "LON": "Europe/London", "LAX": "America/Los_Angeles"}
READINGS = {
    "version": ("25.5", "26.2", "sunset"),
    "grant": ("client_credentials", "password"),
    "expired_token_status": (401, 403),
    "token_seconds": (300, 3600),
    "cancelled_in_search": ("with_search_type_any", "always", "never"),
    "recently_accessed": ("ignored", "opened"),
    "past_cap": ("empty", "error"),
    "total_is_capped": (False, True),
    "shuffle_ties": (False, True),
    "empty_status": (200, 204, 404),
    "id_batch": (5, 200),
    "missing_profile": ("omitted", "error"),
    "long_stay_rates": ("refused", "served"),
    "modified_window_days": (3, 94),
    "modified_times": ("utc", "local"),
    "too_soon_status": (400, 429),
    "clip_nights": (True, False),
    "empty_result": (200, 204),
    "job_seconds": (12, 400),
}
FAULTS = (429, 500, 502, 503, 504, "html", "html_200", "cut_off", "drop")


def price(random):
    return Decimal(random.choice((0, *[random.randrange(5_000, 40_000)] * 9))) / 100


def take_a_booking(random, hotel):
    chain = hotel.chain
    returning = chain.guests and random.random() < 0.3
    newcomer = {"last_name": f"Name{random.randrange(999)}", "email": f"{random.randrange(10**6)}@example.com"}
    booking = hotel.book(
        max(hotel.today, START) + DAY * random.choice((0, 0, 1, 2, 5, 20, 200, 500)),
        nights=random.choice((0, 1, 1, 2, 3, 7, 25)),
        rate=price(random),
        food=random.choice((0, "18.50")),
        other=random.choice((0, 0, 25)),
        guest_id=random.choice(sorted(chain.guests)) if returning else chain.add_guest(**newcomer, allow_email=True).id,
        **random.choice([{}] * 6 + [{"rooms": 3}, {"pseudo": True}, {"status": "waitlist"}]),
    )
    if booking.rooms == 1 and not booking.pseudo and random.random() < 0.1:
        hotel.share(booking.id, price(random))


def change_a_booking(random, hotel):
    recent = [booking for booking in hotel.bookings.values() if booking.departure > hotel.today - 20 * DAY]
    booking = random.choice(recent)
    id = booking.id
    changes = [
        lambda: hotel.reprice(id, random.choice(booking.nights).day, price(random)),
        lambda: hotel.shorten(id, random.randint(1, 3)),
        lambda: hotel.extend(id, random.randint(1, 3)),
        lambda: hotel.amend(id, adults=random.randint(1, 4)),
    ]
    if booking.status in ("confirmed", "waitlist"):
        arrival = max(hotel.today, START) + DAY * random.choice((0, 3, 150))
        changes += [lambda: hotel.cancel(id), lambda: hotel.cancel(id), lambda: hotel.move(id, arrival)]
    if booking.status == "confirmed" and booking.arrival <= hotel.today:
        changes += [lambda: hotel.no_show(id)] * 3
    if booking.status in ("cancelled", "no_show"):
        changes += [lambda: hotel.reinstate(id)] * 3
    random.choice(changes)()


def change_a_profile(random, hotel):
    chain = hotel.chain
    one, other = random.sample(sorted(id for id, guest in chain.guests.items() if not guest.anonymised), 2)
    changes = [
        lambda: chain.edit_guest(one, allow_email=not chain.guests[one].allow_email),
        lambda: chain.edit_guest(one, email=None),
        lambda: chain.anonymise(one),
        lambda: chain.merge(one, other),
    ]
    random.choice(changes)()


def live_for_a_while(random, chain, doings):
    """Between a few hours and several days, so that syncs fall at every hour and days get skipped."""
    seconds_each = random.choice((5, 20, 24, 30, 100)) * 3600 // 30
    for _ in range(30):
        chain.clock.advance(seconds=random.randint(1, 2 * seconds_each))
        random.choice(doings)(random, random.choice(list(chain.hotels.values())))


def sabotage(random, ohip):
    for _ in range(random.randint(0, 4)):
        kind = random.choice((*FAULTS, ohip.revoke_tokens))
        times = 1 if callable(kind) else random.choice((1, 2, 8))
        ohip.inject(Fault(kind, times=times, after=random.randrange(30), retry_after=random.choice((None, 3))))


def play(home, seed, bulk, bookings, rounds=5):
    random = Random(seed)
    clock = ManualClock(datetime(2025, 3, 24, tzinfo=UTC))
    chain = Chain(clock)
    for id in random.sample(sorted(ZONES), 2):
        hotel = chain.add_hotel(id, timezone=ZONES[id])
        for _ in range(bookings):
            take_a_booking(random, hotel)
    clock.advance(days=5)
    switches = Switches(**{name: random.choice(ways) for name, ways in READINGS.items()})
    doings = [take_a_booking] * 3 + [change_a_booking] * 5 + [lambda random, hotel: hotel.work_the_desk()]
    print(switches)

    with gateway(chain, switches) as ohip:
        opera = ohip.toml(bulk_external_system="LAKE" if bulk else None, workers=3)
        settings = home.configure(f"start_date = {START}\n{chain.properties_toml(START)}{opera}")

        def sync_cleanly():
            ohip.clear_faults()
            assert sync(settings, home.lake, None, clock, print).problems == []
            home.build("processed.reservations", "processed.rooms", "processed.guests", clock=clock)

        for _ in range(rounds):
            live_for_a_while(random, chain, doings)
            sabotage(random, ohip)
            with suppress(NightauditError):
                sync(settings, home.lake, None, clock, print)
        live_for_a_while(random, chain, doings)
        sync_cleanly()
        assert wrong_reservations(home, chain) == {}

        # A change of profile modifies no booking, and is promised to arrive within 30 days.
        live_for_a_while(random, chain, [*doings, change_a_profile, change_a_profile, change_a_profile])
        clock.advance(days=30)
        sync_cleanly()
        assert wrong_reservations(home, chain) == {}
        assert wrong_guests(home, chain) == {}


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "bulk", "bookings"), [(1, False, 12), (2, True, 12), (3, True, 1100)])
def test_a_clean_sync_after_random_days_leaves_processed_equal_to_the_books(home, seed, bulk, bookings):
    """With 1,100 bookings a hotel, searches are paged and reach the cap."""
    play(home, seed, bulk, bookings)
