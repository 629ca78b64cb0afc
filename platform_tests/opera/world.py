"""A chain behind the stand-in gateway, with a lake to load it into and the books to compare with."""

from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from nightaudit.clock import DateRange, ManualClock
from nightaudit.lake.progress import loaded_days
from nightaudit.opera.client import Client
from nightaudit.opera.sync import sync
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Switches, gateway

NOW = datetime(2025, 6, 11, 9, tzinfo=UTC)
TODAY = NOW.date()
SEARCH, RATE, PROFILES = "getHotelReservations", "getRateInfo", "getProfilesByIds"
START, RESULT = "startReservationsDailySummaryProcess", "getReservationsDailySummary"


def day(offset):
    return TODAY + timedelta(offset)


def new_chain():
    chain = Chain(ManualClock(NOW))
    chain.add_hotel("LON", timezone="Europe/London", currency="GBP", rooms=50)
    return chain


class World:
    def __init__(self, home, chain, ohip):
        self.home, self.chain, self.ohip = home, chain, ohip
        self.clock, self.hotel = chain.clock, chain.hotels["LON"]
        self.configure()

    def configure(self, start=None, more="", **opera):
        self.start = start or day(-10)
        opera = {"requests_per_second": 100_000, "attempts": 3} | opera
        properties = self.chain.properties_toml(self.start)
        self.home.configure(f"start_date = {self.start}\n{properties}\n{self.ohip.toml(**opera)}\n{more}")

    def client(self):
        return Client(self.home.settings.opera, self.clock)

    def book(self, arrival=5, nights=2, rate="100", hotel=None, **fields):
        """A past stay is booked a week ahead of its arrival."""
        hotel = hotel or self.hotel
        with self.chain.backdated(min(hotel.at(day(arrival - 7), 12), self.clock.now())):
            return hotel.book(day(arrival), nights=nights, rate=rate, **fields)

    def later(self, **duration):
        self.clock.advance(**(duration or {"days": 1}))

    def sync(self, first=None, last=None, *, clean=True):
        """Afterwards `calls` has what this sync was billed for."""
        before = Counter(self.ohip.calls)
        days = None if first is None else DateRange(day(first), day(first if last is None else last))
        load = sync(self.home.settings, self.home.lake, days, self.clock, lambda _: None)
        self.calls = Counter(self.ohip.calls) - before
        assert bool(load.problems) != clean, load.problems
        self.clock.advance(minutes=2)
        return load

    def complete_days(self, hotel="LON"):
        return loaded_days(self.home.lake, "opera")[hotel]

    def newest(self, table, *columns):
        key = "profile_id" if table == "guest_profiles" else "reservation_id"
        sql = f"""select {key}, {", ".join(columns)} from etl_gp_raw_opera.{table}
                  qualify version = max(version) over (partition by property_id, {key})"""
        return {key: values if len(values) > 1 else values[0] for key, *values in self.home.rows(sql)}

    def loaded(self):
        """Each reservation's status, dates and prices by the raw tables, which are quicker to read than models."""
        headers = self.newest("reservations", "reservationStatus", "roomStay.arrivalDate", "roomStay.departureDate")
        prices = self.newest(
            "daily_rates",
            """coalesce([(n.summaryDate, n.revenue::double) for n in summary.details],
                        [(n.trxDate[:10], coalesce(n.rateAmount::double, 0)) for n in dailySummary])
               ::struct(night date, rate double)[]""",
        )
        return {
            key: (
                status,
                date.fromisoformat(arrival),
                date.fromisoformat(departure),
                {each["night"]: each["rate"] for each in prices.get(key) or ()},
            )
            for key, (status, arrival, departure) in headers.items()
        }

    def books(self):
        statuses = {"confirmed": "Reserved", "checked_in": "InHouse", "waitlist": "Waitlisted"}
        return {
            each.id: (
                statuses.get(each.status, each.status.title().replace("_", "")),
                each.arrival,
                each.departure,
                {night.day: float(night.rate) for night in each.nights},
            )
            for hotel in self.chain.hotels.values()
            for each in hotel.bookings.values()
        }

    def assert_lake_equals_books(self):
        assert self.loaded() == self.books()


def finding(load, check):
    return next(each for each in load.findings if each.check == check)


def switch(world, **switches):
    world.ohip.switches = replace(world.ohip.switches, **switches)


@contextmanager
def open_world(home):
    chain = new_chain()
    with gateway(chain, Switches(), external_systems=("LAKE",)) as ohip:
        yield World(home, chain, ohip)
