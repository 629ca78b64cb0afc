"""Seeded sample hotels, which take bookings and change their minds for as long as the clock runs."""

import math
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

from nightaudit.clock import Clock
from nightaudit.sandbox.books import DAY, Chain, Hotel
from nightaudit.sandbox.people import People
from nightaudit.sandbox.records import ZERO, Booking, Night

LONGEST_LEAD = 180
ENQUIRIES_PER_ROOM_AND_DAY = 0.5


class SampleHotel(NamedTuple):
    id: str
    rooms: int = 30
    name: str = "Sandbox Hotel"
    timezone: str = "Europe/London"
    currency: str = "GBP"
    typical_rate: int = 160
    peak_month: int = 7


SAMPLE_HOTELS = (
    SampleHotel("LON", 40, "Sandbox London", typical_rate=210),
    SampleHotel("EDI", 24, "Sandbox Edinburgh", typical_rate=140, peak_month=8),
    SampleHotel("NYC", 30, "Sandbox New York", "America/New_York", "USD", typical_rate=290, peak_month=10),
)


class Segment(NamedTuple):
    share: float
    market: str
    source: str
    channel: str
    rate_code: str
    price: float
    mean_lead: int
    lengths: Sequence[int]
    cancels: float


SEGMENTS = (
    Segment(27, "LEISURE", "DIRECT", "WEB", "BAR", 1.0, 35, (1, 2, 2, 3, 4, 7), 0.14),
    Segment(34, "LEISURE", "OTA", "OTA", "OTABB", 1.05, 45, (1, 1, 2, 2, 3, 4), 0.3),
    Segment(24, "CORPORATE", "COMPANY", "GDS", "CORP", 0.85, 10, (1, 1, 2, 3, 4), 0.12),
    Segment(9, "GROUP", "SALES", "PHONE", "GROUP", 0.75, 70, (2, 2, 3), 0.15),
    Segment(1, "LONGSTAY", "DIRECT", "PHONE", "EXTENDED", 0.65, 40, range(14, 46), 0.1),
    Segment(2, "DAYUSE", "DIRECT", "WALKIN", "DAYUSE", 0.45, 2, (0,), 0.05),
    Segment(1, "HOUSE", "DIRECT", "PHONE", "COMP", 0.0, 7, (1, 2), 0.05),
    Segment(2, "HOUSE", "DIRECT", "PHONE", "NORATE", 0.0, 3, (1, 3), 0.0),
)
ROOM_TYPES = (("STD", 1.0), ("STD", 1.0), ("DLX", 1.25), ("STD", 1.0), ("DLX", 1.25), ("STE", 1.9))
AGENTS = ("Roomfinder Online", "Stayaway Travel", "Blue Heron Tours")
COMPANIES = ("Northgate Consulting", "Alder & Finch LLP", "Meridian Freight", "Halcyon Labs")
GROUPS = ("Spring Symposium", "Choir Tour", "Wedding Party", "Sales Conference")


def sample_chain(clock: Clock, start: date, hotels: Sequence[SampleHotel] = SAMPLE_HOTELS, seed: int = 1) -> Chain:
    """Hotels whose first guests arrive on `start`. The same arguments always give the same history."""
    chain = Chain(clock)
    people = People(chain, seed)
    for sample in hotels:
        hotel = chain.add_hotel(
            sample.id,
            name=sample.name,
            timezone=sample.timezone,
            currency=sample.currency,
            rooms=sample.rooms,
        )
        Trade(hotel, sample, people, start, Random(f"{seed} {sample.id}")).plan(start - DAY * LONGEST_LEAD)
    chain.catch_up()
    return chain


