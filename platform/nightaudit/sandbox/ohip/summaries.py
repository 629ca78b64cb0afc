"""How a dailySummary result shows a booking: in another vocabulary, without its guest, and without zeros."""

from datetime import date, datetime

from nightaudit.clock import DateRange
from nightaudit.sandbox.books import Hotel
from nightaudit.sandbox.ohip.messages import Json, present
from nightaudit.sandbox.ohip.rates import tax_on
from nightaudit.sandbox.ohip.reservations import account_id, id_list
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import ZERO, Booking, Night

STATUSES = {
    "confirmed": "RESERVED",
    "checked_in": "CHECKED IN",
    "checked_out": "CHECKED OUT",
    "cancelled": "CANCELLED",
    "no_show": "NO SHOW",
    "waitlist": "WAITLIST",
}


def summary_row(hotel: Hotel, booking: Booking, today: date, shown: DateRange, switches: Switches) -> Json:
    untidy = switches.is_untidy(booking.id)
    guest = hotel.chain.guests[booking.guest_id]
    row: Json = {
        "hotelId": hotel.id,
        "reservationIdList": id_list(booking, untidy),
        "resvStatus": STATUSES[booking.status],
        "sharedYn": "Y" if booking.sharers else "N",
        "sharersResvIdList": ",".join(booking.sharers),
        "arrival": _midnight(booking.arrival),
        "departure": _midnight(booking.departure),
        "checkedOutDate": _midnight(booking.departure) if booking.status == "checked_out" else None,
        "bookingDate": _midnight(booking.booked_on),
        "cancellationDate": booking.cancelled_on and _midnight(booking.cancelled_on),
        "cancellationReasonCode": booking.cancellation_reason,
        "createDateTime": booking.created_at.replace(tzinfo=None),
        "lastModifiedDate" if untidy else "lastModifiedDateTime": modified(hotel, booking, switches),
        "createdHotelDateTime": hotel.local(booking.created_at),
        "modifiedHotelDateTime": hotel.local(booking.modified_at),
        "origin_of_booking" if untidy else "bookingMedium": booking.channel,
        "noOfRooms": str(booking.rooms) if untidy else booking.rooms,
        "nationality": guest.nationality,
        "guestCountry": guest.country,
        "dailySummary": [
            _night(hotel, booking, night, today, untidy) for night in booking.nights if night.day in shown
        ],
    }
    for kind, name in {
        "travelAgent": booking.agent,
        "company": booking.company,
        "group": booking.group,
    }.items():
        if name:
            row |= {f"{kind}Id": {"id": account_id(name), "type": "Profile"}, f"{kind}Name": name}
    return present(row)


def modified(hotel: Hotel, booking: Booking, switches: Switches) -> datetime:
    """The time that the modified-date filter compares with."""
    is_local = switches.modified_times == "local"
    return hotel.local(booking.modified_at) if is_local else booking.modified_at.replace(tzinfo=None)


def _night(hotel: Hotel, booking: Booking, night: Night, today: date, untidy: bool) -> Json:
    amounts = {"rateAmount": ZERO if booking.rate_suppressed else night.rate}
    if booking.is_live:
        # Rooms and packages are forecast. Meals are known once posted, which does not modify the booking.
        food = night.food if night.day < today else ZERO
        total = night.rate + food + night.other
        amounts |= {"netRateAmount": night.rate, "roomRevenue": night.rate, "fbRevenue": food}
        amounts |= {"otherRevenue": night.other, "totalRevenue": total, "tax": tax_on(total, hotel)}
    row: Json = {
        "trxDate": _midnight(night.day),
        "rateCode": booking.rate_code,
        "marketCode": booking.market,
        "sourceCode": booking.source,
        "channel": booking.channel,
        "roomType": booking.room_type,
        "room": booking.room,
        "adults": booking.adults or None,
        "children": booking.children or None,
    }
    for name, amount in amounts.items():
        if amount:
            row |= {name: f"{amount:.12f}" if untidy else float(amount), f"{name}Currency": hotel.currency}
    return present(row)


def _midnight(day: date) -> str:
    return f"{day}T00:00:00"
