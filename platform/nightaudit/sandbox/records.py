"""What a hotel writes down. Records never change: a change makes a new version."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal, NamedTuple

Status = Literal["confirmed", "checked_in", "checked_out", "cancelled", "no_show", "waitlist"]
LIVE = ("confirmed", "checked_in", "checked_out")
ZERO = Decimal(0)


class Night(NamedTuple):
    """What one date of a stay earns, without tax, for all of the booking's rooms."""

    day: date
    rate: Decimal
    food: Decimal = ZERO
    other: Decimal = ZERO


class Booking(NamedTuple):
    id: str
    confirmation: str
    hotel_id: str
    guest_id: str
    arrival: date
    departure: date
    nights: tuple[Night, ...]  # Day use has no night to sleep, but one entry here for its price.
    booked_on: date
    created_at: datetime
    modified_at: datetime
    status: Status = "confirmed"
    rooms: int = 1
    adults: int = 2
    children: int = 0
    room: str | None = None
    room_type: str = "STD"
    rate_code: str = "BAR"
    market: str = "LEISURE"
    source: str = "DIRECT"
    channel: str = "WEB"
    company: str | None = None
    agent: str | None = None
    group: str | None = None
    promo: str | None = None
    pseudo: bool = False
    rate_suppressed: bool = False
    sharers: tuple[str, ...] = ()
    cancelled_on: date | None = None
    cancellation_reason: str | None = None

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def stay_nights(self) -> int:
        return (self.departure - self.arrival).days if self.is_live and not self.pseudo else 0

    @property
    def room_revenue(self) -> Decimal:
        return sum((night.rate for night in self.nights), ZERO) if self.is_live else ZERO


class Guest(NamedTuple):
    id: str
    created_at: datetime
    modified_at: datetime
    last_name: str = "Guest"
    first_name: str | None = None
    title: str | None = None
    email: str | None = None
    phone: str | None = None
    birth_date: date | None = None
    nationality: str | None = None
    language: str | None = None
    address_line: str | None = None
    city: str | None = None
    postal_code: str | None = None
    country: str | None = None
    vip: str | None = None
    membership_number: str | None = None
    membership_level: str | None = None
    preferences: tuple[str, ...] = ()
    allow_email: bool = False
    allow_phone: bool = False
    allow_sms: bool = False
    allow_post: bool = False
    passport: str | None = None
    anonymised: bool = False
    person: int | None = None  # Equal on the duplicate profiles of one person. No interface reveals it.


class Change(NamedTuple):
    """One entry in the books. A merged profile is `before`, and the one that survives it `after`."""

    action: Literal["new", "update", "merge"]
    before: Booking | Guest | None
    after: Booking | Guest
    at: datetime