class Trade:
    """One hotel's demand. It never sells a room twice."""

    def __init__(self, hotel: Hotel, sample: SampleHotel, people: People, start: date, random: Random) -> None:
        self._hotel, self._sample, self._people, self._start = hotel, sample, people, start
        self._random = random
        self._schedule = hotel.chain.schedule
        self._sold: list[set[date]] = [set() for _ in range(sample.rooms)]
        self._rooms_of: dict[str, list[int]] = {}

    def plan(self, day: date) -> None:
        enquiries = self._sample.rooms * ENQUIRIES_PER_ROOM_AND_DAY * self._random.uniform(0.7, 1.3)
        for _ in range(int(enquiries + self._random.random())):
            self._schedule(self._hotel.at(day, self._random.uniform(7, 23)), self._enquire, day)
        self._schedule(self._hotel.at(day + DAY, 5), self.plan, day + DAY)

    def _demand(self, day: date) -> float:
        """From about 0.55 on a Sunday out of season to 1 on a Saturday at its height."""
        season = math.cos((day.month + day.day / 31 - 0.5 - self._sample.peak_month) * math.pi / 6)
        return 0.8 + 0.15 * season + (-0.03, 0.02, 0.02, 0, 0.03, 0.05, -0.1)[day.weekday()]

    def _enquire(self, today: date) -> None:
        random = self._random
        [segment] = random.choices(SEGMENTS, [segment.share for segment in SEGMENTS])
        arrival = today + DAY * min(int(random.expovariate(1 / segment.mean_lead)), LONGEST_LEAD)
        if arrival < self._start or random.random() > self._demand(arrival):
            return
        length = random.choice(segment.lengths)
        days = [arrival + DAY * n for n in range(max(length, 1))]
        is_pseudo = segment.rate_code == "NORATE"
        wanted = random.choice((1, 1, 2, 3)) if segment.market == "GROUP" else 1
        rooms = [] if is_pseudo else [n for n, sold in enumerate(self._sold) if sold.isdisjoint(days)][:wanted]
        if not rooms and not is_pseudo:
            return
        details: dict[str, Any] = self._details(segment) | {
            "room": "9001",
            "room_type": "PM",
            "pseudo": True,
            "adults": 0,
        }
        price = 0.0
        if rooms:
            room_type, premium = ROOM_TYPES[rooms[0] % len(ROOM_TYPES)]
            price = self._sample.typical_rate * segment.price * premium * random.uniform(0.92, 1.08) * len(rooms)
            details |= {
                "room": f"{rooms[0] // 20 + 1}{rooms[0] % 20 + 1:02}",
                "room_type": room_type,
                "pseudo": False,
                "rooms": len(rooms),
                "adults": len(rooms) * (1 if segment.market == "CORPORATE" else 2),
            }
        booking = self._hotel.book(arrival, length, rates=self._price(days, price), **details)
        self._rooms_of[booking.id] = rooms
        self._hold(booking, days)
        self._foretell(booking, segment, today)

    def _details(self, segment: Segment) -> dict[str, Any]:
        pick, chance = self._random.choice, self._random.random
        return {
            "guest_id": self._people.next_guest_id(),
            "market": segment.market,
            "source": segment.source,
            "channel": segment.channel,
            "rate_code": segment.rate_code,
            "children": pick((0, 0, 0, 0, 1, 2)) if segment.market == "LEISURE" else 0,
            "agent": pick(AGENTS) if segment.channel in ("OTA", "GDS") else None,
            "company": pick(COMPANIES) if segment.market == "CORPORATE" else None,
            "group": pick(GROUPS) if segment.market == "GROUP" else None,
            "promo": "STAYLONGER" if segment.rate_code == "BAR" and chance() < 0.1 else None,
        }

    def _price(self, days: list[date], price: float) -> tuple[Night, ...]:
        chance = self._random.random
        parking = Decimal(25) if price and chance() < 0.12 else ZERO
        return tuple(
            Night(
                day,
                rate=_money(price * (0.2 + self._demand(day))),
                food=_money(12 + 70 * chance()) if price and chance() < 0.45 else ZERO,
                other=parking,
            )
            for day in days
        )

    def _foretell(self, booking: Booking, segment: Segment, today: date) -> None:
        """Decides what will become of a new booking."""
        random, lead = self._random, (booking.arrival - today).days
        luck = random.random()
        if lead and luck < segment.cancels:
            self._later(today + DAY * random.randint(1, lead), 6, self._cancel, booking.id)
            return
        party = [booking.id]
        if luck > 0.97 and booking.rooms == 1 and not booking.pseudo:
            guest_id = self._people.next_guest_id()
            party.append(self._hotel.share(booking.id, _money(40 * segment.price), guest_id=guest_id).id)
        elif luck > 0.82 and lead and not booking.pseudo:
            self._later(today + DAY * random.randint(1, lead), 6, self._amend, booking.id)
        for id in party:
            if len(party) == 1 and random.random() < 0.015:
                self._later(booking.arrival, 23, self._fail_to_show, id)
            else:
                self._later(booking.arrival, 14, self._arrive, id)

    def _later(self, day: date, hour: int, action: Any, id: str) -> None:
        moment = self._hotel.at(day, hour + self._random.random())
        self._schedule(max(moment, self._hotel.chain.now()), action, id)

    def _hold(self, booking: Booking, days: list[date]) -> None:
        for room in self._rooms_of[booking.id]:
            self._sold[room].update(days)

    def _release(self, booking: Booking, nights: Sequence[Night]) -> None:
        for room in self._rooms_of[booking.id]:
            self._sold[room].difference_update(night.day for night in nights)

    def _cancel(self, id: str) -> None:
        booking = self._hotel.cancel(id, self._random.choice(("PLANS", "PLANS", "PRICE", "ILLNESS", "TRAVEL")))
        self._release(booking, booking.nights)

    def _fail_to_show(self, id: str) -> None:
        booking = self._hotel.no_show(id)
        self._release(booking, booking.nights)

    def _amend(self, id: str) -> None:
        booking, luck = self._hotel.bookings[id], self._random.random()
        is_free = all(booking.departure not in self._sold[room] for room in self._rooms_of[id])
        if luck < 0.4 and is_free:
            self._hold(self._hotel.extend(id), [booking.departure])
        elif luck < 0.7 and len(booking.nights) > 1:
            self._release(self._hotel.shorten(id), booking.nights[-1:])
        else:
            night = self._random.choice(booking.nights)
            self._hotel.reprice(id, night.day, _money(float(night.rate) * 0.9))

    def _arrive(self, id: str) -> None:
        if self._hotel.bookings[id].status == "confirmed":
            booking = self._hotel.check_in(id)
            hour = 9 if booking.departure > booking.arrival else 18
            self._later(booking.departure, hour, self._hotel.check_out, id)


def _money(amount: float) -> Decimal:
    return Decimal(f"{amount:.2f}")
