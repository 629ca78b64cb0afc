"""What a sync would cost, estimated from a few counting searches. Nothing is written."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from nightaudit.clock import Clock, DateRange, runs_of
from nightaudit.config import Property, Settings
from nightaudit.lake import Lake
from nightaudit.opera.client import Client
from nightaudit.opera.ledger import Ledger
from nightaudit.opera.profiles import PROFILES_PER_CALL
from nightaudit.opera.raw import RawSession, RawTables
from nightaudit.opera.reservations import EVER, IDS_PER_SEARCH, PAGE, Search, Window
from nightaudit.opera.revenue import DAYS_PER_JOB, STAYS_PER_JOB
from nightaudit.opera.sync import opera_of

PAGES_PER_FULL_PAGE = 1.4  # windows end in a part page, and some have to be halved
CALLS_PER_JOB = 3
CHANGING_DAILY = 0.025  # of the book


@dataclass(frozen=True)
class HotelPlan:
    property_id: str
    days: int
    reservations: int
    to_fetch: int
    calls: Counter[str]


@dataclass(frozen=True)
class Plan:
    hotels: list[HotelPlan]
    seconds: float
    calls_spent: int

    @property
    def calls(self) -> int:
        return sum(hotel.calls.total() for hotel in self.hotels)

    def __str__(self) -> str:
        lines = [
            f"{hotel.property_id}: {hotel.days:,} days to load, about {hotel.reservations:,} reservations to read and "
            f"{hotel.to_fetch:,} new or changed; calls: "
            + ", ".join(f"{count:,} for {what}" for what, count in hotel.calls.items())
            for hotel in self.hotels
        ]
        total = f"About {self.calls:,} calls in all, taking at least {timedelta(seconds=ceil(self.seconds))}."
        return "\n".join([*lines, f"{total} This estimate made {self.calls_spent:,} calls and loaded nothing."])


def plan(settings: Settings, lake: Lake, days: DateRange | None, clock: Clock) -> Plan:
    opera, ledger = opera_of(settings), Ledger(lake, clock)
    with Client(opera, clock) as client, closing(RawSession(settings, lake)) as session:
        hotels = [
            _plan_hotel(hotel, client, RawTables(session, hotel), ledger, days, clock.now())
            for hotel in settings.properties_of("opera")
        ]
    seconds = sum(hotel.calls.total() for hotel in hotels) / opera.requests_per_second
    if opera.bulk_external_system:
        seconds += 2 * opera.bulk_poll_seconds
    return Plan(hotels, seconds, client.calls.total())


def _plan_hotel(
    hotel: Property, client: Client, raw: RawTables, ledger: Ledger, days: DateRange | None, now: datetime
) -> HotelPlan:
    opera, search = client.settings, Search(client, hotel.id)
    scope = ledger.scope(hotel, days, opera.look_back_days, now)
    history = runs_of({day for day in scope.unread if day < scope.book_start})
    book = search.count(Window(departures=DateRange(scope.book_start, EVER.end)))
    past = sum(search.count(Window(departures=run)) for run in history)
    known_book = len(raw.stays_from(scope.book_start))
    known_past = sum(len(raw.stays_overlapping([run.start, run.end])) for run in history)

    last_read = ledger.cursor(hotel).changes_read_at
    days_since = max((now - (last_read or now)) / timedelta(days=1), 0)
    changed = round(known_book * min(CHANGING_DAILY * days_since, 1))
    to_fetch = max(book - known_book, 0) + max(past - known_past, 0) + changed
    due = raw.profiles_due(range(min(ceil(days_since), opera.profile_refresh_days)), opera.profile_refresh_days)

    follows_changes = bool(opera.bulk_external_system and last_read)
    pages = (past if follows_changes else book + past) / PAGE * PAGES_PER_FULL_PAGE + len(
        scope.chunks_before(scope.book_start)
    )
    # Past days whose successors are not loaded also take a search for what was booked, and one for what was cancelled.
    if history and history[-1].end + timedelta(1) not in {scope.book_start, *ledger.loaded(hotel, "reservations")}:
        later = Window(arrivals=DateRange(history[-1].end + timedelta(1), scope.book_start))
        pages += 2 * sum(map(len, history)) * search.finds_any(later)
    calls = Counter(
        searches=ceil(pages + (to_fetch / IDS_PER_SEARCH if follows_changes else 1)),
        profiles=ceil((to_fetch + len(due)) / PROFILES_PER_CALL),
    )
    if opera.bulk_external_system:
        span = sum(map(len, history)) + opera.look_back_days + (0 if follows_changes else 365)
        jobs = max(span / DAYS_PER_JOB, (past if follows_changes else book + past) / STAYS_PER_JOB)
        calls["dailySummary"] = CALLS_PER_JOB * (ceil(jobs) + follows_changes)
    else:
        calls["rates"] = to_fetch
    return HotelPlan(hotel.id, len(scope.days), book + past, to_fetch, calls)
