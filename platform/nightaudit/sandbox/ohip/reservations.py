"""How OHIP shows a booking: as a row of a search, and in full."""

import zlib
from collections.abc import Collection
from datetime import date
from decimal import Decimal

from nightaudit.sandbox.books import Hotel
from nightaudit.sandbox.ohip import profiles, rates
from nightaudit.sandbox.ohip.messages import Json, figure, present, stamp
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import ZERO, Booking

STATUSES = {
    "confirmed": "Reserved",
    "checked_in": "InHouse",
    "checked_out": "CheckedOut",
    "cancelled": "Cancelled",
    "no_show": "NoShow",
    "waitlist": "Waitlisted",
}
TEST_CARD = "4111111111111111"


def computed_status(booking: Booking, today: date) -> str:
    """It changes with the business date, while the reservation is not modified."""
    if booking.status == "confirmed" and booking.arrival == today:
        return "DueIn"
    if booking.status == "checked_in" and booking.departure == today:
        return "DueOut"
    return STATUSES[booking.status]


def id_list(booking: Booking, untidy: bool) -> list[Json]:
    ids = [{"id": booking.id, "type": "Reservation"}, {"id": booking.confirmation, "type": "Confirmation"}]
    return [{"id": f"CRS{booking.id}", "type": "ExternalReference"}, *ids[::-1]] if untidy else ids


def account_id(name: str) -> str:
    """The profile id of a company, an agent or a group."""
    return str(900_000_000 + zlib.crc32(name.encode()) % 100_000_000)


def search_row(hotel: Hotel, booking: Booking, today: date, fetch: Collection[str], switches: Switches) -> Json:
    untidy = switches.is_untidy(booking.id)

    def money(amount: Decimal) -> Json | None:
        return None if booking.rate_suppressed else {"amount": figure(amount, untidy), "currencyCode": hotel.currency}

    stay = {
        "arrivalDate": booking.arrival,
        "departureDate": booking.departure,
        "adultCount": str(booking.adults) if untidy else booking.adults,
        "childCount": booking.children,
        "roomType": booking.room_type,
        "numberOfRooms": booking.rooms,
        "roomNumber" if untidy else "roomId": booking.room,
        "ratePlanCode": booking.rate_code,
        "rateAmount": money(booking.nights[0].rate),
        "totalAmount": money(sum((night.rate + night.other for night in booking.nights), ZERO)),
        "rateSuppressed": booking.rate_suppressed,
        "bookingChannelCode": booking.channel,
        "marketCode": booking.market,
        "sourceOfBusiness" if untidy else "sourceCode": booking.source,
        "promotion": booking.promo and {"promotionCode": booking.promo},
        "pseudoRoom": booking.pseudo,
    }
    row = _header(hotel, booking, untidy) | {
        "computedReservationStatus": computed_status(booking, today),
        "hotelName": hotel.name,
        "roomStay": present(stay),
        "reservationGuest": profiles.in_brief(hotel.chain.guests[booking.guest_id]),
        "sharedGuests": [_sharer(hotel, hotel.bookings[id]) for id in booking.sharers],
        "attachedProfiles": _attached_profiles(booking),
        "reservationPaymentMethod": _payment_method(hotel, booking),
    }
    if "CancellationInfo" in fetch:
        row["cancellationInfo"] = _cancellation(booking)
    if "RevenuesAndBalances" in fetch:
        posted = [night for night in booking.nights if booking.is_live and night.day < today]
        revenues = {
            "roomRevenue": money(sum((night.rate for night in posted), ZERO)),
            "foodAndBevRevenue": money(sum((night.food for night in posted), ZERO)),
            "otherRevenue": money(sum((night.other for night in posted), ZERO)),
        }
        row["revenuesAndBalances"] = present(revenues)
    return present(row)


def in_full(hotel: Hotel, booking: Booking, fetch: Collection[str], switches: Switches) -> Json:
    untidy = switches.is_untidy(booking.id)
    guest = hotel.chain.guests[booking.guest_id]
    room = {
        "roomType": booking.room_type,
        "roomId": booking.room,
        "ratePlanCode": booking.rate_code,
        "marketCode": booking.market,
        "sourceCode": booking.source,
        "numberOfUnits": booking.rooms,
        "pseudoRoom": booking.pseudo,
        "suppressRate": booking.rate_suppressed,
    }
    room_rates = []
    for night in booking.nights:
        span = {"start": night.day, "end": night.day}
        base = {"amountBeforeTax": figure(night.rate, untidy), "currencyCode": hotel.currency}
        price = None if booking.rate_suppressed else {"rate": [{"base": base, **span}]}
        room_rates.append(present(room | span | {"rates": price}))
    whole = _header(hotel, booking, untidy) | {
        "roomStay": {
            "arrivalDate": booking.arrival,
            "departureDate": booking.departure,
            "guestCounts": {"adults": booking.adults, "children": booking.children},
            "roomRates": room_rates,
        },
        "reservationGuests": [{"profileInfo": profiles.listed(guest, (), untidy=False), "primary": True}],
        "cancellation": _cancellation(booking),
    }
    if "ReservationPaymentMethods" in fetch:
        whole["reservationPaymentMethods"] = [_payment_method(hotel, booking)]
    if "RateInfoDetails" in fetch or "DailySummary" in fetch:
        whole["rateSummary"] = rates.summary(hotel, booking, booking.nights, untidy)
    return present(whole)


def _header(hotel: Hotel, booking: Booking, untidy: bool) -> Json:
    return {
        "reservationIdList": id_list(booking, untidy),
        "hotelId": hotel.id,
        "reservationStatus": STATUSES[booking.status],
        "createDateTime": stamp(hotel.local(booking.created_at)),
        "lastModifyDateTime": stamp(hotel.local(booking.modified_at)),
    }


def _cancellation(booking: Booking) -> Json | None:
    return present({"code": booking.cancellation_reason, "date": booking.cancelled_on}) or None


def _sharer(hotel: Hotel, booking: Booking) -> Json:
    guest = hotel.chain.guests[booking.guest_id]
    return present(
        {
            "profileId": {"id": guest.id, "type": "Profile"},
            "firstName": guest.first_name,
            "lastName": guest.last_name,
        }
    )


def _attached_profiles(booking: Booking) -> list[Json]:
    accounts = {"TravelAgent": booking.agent, "Group": booking.group, "Company": booking.company}
    return [
        {
            "name": name,
            "profileIdList": [{"id": account_id(name), "type": "Profile"}],
            "reservationProfileType": kind,
        }
        for kind, name in accounts.items()
        if name
    ]


def _payment_method(hotel: Hotel, booking: Booking) -> Json:
    if booking.company or booking.pseudo:
        return {"paymentMethod": "DB"}
    card = {
        "cardNumber": TEST_CARD,
        "cardNumberMasked": f"XXXXXXXXXXXX{TEST_CARD[-4:]}",
        "expirationDate": date(booking.departure.year + 2, 12, 31),
        "cardHolderName": hotel.chain.guests[booking.guest_id].last_name,
    }
    return {"paymentMethod": "VA", "paymentCard": card}
