"""The books of a chain of hotels: the truth that every stand-in serves, and that tests compare with."""

import heapq
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from nightaudit.clock import Clock
from nightaudit.sandbox.records import Booking, Change, Guest, Night

Amount = Decimal | int | str
DAY = timedelta(days=1)


class Chain:
    """Hotels that share their guests' profiles, and an agenda of what is still to happen to them."""

    def __init__(self, clock: Clock, id: str = "sandbox") -> None:
        self.id = id
        self.clock = clock
        self.hotels: dict[str, Hotel] = {}
        self.guests: dict[str, Guest] = {}
        self.listeners: list[Callable[[Change], None]] = []
        self.lock = threading.RLock()
        self.booking_ids = count(3_000_001)
        self._guest_ids = count(5_000_001)
        self._agenda: list[tuple[datetime, int, Callable[..., object], tuple[Any, ...]]] = []
        self._agenda_order = count()
        self._backdated_to: datetime | None = None

    def now(self) -> datetime:
        return self._backdated_to or self.clock.now().replace(microsecond=0)

    @contextmanager
    def backdated(self, moment: datetime) -> Iterator[None]:
        """Stamps the changes made inside with `moment`, whatever the clock says."""
        with self.lock:
            before, self._backdated_to = self._backdated_to, moment
            try:
                yield
            finally:
                self._backdated_to = before

    def schedule(self, moment: datetime, action: Callable[..., object], *arguments: Any) -> None:
        heapq.heappush(self._agenda, (moment, next(self._agenda_order), action, arguments))

    def catch_up(self) -> None:
        """Plays the agenda as far as the clock."""
        now = self.clock.now()
        with self.backdated(now):
            while self._agenda and self._agenda[0][0] <= now:
                self._backdated_to, _, action, arguments = heapq.heappop(self._agenda)
                action(*arguments)

    def announce(self, change: Change) -> None:
        for listener in self.listeners:
            listener(change)

    def add_hotel(self, id: str, **details: Any) -> "Hotel":
        self.hotels[id] = Hotel(self, id, **details)
        return self.hotels[id]

    def add_guest(self, **details: Any) -> Guest:
        now = self.now()
        return self._record(Guest(str(next(self._guest_ids)), now, now, **details))

    def edit_guest(self, id: str, **details: Any) -> Guest:
        return self._record(self.guests[id]._replace(modified_at=self.now(), **details))

    def anonymise(self, id: str) -> Guest:
        return self._record(Guest(id, self.guests[id].created_at, self.now(), "Anonymized", anonymised=True))

    def merge(self, loser: str, survivor: str) -> None:
        """Moves one profile's bookings to another and removes it. The bookings do not count as modified."""
        with self.lock:
            for hotel in self.hotels.values():
                for booking in [found for found in hotel.bookings.values() if found.guest_id == loser]:
                    hotel.bookings[booking.id] = hotel.versions[booking.id][-1] = booking._replace(guest_id=survivor)
            self.announce(Change("merge", self.guests.pop(loser), self.guests[survivor], self.now()))

    def _record(self, guest: Guest) -> Guest:
        with self.lock:
            before, self.guests[guest.id] = self.guests.get(guest.id), guest
            self.announce(Change("update" if before else "new", before, guest, guest.modified_at))
        return guest

    def properties_toml(self, start_date: date, source: str = "opera", only: Collection[str] | None = None) -> str:
        """The [[properties]] of a settings file for these hotels."""
        return "".join(
            f'[[properties]]\nid = "{hotel.id}"\nsource = "{source}"\nchain_id = "{self.id}"\n'
            f'timezone = "{hotel.timezone}"\ncurrency = "{hotel.currency}"\nrooms = {hotel.rooms}\n'
            f"start_date = {start_date}\nnight_audit = {hotel.night_audit}\n"
            'complimentary_rate_codes = ["COMP"]\n\n'
            for hotel in self.hotels.values()
            if only is None or hotel.id in only
        )


