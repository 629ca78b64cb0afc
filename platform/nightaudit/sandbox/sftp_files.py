"""Writes a hotel's books as Athenaeum's two daily files.

The names of the bookings file's first 27 columns are documented. All other names are invented.
"""

import csv
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path

from nightaudit.clock import DateRange
from nightaudit.sandbox.books import DAY, Hotel
from nightaudit.sandbox.records import Booking, Guest, Night

Line = dict[str, object]

BOOKING_COLUMNS = [
    *("CONFIRMATIONNUMBER", "STATUSCODE", "ARRIVALDATE", "DEPARTUREDATE", "RESVDATE", "UPDATEDON", "PROFILEID"),
    *("NATIONALITY", "VIPLEVEL", "ADDRESS", "CITY", "STATE", "POSTALCODE", "COUNTRY", "PHONETYPE", "PHONENUMBER"),
    *("MOBILECOUNTRYCODE", "MOBILENUMBER", "EMAILTYPE", "EMAILADD", "THIRDPARTYCONF", "COMPANYNAME", "TANAME1"),
    *("MARKETSEGMENT", "GROUPNAME", "ADULTS", "CHILDREN", "NUMBEROFROOMS", "SHAREID", "ROOMTYPE", "PROPERTYCODE"),
    *("TITLE", "LANGUAGE", "PROMOCODE", "CANCELREASON", "NIGHTS", "GUARANTEE", "UPDATEDBY"),
    *(f"USERFIELD{number}" for number in range(1, 11)),
]
REVENUE_COLUMNS = [
    *("TRANSACTIONID", "CONFIRMATIONNUMBER", "BUSINESSDATE", "TRANSACTIONTYPE", "NETAMOUNT", "ISFUTURE"),
    *("PROFILEID", "FIRSTNAME", "LASTNAME", "ROOMNUMBER", "ROOMTYPE", "RATECODE", "SOURCECODE", "CHANNEL"),
    *("PROPERTYCODE", "CURRENCY", "MARKETSEGMENT", "FOLIO"),
    *(f"USERFIELD{number}" for number in range(1, 25)),
]
STATUS_CODES = {
    "confirmed": "CONFIRMED",
    "checked_in": "CHKIN",
    "checked_out": "CHKOUT",
    "cancelled": "CANCELED",
    "no_show": "NOSHOW",
    "waitlist": "WAITLIST",
}
DATE = "%d/%m/%Y"
PENNY = Decimal("0.01")


def bookings_path(root: Path, hotel_id: str, day: date) -> Path:
    return root / hotel_id / f"{hotel_id}dailyBookings" / f"{hotel_id}_dailyBookings_{day:%Y%m%d}.csv"


def revenue_path(root: Path, hotel_id: str, day: date) -> Path:
    return root / hotel_id / f"{hotel_id}dailyRevenue" / f"{hotel_id}_dailyRevenue_{day:%Y%m%d}.csv"


def write_daily_files(
    hotel: Hotel, root: Path, days: DateRange, *, opening: bool = True, snapshots: bool = False
) -> None:
    """Each day's files, as they would have been written at its night audit.

    They hold the bookings that changed that day or, as `snapshots`, also every booking that has not yet left. An
    `opening` file, the first of all, is always a snapshot.
    """
    changes: dict[date, dict[str, Booking]] = defaultdict(dict)
    for versions in hotel.versions.values():
        for version in versions:
            changes[max(hotel.business_date(version.modified_at), days.start - DAY)][version.id] = version
    open_bookings = changes[days.start - DAY]
    for day in days:
        open_bookings = {id: each for id, each in open_bookings.items() if each.departure >= day} | changes[day]
        sent = open_bookings if snapshots or (opening and day == days.start) else changes[day]
        written_at = min(hotel.at(day + DAY, 4.25), hotel.chain.now()).timestamp()
        bookings = (_booking_line(hotel, booking) for booking in sent.values())
        revenue = _revenue_lines(hotel, day, open_bookings.values(), sent.values())
        _write(bookings_path(root, hotel.id, day), BOOKING_COLUMNS, bookings, written_at)
        _write(revenue_path(root, hotel.id, day), REVENUE_COLUMNS, revenue, written_at)


def _write(path: Path, columns: list[str], lines: Iterable[Line], written_at: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="|")
        writer.writerow(columns)
        writer.writerows(map(line.get, columns) for line in lines)
    os.utime(draft, (written_at, written_at))
    draft.replace(path)


