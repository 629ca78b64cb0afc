"""Finding reservations: by windows of dates that fit under the search cap, and by id."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from nightaudit.clock import DateRange
from nightaudit.opera import documents
from nightaudit.opera.client import Client
from nightaudit.opera.documents import day, dig, digest, id_of_type, objects, text
from nightaudit.opera.errors import CallError, TooManyRows
from nightaudit.opera.transport import Json

PAGE = 200
CAP = 1000  # rows that one search yields, however it is paged
ROWS_PER_WINDOW = 760  # four pages, with room for a day's bookings
IDS_PER_SEARCH = 100
READINGS = 4
FAILURES_PER_SEARCH = 3
EVER = DateRange(date(1970, 1, 1), date(2199, 12, 31))
NOT_LIVE = ("cancelled", "noshow", "waitlisted", "requested")
ANY_RESERVATION = {"searchType": "Any", "departureStartDate": str(EVER.start), "limit": 1}
CANCELLED_ONLY = {"reservationStatuses": ["Cancelled"]}

# A change of price shows in lastModifyDateTime. The rest is for two changes within one second.
_TERMS = ("arrivalDate", "departureDate", "numberOfRooms", "roomType", "ratePlanCode")


class Header:
    """A row of the search: a reservation without its nightly rates."""

    def __init__(self, row: Json) -> None:
        self.row = documents.without_cards_and_documents(row)
        self.digest = digest(self.row)
        self.own_id = id_of_type(objects(row, "reservationIdList"), "reservation")
        self.id = self.own_id or f"?{self.digest}"
        self.profile_id = text(row, "reservationGuest", "id")
        self.status = (text(row, "reservationStatus") or "").lower()

    @property
    def takes_a_room(self) -> bool:
        return self.status not in NOT_LIVE and (text(self.row, "roomStay", "pseudoRoom") or "").lower() != "true"

    @cached_property
    def dates(self) -> DateRange | None:
        arrival, departure = (day(self.row, "roomStay", key) for key in ("arrivalDate", "departureDate"))
        return DateRange(arrival, departure) if arrival and departure else None

    @cached_property
    def terms_digest(self) -> str:
        stay = self.row.get("roomStay")
        return digest(
            [self.row.get(key) for key in ("lastModifyDateTime", "reservationStatus")],
            [text(stay, key) for key in _TERMS],
            [text(stay, key, "amount") for key in ("rateAmount", "totalAmount")],
        )


@dataclass(frozen=True)
class Window:
    """The stays that arrive and depart on these days, and perhaps were created or cancelled on one."""

    arrivals: DateRange = EVER
    departures: DateRange = EVER
    filters: tuple[tuple[str, date], ...] = ()
    cancelled_only: bool = False

    @classmethod
    def overlapping(cls, days: DateRange) -> "Window":
        return cls(DateRange(EVER.start, days.end), DateRange(days.start, EVER.end))

    @property
    def criteria(self) -> Json:
        criteria: Json = {name: value.isoformat() for name, value in self.filters}
        for name, days in (("arrival", self.arrivals), ("departure", self.departures)):
            if days.start != EVER.start:
                criteria[f"{name}StartDate"] = days.start.isoformat()
            if days.end != EVER.end:
                criteria[f"{name}EndDate"] = days.end.isoformat()
        return criteria | CANCELLED_ONLY if self.cancelled_only else criteria

    @property
    def days_touched(self) -> DateRange:
        """The days that are not complete while this window is unread."""
        if self.filters:
            return DateRange(self.filters[0][1], self.filters[0][1])
        return DateRange(self.arrivals.start, self.departures.end)

    def halves(self) -> list["Window"]:
        """Cut by departure, then by arrival; none if both are one day. An open end is cut where stays thin out."""
        start, end = max(self.departures.start, self.arrivals.start), self.departures.end
        if start < end:
            cut = start + (end - start) // 2
            if end == EVER.end:
                latest = self.arrivals.end
                cut = min(cut, max(latest, start + timedelta(7)) if latest != EVER.end else start + timedelta(180))
            parts = DateRange(self.departures.start, cut), DateRange(cut + timedelta(1), end)
            return [replace(self, departures=part) for part in parts]
        start, end = self.arrivals.start, min(self.arrivals.end, self.departures.end)
        if start < end:
            cut = max(start + (end - start) // 2, end - timedelta(8 if start == EVER.start else len(EVER)))
            parts = DateRange(cut + timedelta(1), self.arrivals.end), DateRange(start, cut)
            return [replace(self, arrivals=part) for part in parts]
        return []

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.criteria.items())


def windows_from(first_departure: date, departures_expected: list[date]) -> list[Window]:
    """Windows cut beforehand to fit under the cap, since one that does not fit wastes a call."""
    expected = sorted(each for each in departures_expected if each in DateRange(first_departure, EVER.end))
    starts = sorted({first_departure, *expected[ROWS_PER_WINDOW::ROWS_PER_WINDOW]})
    ends = [start - timedelta(1) for start in starts[1:]] + [EVER.end]
    return [Window(departures=DateRange(start, end)) for start, end in zip(starts, ends, strict=True)]


@dataclass(frozen=True)
class _Page:
    headers: list[Header]
    total: int | None
    has_more: bool


class Search:
    """The searches of one hotel in one run."""

    def __init__(self, client: Client, hotel_id: str) -> None:
        self._client, self._hotel_id = client, hotel_id
        self._shows_cancelled = False
        self._has_answered = False
        self._ids_per_search = IDS_PER_SEARCH

    def within(self, windows: list[Window], unread: dict[Window, CallError]) -> Iterator[Header]:
        """Every reservation in the windows. A window that cannot be read in full is put in `unread`."""
        yield from self._sweep(windows, unread)
        if self._shows_cancelled:
            return
        # Oracle does not say whether a search includes cancellations. Until one has, they are asked for apart.
        if failure := next((error for error in unread.values() if not isinstance(error, TooManyRows)), None):
            unread.update(dict.fromkeys(windows, failure))
        else:
            yield from self._sweep([replace(each, cancelled_only=True) for each in windows], unread)

    def by_id(self, ids: Collection[str]) -> list[Header]:
        """Those of these reservations that OPERA still has."""
        found = self._look_up(sorted(ids), {})
        if not self._shows_cancelled:
            found |= self._look_up(sorted(set(ids) - found.keys()), CANCELLED_ONLY)
        return list(found.values())

    def count(self, window: Window) -> int:
        """About how many rows a window holds, for a call or a few."""
        page = self._page(window.criteria, limit=1)
        # Exactly the cap may mean that the total is capped too.
        if page.total == CAP and window.halves():
            return sum(map(self.count, window.halves()))
        return page.total or len(page.headers)

    def first(self, window: Window) -> Header | None:
        return next(iter(self._page(window.criteria, limit=1).headers), None)

    def finds_any(self, window: Window) -> bool:
        return bool(self.first(window) or self.first(replace(window, cancelled_only=True)))

    def _sweep(self, windows: list[Window], unread: dict[Window, CallError]) -> Iterator[Header]:
        waiting, width = list(windows), self._client.settings.workers
        while waiting:
            wave, waiting = waiting[:width], waiting[width:]
            halves = []
            for window, result in zip(wave, self._client.each(self._read, wave), strict=True):
                if isinstance(result, CallError):
                    unread[window] = result
                elif result is None:
                    halves += window.halves()
                else:
                    self._shows_cancelled |= not window.cancelled_only and "cancelled" in {
                        each.status for each in result
                    }
                    yield from result
            waiting = halves + waiting
            if len(unread) >= FAILURES_PER_SEARCH:
                unread.update(dict.fromkeys(waiting, next(iter(unread.values()))))
                return

    def _read(self, window: Window) -> list[Header] | None:
        """All of a window's rows, or None if it has to be halved."""
        found: dict[str, Header] = {}
        for reading in range(READINGS):
            # No order is unique, so rows can slip between pages. Each reading takes them from the other end.
            order = {"orderBy": ["GuestSurname"], "sortOrder": [("Asc", "Desc")[reading % 2]]} if reading else {}
            pages = self._pages(window.criteria | order)
            if pages is not None:
                found |= {header.id: header for page in pages for header in page.headers}
                rows = sum(len(page.headers) for page in pages)
                totals = {page.total or rows for page in pages if page.headers}
                if len(totals) <= 1 and len(found) >= max(totals, default=pages[0].total or 0):
                    return list(found.values())
            if window.halves() and (pages is None or len(pages) > 1):
                return None
            if pages is None:
                raise TooManyRows(f"it cannot be split further, and a search yields at most about {CAP:,} rows")
        raise CallError(f"it gave fewer rows than it counted, {READINGS} times over")

    def _pages(self, criteria: Json) -> list[_Page] | None:
        """None if the rows reach the cap."""
        pages: list[_Page] = []
        offset = 0  # counted here: the reply's own offset is no echo
        while offset < CAP:
            try:
                pages.append(page := self._page(criteria, offset=offset))
            except CallError as error:
                if offset and error.status == 400:  # a cap that is a little lower, met with an error
                    break
                raise
            offset += len(page.headers)
            if (page.total or 0) >= CAP:
                break
            # hasMore can be true on the last page.
            if offset < CAP and (not page.headers or (offset >= page.total if page.total else not page.has_more)):
                return pages
        return None

    def _page(self, criteria: Json, *, offset: int = 0, limit: int = PAGE) -> _Page:
        asked = criteria | {
            "searchType": "Any",
            "fetchInstructions": ["Reservation", "RevenuesAndBalances", "CancellationInfo"],
            "limit": limit,
            "offset": offset,
        }
        reply = self._ask(asked)
        # A gateway without this API answers 404 too, and must not pass for an empty hotel.
        if reply is None and not self._has_answered and self._ask(ANY_RESERVATION) is None:
            raise CallError("every search is answered with 404: check gateway_url and the property's id", status=404)
        self._has_answered = True
        reply = reply or {}
        rows = documents.listed(reply, "reservations", "reservationInfo")
        total = text(reply, "reservations", "totalResults") or ""
        has_more = str(dig(reply, "reservations", "hasMore")).lower() == "true"
        return _Page([Header(row) for row in rows], int(total[:9]) if total.isdecimal() else None, has_more)

    def _ask(self, criteria: Json) -> Json | None:
        """None for 404, which is one of OPERA's ways of finding nothing."""
        path = f"/rsv/v1/hotels/{self._hotel_id}/reservations"
        try:
            return self._client.search("getHotelReservations", path, self._hotel_id, criteria)
        except CallError as error:
            if error.status != 404:
                raise
            return None

    def _look_up(self, ids: list[str], criteria: Json) -> dict[str, Header]:
        def read(batch: list[str]) -> dict[str, Header]:
            try:
                page = self._page(criteria | {"reservationIdList": batch})
            except CallError as error:
                # No limit on the ids of one search is published. The first refusal teaches it.
                if error.status not in (400, 413, 414) or len(batch) == 1:
                    raise
                half = (len(batch) + 1) // 2
                first = read(batch[:half])
                self._ids_per_search = min(self._ids_per_search, half)
                return first | read(batch[half:])
            found = {header.id: header for header in page.headers if header.id in batch}
            rest = [each for each in batch if each not in found]
            return found | read(rest) if found and rest else found

        size = self._ids_per_search
        found: dict[str, Header] = {}
        for result in self._client.each(read, [ids[at : at + size] for at in range(0, len(ids), size)]):
            if isinstance(result, CallError):
                raise result
            found |= result
        return found