@dataclass(eq=False)
class Hotel:
    """One property's bookings, with every version of each, and what its front office can do to them."""

    chain: Chain = field(repr=False)
    id: str
    name: str = "Sandbox Hotel"
    timezone: str = "Europe/London"
    currency: str = "GBP"
    rooms: int = 50
    night_audit: time = time(4)
    tax_rate: Decimal = Decimal("0.2")
    bookings: dict[str, Booking] = field(default_factory=dict, repr=False)
    versions: dict[str, list[Booking]] = field(default_factory=dict, repr=False)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.timezone)).replace(tzinfo=None)

    def at(self, day: date, hour: float) -> datetime:
        """The moment at which the hotel's clocks show that hour."""
        midnight = datetime.combine(day, time(), ZoneInfo(self.timezone))
        return (midnight + timedelta(seconds=round(hour * 3600))).astimezone(UTC)

    def business_date(self, moment: datetime) -> date:
        """The day that is open. It rolls at the night audit, not at midnight."""
        local = self.local(moment)
        return local.date() + DAY * ((self.night_audit.hour >= 12) - (local.time() < self.night_audit))

    @property
    def today(self) -> date:
        return self.business_date(self.chain.now())

    def as_of(self, day: date) -> list[Booking]:
        """Every booking as it stood at the close of that day."""
        audit = self.night_audit
        close = self.at(day + DAY * (audit.hour < 12), audit.hour + audit.minute / 60)
        return [
            next(version for version in reversed(versions) if version.modified_at < close)
            for versions in self.versions.values()
            if versions[0].modified_at < close
        ]

    def book(
        self,
        arrival: date,
        nights: int = 1,
        rate: Amount = 100,
        *,
        food: Amount = 0,
        other: Amount = 0,
        rates: tuple[Night, ...] = (),
        **details: Any,
    ) -> Booking:
        """Takes a booking at one price a night, or at `rates`. With no nights it is day use."""
        now, id = self.chain.now(), details.pop("id", None) or str(next(self.chain.booking_ids))
        prices = Decimal(rate), Decimal(food), Decimal(other)
        booking = Booking(
            id=id,
            confirmation=details.pop("confirmation", None) or str(int(id) * 7 + 60_000_000),
            hotel_id=self.id,
            guest_id=details.pop("guest_id", None) or self.chain.add_guest().id,
            arrival=arrival,
            departure=arrival + DAY * nights,
            nights=rates or tuple(Night(arrival + DAY * n, *prices) for n in range(max(nights, 1))),
            booked_on=self.business_date(now),
            created_at=now,
            modified_at=now,
            **details,
        )
        return self._record(booking)

    def share(self, id: str, rate: Amount = 0, **details: Any) -> Booking:
        """Books a second guest into the same room for the same dates, and returns that booking."""
        host = self.bookings[id] if self.bookings[id].room else self.amend(id, room=f"S{id[-4:]}")
        party = (id, *host.sharers)
        same_room: dict[str, Any] = {
            "room": host.room,
            "room_type": host.room_type,
            "adults": 1,
            "sharers": party,
        }
        sharer = self.book(host.arrival, (host.departure - host.arrival).days, rate, **same_room | details)
        for member in party:
            self.amend(member, sharers=(*self.bookings[member].sharers, sharer.id))
        return sharer

    def amend(self, id: str, **details: Any) -> Booking:
        return self._record(self.bookings[id]._replace(modified_at=self.chain.now(), **details))

    def cancel(self, id: str, reason: str = "PLANS") -> Booking:
        return self.amend(id, status="cancelled", cancelled_on=self.today, cancellation_reason=reason)

    def reinstate(self, id: str) -> Booking:
        return self.amend(id, status="confirmed", cancelled_on=None, cancellation_reason=None)

    def check_in(self, id: str) -> Booking:
        return self.amend(id, status="checked_in")

    def check_out(self, id: str) -> Booking:
        return self.amend(id, status="checked_out")

    def no_show(self, id: str) -> Booking:
        return self.amend(id, status="no_show")

    def shorten(self, id: str, nights: int = 1) -> Booking:
        booking = self.bookings[id]
        left = max((booking.departure - booking.arrival).days - nights, 0)
        return self.amend(id, departure=booking.arrival + DAY * left, nights=booking.nights[: max(left, 1)])

    def extend(self, id: str, nights: int = 1) -> Booking:
        """Adds nights at the price of the last one."""
        booking = self.bookings[id]
        kept = booking.nights[: (booking.departure - booking.arrival).days]
        added = tuple(booking.nights[-1]._replace(day=booking.departure + DAY * n) for n in range(nights))
        return self.amend(id, departure=booking.departure + DAY * nights, nights=kept + added)

    def move(self, id: str, arrival: date) -> Booking:
        booking = self.bookings[id]
        shift = arrival - booking.arrival
        nights = tuple(night._replace(day=night.day + shift) for night in booking.nights)
        return self.amend(id, arrival=arrival, departure=booking.departure + shift, nights=nights)

    def reprice(self, id: str, day: date, rate: Amount) -> Booking:
        nights = {night.day: night for night in self.bookings[id].nights}
        nights[day] = nights[day]._replace(rate=Decimal(rate))
        return self.amend(id, nights=tuple(nights.values()))

    def work_the_desk(self) -> None:
        """Checks in everyone who is due by today, and checks out everyone who is due to leave."""
        today = self.today
        for id in list(self.bookings):
            if self.bookings[id].status == "confirmed" and self.bookings[id].arrival <= today:
                self.check_in(id)
            if self.bookings[id].status == "checked_in" and self.bookings[id].departure <= today:
                self.check_out(id)

    def _record(self, booking: Booking) -> Booking:
        with self.chain.lock:
            before, self.bookings[booking.id] = self.bookings.get(booking.id), booking
            self.versions.setdefault(booking.id, []).append(booking)
            self.chain.announce(Change("update" if before else "new", before, booking, booking.modified_at))
        return booking