def _guest(hotel: Hotel, booking: Booking) -> Guest:
    return hotel.chain.guests.get(booking.guest_id) or Guest(booking.guest_id, booking.created_at, booking.created_at)


def _booking_line(hotel: Hotel, booking: Booking) -> Line:
    guest = _guest(hotel, booking)
    return {
        "CONFIRMATIONNUMBER": booking.confirmation,
        "STATUSCODE": STATUS_CODES[booking.status],
        "ARRIVALDATE": f"{booking.arrival:{DATE}}",
        "DEPARTUREDATE": f"{booking.departure:{DATE}}",
        "RESVDATE": f"{booking.booked_on:{DATE}}",
        "UPDATEDON": f"{hotel.local(booking.modified_at):{DATE} %H:%M:%S}",
        "PROFILEID": guest.id,
        "NATIONALITY": guest.nationality,
        "VIPLEVEL": guest.vip,
        "ADDRESS": guest.address_line,
        "CITY": guest.city,
        "POSTALCODE": guest.postal_code,
        "COUNTRY": guest.country,
        "PHONETYPE": guest.phone and "HOME",
        "PHONENUMBER": guest.phone,
        "EMAILTYPE": guest.email and "PERSONAL",
        "EMAILADD": guest.email,
        "THIRDPARTYCONF": booking.agent and f"TA{booking.id}",
        "COMPANYNAME": booking.company,
        "TANAME1": booking.agent,
        "MARKETSEGMENT": booking.market,
        "GROUPNAME": booking.group,
        "ADULTS": booking.adults,
        "CHILDREN": booking.children,
        "NUMBEROFROOMS": booking.rooms,
        "SHAREID": min(booking.id, *booking.sharers) if booking.sharers else None,
        "ROOMTYPE": booking.room_type,
        "PROPERTYCODE": hotel.id,
        "TITLE": guest.title,
        "LANGUAGE": guest.language,
        "PROMOCODE": booking.promo,
        "CANCELREASON": booking.cancellation_reason,
        "NIGHTS": (booking.departure - booking.arrival).days,
        "GUARANTEE": "COMPANY" if booking.company else "CARD",
        "UPDATEDBY": "FRONTDESK",
    }


def _revenue_lines(hotel: Hotel, day: date, bookings: Iterable[Booking], sent: Iterable[Booking]) -> Iterator[Line]:
    for booking in bookings:
        if booking.status in ("checked_in", "checked_out"):
            for night in (night for night in booking.nights if night.day == day):
                tax = _gross(hotel, [night]) - sum(night[1:])
                yield from _transactions(hotel, booking, day, _charges(night) | {"Tax": tax}, "N")
            if booking.departure == day:
                yield from _transactions(hotel, booking, day, {"Payment": -_gross(hotel, booking.nights)}, "N")
    for booking in (booking for booking in sent if booking.is_live):
        for night in (night for night in booking.nights if night.day > day):
            yield from _transactions(hotel, booking, night.day, _charges(night), "Y")


def _charges(night: Night) -> dict[str, Decimal]:
    extras = {"F&B": night.food, "Other": night.other}
    return {"Room": night.rate} | {kind: amount for kind, amount in extras.items() if amount}


def _gross(hotel: Hotel, nights: Iterable[Night]) -> Decimal:
    return sum(((sum(night[1:]) * (1 + hotel.tax_rate)).quantize(PENNY) for night in nights), Decimal(0))


def _transactions(
    hotel: Hotel, booking: Booking, day: date, amounts: dict[str, Decimal], future: str
) -> Iterator[Line]:
    guest = _guest(hotel, booking)
    for kind, amount in amounts.items():
        yield {
            "TRANSACTIONID": f"{booking.id}-{day:%y%m%d}-{kind[0]}",
            "CONFIRMATIONNUMBER": booking.confirmation,
            "BUSINESSDATE": f"{day:{DATE}}",
            "TRANSACTIONTYPE": kind,
            "NETAMOUNT": amount,
            "ISFUTURE": future,
            "PROFILEID": guest.id,
            "FIRSTNAME": guest.first_name,
            "LASTNAME": guest.last_name,
            "ROOMNUMBER": booking.room,
            "ROOMTYPE": booking.room_type,
            "RATECODE": booking.rate_code,
            "SOURCECODE": booking.source,
            "CHANNEL": booking.channel,
            "PROPERTYCODE": hotel.id,
            "CURRENCY": hotel.currency,
            "MARKETSEGMENT": booking.market,
            "FOLIO": booking.id,
        }
