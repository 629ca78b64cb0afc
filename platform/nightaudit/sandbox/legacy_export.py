"""Makes a sandbox hotel one that changed systems: its past becomes a legacy export, under other ids."""

import csv
import json
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

from nightaudit.config.legacy import DATASETS
from nightaudit.sandbox.books import DAY, Hotel
from nightaudit.sandbox.records import Booking, Guest

Row = dict[str, Any]


def migrate(hotel: Hotel, cutoff: date, folder: Path) -> str:
    """Exports what was booked before the cutoff, and leaves in the books what the new system would hold.

    Several hotels can share the folder. Returns the [legacy] section that reads it.
    """
    if cutoff >= hotel.today:
        raise ValueError("The cutoff must be a day that has closed.")
    # Nights that were slept are exported as they ended, and later ones as they stood on the eve of the move.
    exported = [
        then if min(then.arrival, hotel.bookings[then.id].arrival) >= cutoff else hotel.bookings[then.id]
        for then in hotel.as_of(cutoff - DAY)
    ]
    over = {each.id for each in exported if each.arrival < cutoff and each.departure <= cutoff}
    guests = sorted({each.guest_id for each in exported} & hotel.chain.guests.keys())
    files: dict[str, Iterable[Row]] = {
        "reservations": map(_reservation, exported),
        "rooms": (row for each in exported for row in _rooms(hotel, each)),
        "guests": (_guest(hotel.chain.guests[id]) for id in guests),
        "id_mapping": (_key(each) | {"opera_res_id": each.id} for each in exported if each.id not in over),
    }
    for name, rows in files.items():
        _write(folder / name / f"{hotel.id}.csv", rows)

    for booking in exported:
        if booking.id in over:
            del hotel.bookings[booking.id], hotel.versions[booking.id]
        else:
            _move(hotel, booking.id, cutoff)
    written = [name for name in DATASETS if (folder / name).exists()]
    return "[legacy]\n" + "".join(f"{name} = {json.dumps(str(folder / name))}\n" for name in written)


def _move(hotel: Hotel, id: str, cutoff: date) -> None:
    """Enters a booking in the new system on the eve of the cutoff. Some clerks enter only what is left of it."""
    entered = hotel.at(cutoff - DAY, 23)

    def anew(version: Booking) -> Booking:
        if int(id) % 2 and version.arrival < cutoff < version.departure:
            left = tuple(night for night in version.nights if night.day >= cutoff)
            version = version._replace(arrival=cutoff, nights=left)
        return version._replace(
            booked_on=cutoff - DAY, created_at=entered, modified_at=max(version.modified_at, entered)
        )

    versions = hotel.versions[id]
    earlier = sum(version.modified_at <= entered for version in versions)
    hotel.versions[id] = [anew(version) for version in versions[max(earlier - 1, 0) :]]
    hotel.bookings[id] = hotel.versions[id][-1]


def _key(booking: Booking) -> Row:
    return {"property_id": booking.hotel_id, "res_id_og": f"L{booking.id}"}


def _reservation(booking: Booking) -> Row:
    return _key(booking) | {
        "status": booking.status,
        "booking_date": booking.booked_on,
        "check_in_date": booking.arrival,
        "check_out_date": booking.departure,
        "cancellation_date": booking.cancelled_on,
        "guest_id_og": f"G{booking.guest_id}",
        "guests_adults": booking.adults,
        "guests_children": booking.children,
        "channel": booking.channel,
        "source": booking.source,
        "market_segment": booking.market,
        "travel_agent": booking.agent,
        "company": booking.company,
        "rooms_booked": booking.rooms,
        "room_pm": booking.pseudo,
    }


def _rooms(hotel: Hotel, booking: Booking) -> Iterator[Row]:
    ahead = [hotel.bookings[id] for id in booking.sharers if int(id) < int(booking.id) and id in hotel.bookings]
    for night in booking.nights:
        is_taken = any(each.is_live and each.arrival <= night.day < each.departure for each in ahead)
        yield _key(booking) | {
            "room_stay_date": night.day,
            "room_type": booking.room_type,
            "room_rate_code": booking.rate_code,
            "room_count": 0 if is_taken else booking.rooms,
            "room_stay_date_rate_net": night.rate,
            "room_stay_date_fnb_net": night.food,
            "room_stay_date_other_net": night.other,
        }


def _guest(guest: Guest) -> Row:
    return {
        "guest_id_og": f"G{guest.id}",
        "first_name": guest.first_name,
        "last_name": guest.last_name,
        "email": guest.email,
        "phone_number": guest.phone,
        "birth_date": guest.birth_date,
        "nationality": guest.nationality,
        "address_line": guest.address_line,
        "address_city": guest.city,
        "address_postal_code": guest.postal_code,
        "address_country": guest.country,
    }


def _write(path: Path, rows: Iterable[Row]) -> None:
    rows = iter(rows)
    if first := next(rows, None):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(first))
            writer.writeheader()
            writer.writerow(first)
            writer.writerows(rows)
