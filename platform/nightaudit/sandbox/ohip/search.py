"""The reservation search, with its cap and its paging quirks, and the read of one reservation."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from random import Random
from typing import Any

from nightaudit.sandbox.books import Hotel
from nightaudit.sandbox.ohip import reservations
from nightaudit.sandbox.ohip.index import DateField, DateIndex
from nightaudit.sandbox.ohip.messages import Criteria, Json, Refusal, Reply, Request, nothing_found
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import Booking

# Each filter is a first and a last day. OHIP has no `createdOnEndDate`: the start date selects one day.
DATE_FILTERS: tuple[tuple[DateField, str, str], ...] = (
    ("arrival", "arrivalStartDate", "arrivalEndDate"),
    ("departure", "departureStartDate", "departureEndDate"),
    ("departure", "stayOnStartDate", ""),
    ("booked_on", "createdOnStartDate", "createdOnStartDate"),
    ("cancelled_on", "cancelledOn", "cancelledOn"),
)
PARAMETERS = {
    *(name for _, *names in DATE_FILTERS for name in names if name),
    *("limit", "offset", "orderBy", "sortOrder", "fetchInstructions", "searchType", "stayDate"),
    *("reservationIdList", "confirmationNumberList", "profileId", "reservationStatuses"),
    *("recentlyAccessed", "excludePseudoRoomReservations"),
}
FETCH_INSTRUCTIONS = (
    *("Reservation", "ReservationID", "Indicators", "Deposits", "RevenuesAndBalances", "GuestServiceStatus"),
    *("MasterInfo", "CancellationInfo", "BlockReservations", "TaxType", "GuestDeviceNotification"),
    *("RoomAssignedByAI", "SwapShiftRooms", "ReservationPreferences", "FiscalInfo", "CommissionsInfo"),
    *("DepartureReservationInfo", "MultipleMemberships", "FetchChildAges", "OffshoreRates"),
)
# The filter has no value for Reserved, so asking for every status loses the future book.
STATUS_FILTERS = {
    "Cancelled": ("Cancelled",),
    "CheckedOut": ("CheckedOut",),
    "CheckedIn": ("InHouse", "DueOut"),
    "InHouse": ("InHouse", "DueOut"),
    "DueIn": ("DueIn",),
    "DueOut": ("DueOut",),
    "NoShow": ("NoShow",),
    "WaitList": ("Waitlisted",),
}
SEARCH_TYPES: dict[str, Callable[[Booking, date], bool]] = {
    "Any": lambda booking, day: True,
    "Arrival": lambda booking, day: booking.status == "confirmed" and booking.arrival == day,
    "Departure": lambda booking, day: booking.status == "checked_in" and booking.departure == day,
    "InHouse": lambda booking, day: booking.status == "checked_in",
    "CheckedOut": lambda booking, day: booking.status == "checked_out",
    "Cancellation": lambda booking, day: booking.status == "cancelled",
    "NoShow": lambda booking, day: booking.status == "no_show",
    "WaitList": lambda booking, day: booking.status == "waitlist",
}
# None of the orders is unique, so rows that tie may change places between pages.
ORDERS: dict[str, Callable[[Hotel, Booking], Any]] = {
    "ArrivalDate": lambda hotel, booking: booking.arrival,
    "DepartureDate": lambda hotel, booking: booking.departure,
    "GuestSurname": lambda hotel, booking: hotel.chain.guests[booking.guest_id].last_name,
    "Nights": lambda hotel, booking: booking.departure - booking.arrival,
    "RateAmount": lambda hotel, booking: booking.nights[0].rate,
    "RateCode": lambda hotel, booking: booking.rate_code,
    "Room": lambda hotel, booking: booking.room or "",
    "RoomType": lambda hotel, booking: booking.room_type,
}


class Search:
    def __init__(self, index: DateIndex) -> None:
        self._index = index
        self._random = Random(0)
        self._opened: deque[str] = deque(maxlen=20)

    def find(self, request: Request, hotel: Hotel, switches: Switches) -> Reply:
        criteria = Criteria.of(request, PARAMETERS)
        fetch = criteria.all("fetchInstructions", FETCH_INSTRUCTIONS)
        limit, offset = criteria.limit(default=20, maximum=200), criteria.number("offset", 0)
        found = self._matching(criteria, hotel, switches)
        if len(found) > switches.search_cap and offset >= switches.search_cap and switches.past_cap == "error":
            raise Refusal(400, "The search returns too many records. Narrow it.", "OPERAWS-ODE09998")
        self._sort(found, criteria, hotel, switches)
        page = found[: switches.search_cap][offset : offset + limit]
        if not page and switches.empty_status != 200:
            return nothing_found(switches)
        total = min(len(found), switches.search_cap) if switches.total_is_capped else len(found)
        today = hotel.today
        rows = [reservations.search_row(hotel, booking, today, fetch, switches) for booking in page]
        return Reply(200, {"reservations": _paged(rows, offset, limit, total, switches)})

    def open(self, request: Request, hotel: Hotel, switches: Switches) -> Reply:
        criteria = Criteria.of(request)
        if (booking := hotel.bookings.get(request.params["reservationId"])) is None:
            return nothing_found(switches)
        if criteria.flag("markAsRecentlyAccessed"):
            self._opened.append(booking.id)
        whole = reservations.in_full(hotel, booking, criteria.all("fetchInstructions"), switches)
        return Reply(200, {"reservations": {"reservation": [whole]}})

    def _candidates(self, criteria: Criteria, hotel: Hotel, switches: Switches) -> Iterable[Booking]:
        narrowed = [
            self._index.between(hotel, field, criteria.day(first), criteria.day(last))
            for field, first, last in DATE_FILTERS
            if criteria.day(first) or criteria.day(last)
        ]
        if ids := criteria.all("reservationIdList"):
            if len(ids) > switches.id_batch:
                raise Refusal(400, f"At most {switches.id_batch} ids may be given.", "OPERAWS-ODE09998")
            narrowed.append(set(ids))
        if criteria.flag("recentlyAccessed") and switches.recently_accessed == "opened":
            narrowed.append(set(self._opened))
        if not narrowed:
            return hotel.bookings.values()
        return [hotel.bookings[id] for id in sorted(set.intersection(*narrowed)) if id in hotel.bookings]

    def _matching(self, criteria: Criteria, hotel: Hotel, switches: Switches) -> list[Booking]:
        today = hotel.today
        search_type, day = criteria.text("searchType", SEARCH_TYPES), criteria.day("stayDate") or today
        asked = criteria.all("reservationStatuses", STATUS_FILTERS)
        statuses = {status for name in asked for status in STATUS_FILTERS[name]}
        confirmations, guest_id = set(criteria.all("confirmationNumberList")), criteria.text("profileId")
        without_pseudo = criteria.flag("excludePseudoRoomReservations")
        is_of_type = SEARCH_TYPES[search_type or "Any"]
        shows_cancelled = (
            switches.cancelled_in_search == "always"
            or (switches.cancelled_in_search == "with_search_type_any" and search_type == "Any")
            or search_type == "Cancellation"
            or bool(statuses or confirmations or criteria.all("reservationIdList") or criteria.day("cancelledOn"))
        )
        return [
            booking
            for booking in self._candidates(criteria, hotel, switches)
            if (shows_cancelled or booking.status != "cancelled")
            and is_of_type(booking, day)
            and (not statuses or reservations.computed_status(booking, today) in statuses)
            and (not confirmations or booking.confirmation in confirmations)
            and (not guest_id or booking.guest_id == guest_id)
            and not (without_pseudo and booking.pseudo)
        ]

    def _sort(self, found: list[Booking], criteria: Criteria, hotel: Hotel, switches: Switches) -> None:
        if switches.shuffle_ties:
            self._random.shuffle(found)
        descending = criteria.text("sortOrder", ("Asc", "Desc")) == "Desc"
        for name in reversed(criteria.all("orderBy", ORDERS) or ["ArrivalDate"]):
            found.sort(key=partial(ORDERS[name], hotel), reverse=descending)


def _paged(rows: list[Json], offset: int, limit: int, total: int, switches: Switches) -> Json:
    # `offset` is no echo: it is where the next page starts.
    paging: Json = {"totalPages": math.ceil(total / limit), "offset": offset + limit, "limit": limit}
    paging["totalResults"] = total
    if switches.untidy and total % 3 == 1:
        paging = {name: str(number) for name, number in paging.items()}
    # Oracle's own example promises more after the last row.
    if offset + len(rows) < total or (switches.untidy and rows and total % 10 == 3):
        paging["hasMore"] = True
    return {"reservationInfo": rows, **paging} if rows else paging
