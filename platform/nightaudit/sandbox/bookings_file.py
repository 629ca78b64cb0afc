"""Hotels from a file in the layout of the hotel booking demand data (Antonio, de Almeida and Nunes, 2019).

The file holds each booking's last state. Its life is rebuilt from that: made `lead_time` days before
arrival, then cancelled on its status date, or missed, or checked in and out.
"""

import calendar
import csv
import gzip
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nightaudit.clock import Clock, DateRange
from nightaudit.errors import NightauditError
from nightaudit.sandbox.books import DAY, Chain, Hotel

MONTHS = {name: number for number, name in enumerate(calendar.month_name) if name}
FIRST_BOOKING_ID = 1_000_000
LONGEST_STAY = 3660
REQUIRED = (
    *("hotel", "lead_time", "arrival_date_year", "arrival_date_month", "arrival_date_day_of_month"),
    *("stays_in_weekend_nights", "stays_in_week_nights", "adr"),
    *("reservation_status", "reservation_status_date"),
)


class Row(NamedTuple):
    number: int
    hotel: str
    booked_on: date
    arrival: date
    nights: int
    rate: Decimal
    outcome: str
    outcome_on: date
    adults: int
    children: int
    country: str | None
    market: str
    channel: str
    room_type: str
    agent: str | None
    company: str | None


def chain_from_file(path: Path, clock: Clock, arrivals: DateRange | None = None, every: int = 1) -> Chain:
    """The file's hotels as they stood at the clock's time. `arrivals` and `every` take a slice of it."""
    chain = Chain(clock)
    occupied: dict[str, Counter[date]] = defaultdict(Counter)
    for row in read_rows(path):
        if row.number % every or (arrivals is not None and row.arrival not in arrivals):
            continue
        id = _hotel_id(row.hotel)
        hotel = chain.hotels.get(id) or chain.add_hotel(
            id, name=row.hotel, timezone="Europe/Lisbon", currency="EUR", tax_rate=Decimal("0.06")
        )
        chain.schedule(hotel.at(row.booked_on, 8 + row.number % 3600 / 900), _book, hotel, row)
        if row.outcome == "Check-Out":
            occupied[id].update(row.arrival + DAY * n for n in range(row.nights))
    if not chain.hotels:
        raise NightauditError(f"{path} holds no bookings.")
    for id, hotel in chain.hotels.items():
        hotel.rooms = max(occupied[id].values(), default=1)  # The file gives no capacity.
    chain.catch_up()
    return chain


def read_rows(path: Path) -> Iterator[Row]:
    """The bookings, numbered from 1. Rows that repeat one another are different bookings."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or []]
            if missing := [name for name in REQUIRED if name not in reader.fieldnames]:
                raise NightauditError(f"{path} lacks the columns {', '.join(missing)}.")
            for number, cells in enumerate(reader, start=1):
                try:
                    yield _row(number, cells)
                except (ValueError, ArithmeticError) as error:
                    raise NightauditError(f"{path}, line {reader.line_num}: {error}.") from None
    except (OSError, EOFError, UnicodeError, csv.Error, zlib.error) as error:
        raise NightauditError(f"Cannot read the bookings file {path}: {error}") from None


def _row(number: int, cells: dict[str, str]) -> Row:
    def text(column: str) -> str | None:
        value = cells.get(column, "").strip()
        return None if value in ("", "NULL", "NA") else sys.intern(value)

    def whole(column: str, default: str = "") -> int:
        if not (value := text(column) or default).isdecimal():
            raise ValueError(f"{column} must be a whole number")
        return int(value)

    if cells["arrival_date_month"] not in MONTHS:
        raise ValueError("arrival_date_month must be the English name of a month")
    if cells["reservation_status"] not in ("Check-Out", "Canceled", "No-Show"):
        raise ValueError("reservation_status must be Check-Out, Canceled or No-Show")
    if not re.fullmatch(r"-?\d{1,12}(\.\d+)?", cells["adr"]):
        raise ValueError("adr must be an amount")
    if (nights := whole("stays_in_weekend_nights") + whole("stays_in_week_nights")) > LONGEST_STAY:
        raise ValueError(f"a stay may have at most {LONGEST_STAY} nights")
    month = MONTHS[cells["arrival_date_month"]]
    arrival = date(whole("arrival_date_year"), month, whole("arrival_date_day_of_month"))
    return Row(
        number=number,
        hotel=text("hotel") or "Hotel",
        booked_on=arrival - DAY * whole("lead_time"),
        arrival=arrival,
        nights=nights,
        rate=Decimal(cells["adr"]),
        outcome=sys.intern(cells["reservation_status"]),
        outcome_on=date.fromisoformat(cells["reservation_status_date"]),
        adults=whole("adults", "0"),
        children=whole("children", "0") + whole("babies", "0"),
        country=text("country"),
        market=text("market_segment") or "Undefined",
        channel=text("distribution_channel") or "Undefined",
        room_type=text("assigned_room_type") or "A",
        agent=text("agent"),
        company=text("company"),
    )


@cache
def _hotel_id(name: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", name.upper().removesuffix(" HOTEL"))[:20] or "HOTEL"


def _book(hotel: Hotel, row: Row) -> None:
    # The file is anonymous, so each booking gets a profile that holds only its country.
    guest = hotel.chain.add_guest(last_name=f"Guest {row.number}", nationality=row.country)
    id = hotel.book(
        row.arrival,
        row.nights,
        row.rate,
        id=str(FIRST_BOOKING_ID + row.number),
        guest_id=guest.id,
        adults=row.adults,
        children=row.children,
        room_type=row.room_type,
        market=row.market,
        source=row.channel,
        channel=row.channel,
        agent=row.agent and f"Agent {row.agent}",
        company=row.company and f"Company {row.company}",
    ).id
    schedule = hotel.chain.schedule
    if row.outcome == "Canceled":
        schedule(hotel.at(max(row.outcome_on, row.booked_on), 13), hotel.cancel, id)
    elif row.outcome == "No-Show":
        schedule(hotel.at(row.arrival, 23.5), hotel.no_show, id)
    else:
        schedule(hotel.at(row.arrival, 15), hotel.check_in, id)
        schedule(hotel.at(row.arrival + DAY * row.nights, 11 if row.nights else 18), hotel.check_out, id)
