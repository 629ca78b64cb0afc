"""What Processed should hold, worked out from the sandbox's books alone, and where it does not."""

from collections import defaultdict
from datetime import date

from nightaudit.sandbox.books import Chain, Hotel
from nightaudit.sandbox.records import Booking

# Each column, and the field of a booking that it must equal.
HEADER = {
    "confirmation_number": "confirmation",
    "status": "status",
    "booking_date": "booked_on",
    "check_in_date": "arrival",
    "check_out_date": "departure",
    "cancellation_date": "cancelled_on",
    "guests_adults": "adults",
    "stay_nights": "stay_nights",
    "total_room_rate_net": "room_revenue",
    "guest_id_og": "guest_id",
}
RESERVATIONS = f"""
    select res_id, property_id, res_id_og, {", ".join(HEADER)}
    from processed.reservations left join processed.guests using (guest_id)
"""
ROOMS = """
    select res_id, room_stay_date, room_count, booked_rate_net,
        room_stay_date_rate_net, room_stay_date_fnb_net, room_stay_date_other_net
    from processed.rooms
"""
GUESTS = "select guest_id_og, last_name, email, consent_email, is_anonymized from processed.guests"


def wrong_reservations(home, chain: Chain, since: date = date.min) -> dict[str, str]:
    """For each stay that ends on or after `since` and is wrong in the lake, what is wrong with it."""
    nights = defaultdict(dict)
    for res_id, day, *figures in home.rows(ROOMS):
        nights[res_id][day] = tuple(figures)
    held = {(hotel_id, id): (res_id, header) for res_id, hotel_id, id, *header in home.rows(RESERVATIONS)}
    has_postings = home.settings.opera.bulk_external_system is not None
    wrong = {}
    for hotel in chain.hotels.values():
        for booking in hotel.bookings.values():
            res_id, header = held.pop((hotel.id, booking.id), (None, [None] * len(HEADER)))
            found = dict(zip(HEADER, header, strict=True)) | nights[res_id]
            due = {name: getattr(booking, field) for name, field in HEADER.items()}
            due |= _nights(hotel, booking, has_postings)
            if booking.departure >= since and found != due:
                first = next(key for key in due | found if found.get(key) != due.get(key))
                wrong[booking.id] = f"{first} is {found.get(first)} in the lake and {due.get(first)} in the books"
    return wrong | {id: "only in the lake" for _, id in held}


def wrong_guests(home, chain: Chain) -> dict[str, str]:
    held = {id: tuple(details) for id, *details in home.rows(GUESTS)}
    wrong = {}
    for id in {booking.guest_id for hotel in chain.hotels.values() for booking in hotel.bookings.values()}:
        guest, found = chain.guests[id], held.get(id)
        if guest.anonymised:
            is_right = found is not None and found[1] is None and not found[2] and found[3]
        else:
            is_right = found == (guest.last_name, guest.email, guest.allow_email, False)
        if not is_right:
            wrong[id] = f"the lake has {found}, the books {guest}"
    return wrong


def _nights(hotel: Hotel, booking: Booking, has_postings: bool) -> dict[date, tuple]:
    rows, today = {booking.departure: (0, 0, 0, 0, 0)}, hotel.today
    for night in booking.nights:
        sharers = [hotel.bookings[id] for id in booking.sharers if id < booking.id]
        is_counted = not any(other.is_live and other.arrival <= night.day < other.departure for other in sharers)
        food = night.food if has_postings and night.day < today else 0
        earned = (night.rate, food, night.other) if booking.is_live else (0, 0, 0)
        rows[night.day] = (booking.rooms if booking.stay_nights and is_counted else 0, night.rate, *earned)
    return rows
