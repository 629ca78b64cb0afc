"""Finds bookings by date without reading the whole book."""

from collections import defaultdict
from datetime import date
from typing import Literal, get_args

from nightaudit.sandbox.books import Chain, Hotel
from nightaudit.sandbox.records import Booking, Change

DateField = Literal["arrival", "departure", "booked_on", "cancelled_on"]
FIELDS = get_args(DateField)


class DateIndex:
    def __init__(self, chain: Chain) -> None:
        self._ids: dict[tuple[str, str], dict[date, set[str]]] = defaultdict(lambda: defaultdict(set))
        with chain.lock:
            for hotel in chain.hotels.values():
                for booking in hotel.bookings.values():
                    self._file(None, booking)
            chain.listeners.append(self._follow)

    def between(self, hotel: Hotel, field: DateField, first: date | None, last: date | None) -> set[str]:
        first, last = first or date.min, last or date.max
        return set().union(*(ids for day, ids in self._ids[hotel.id, field].items() if first <= day <= last))

    def _follow(self, change: Change) -> None:
        if isinstance(change.after, Booking):
            self._file(change.before, change.after)

    def _file(self, before: object, after: Booking) -> None:
        for field in FIELDS:
            old, new = getattr(before, field, None), getattr(after, field)
            if old != new:
                days = self._ids[after.hotel_id, field]
                if old:
                    days[old].discard(after.id)
                if new:
                    days[new].add(after.id)
