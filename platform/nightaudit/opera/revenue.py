"""One hotel's nightly revenue from dailySummary: which days to ask for, and how results become versions."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import orjson

from nightaudit.clock import DateRange
from nightaudit.opera.documents import day, digest, id_of_type, objects, without_cards_and_documents
from nightaudit.opera.hotel import HotelSync
from nightaudit.opera.jobs import LONGEST_SPAN, Job
from nightaudit.opera.names import RATES
from nightaudit.opera.raw import Stay
from nightaudit.opera.transport import Json
from nightaudit.opera.versions import Version

DAILY_SUMMARY = "daily_summary"
DAYS_PER_JOB = LONGEST_SPAN - 10  # a window that was asked for lately has to grow
STAYS_PER_JOB = 3600
JUST_CHANGED = timedelta(minutes=1)
# A row names no profile, so these could not be found again to be erased.
ABOUT_PEOPLE = ("sharersList", "resvContactName", "membershipId", "membershipNumber", "nationality", "guestCountry")


def by_reservation(rows: list[Json]) -> dict[str, Json]:
    return {key: row for row in rows if (key := id_of_type(objects(row, "reservationIdList"), "reservation"))}


def windows_over(days: Collection[date], stays: Iterable[DateRange]) -> tuple[list[DateRange], set[date]]:
    """Few windows that cover the days and fit in a job, and the days that need none because nobody stays."""
    arrivals, departures = [], []
    for stay in stays:
        arrivals.append(stay.start)
        departures.append(stay.end)
    arrivals.sort()
    departures.sort()

    def staying(window: DateRange) -> int:
        return bisect_right(arrivals, window.end) - bisect_left(departures, window.start)

    empty = {each for each in days if staying(DateRange(each, each)) <= 0}
    windows: list[DateRange] = []
    for each in sorted(set(days) - empty):
        grown = DateRange(windows[-1].start, each) if windows else None
        if grown and len(grown) <= DAYS_PER_JOB and staying(grown) <= STAYS_PER_JOB:
            windows[-1] = grown
        else:
            windows.append(DateRange(each, each))
    return windows[::-1], empty


class Revenue:
    """A version records the terms for which all its nights were read. Where those differ from the reservation's,
    its revenue is owed: that follows from the lake alone, so a killed run forgets nothing.
    """

    def __init__(self, sync: HotelSync) -> None:
        self._sync, self._hotel, self._raw, self._ledger = sync, sync.hotel, sync.raw, sync.ledger
        self._owed: dict[str, Stay] = {}
        self._nights_unread: dict[str, set[date]] = {}
        self._failed_days: dict[date, str] = {}
        self._posted_late: set[str] = set()
        self._today = self._hotel.business_date(sync.started_at)
        # One time for all of a run's revenue, so that it lies before the days are marked as loaded.
        self._fetched_at = sync.clock.now()

    def windows(self) -> list[DateRange]:
        """What is owed, the days to complete, and the look-back, since a posting modifies no reservation."""
        scope = self._sync.scope
        since = self._sync.cursor.changes_read_at or datetime(1970, 1, 1, tzinfo=UTC)
        stays = self._raw.stays_from(scope.book_start) | self._raw.stays_fetched_since(since)
        stays |= self._raw.stays(self._raw.errors(RATES))
        held = self._raw.newest(RATES, stays, "terms_digest")
        self._owed = {
            key: stay
            for key, stay in stays.items()
            if stay.nights and held.get(key, {}).get("terms_digest") != stay.terms_digest
        }
        searched = self._ledger.loaded(self._hotel, "reservations")
        days = (scope.unread & searched) | (searched - self._ledger.loaded(self._hotel, "daily_rates"))
        days |= set(DateRange(scope.book_start, self._today))
        days |= {night for key, stay in self._owed.items() for night in self._nights_unread.get(key, stay.nights)}
        known = self._raw.stays_overlapping(days).values()
        windows, empty = windows_over(days, (stay.dates for stay in known if stay.dates))
        self._ledger.mark(self._hotel, daily_rates=empty & searched)
        return windows

    def store(self, job: Job, rows: list[Json]) -> None:
        if job.error or job.started_at is None:
            return
        found = by_reservation(rows)
        stays = {key: stay for key, stay in self._raw.stays(found).items() if self._was_seen_by(job.started_at, stay)}
        held = self._raw.newest(RATES, stays, "basis", "terms_digest", "error", "payload")
        business_date = self._hotel.business_date(job.started_at)
        versions = {}
        for key, stay in stays.items():
            before = held.get(key, {})
            row = _merged(found[key], _document(before), stay, job.days)
            read = {day(night, "trxDate") for night in objects(found[key], "dailySummary")}
            unread = {
                night
                for night in self._nights_unread.get(key, stay.nights)
                if night not in read and not (job.days and night in job.days)
            }
            self._nights_unread[key] = unread
            if unread:
                versions[key] = _version(row, business_date, before.get("terms_digest"), before.get("error"))
            else:
                versions[key] = _version(row, business_date, stay.terms_digest, None)
            is_news = before.get("terms_digest") == stay.terms_digest and before["digest"] != versions[key].digest
            if is_news and stay.dates and stay.dates.end < self._today:
                self._posted_late.add(key)
        self._raw.add(RATES, versions, self._fetched_at, self._sync.intake.synced_date, held)

        if job.days:
            closed = {each for each in job.days if each < business_date}
            self._ledger.mark(self._hotel, daily_rates=closed & self._ledger.loaded(self._hotel, "reservations"))

    def give_up(self, job: Job) -> None:
        self._failed_days |= dict.fromkeys(job.days or (), job.error or "")
        self._sync.problems.append(f"{self._hotel.id}: no dailySummary for {job.days}: {job.error}.")

    def finish(self) -> None:
        """Makes the nights that are still owed unknown, so that no old amount passes for the present one."""
        unread = {key: self._nights_unread.get(key, set(stay.nights)) for key, stay in self._owed.items()}
        unread = {key: nights for key, nights in unread.items() if nights}
        held = self._raw.newest(RATES, unread, "basis", "payload")
        versions, unfinished = {}, set()
        for key, nights in unread.items():
            stay, row = self._owed[key], _document(held.get(key, {}))
            error = next((self._failed_days[night] for night in sorted(nights) if night in self._failed_days), None)
            if error is None and stay.takes_a_room:
                error = "it was not in the dailySummary of its dates"
            read = set(stay.nights) - nights
            row["dailySummary"] = [each for each in objects(row, "dailySummary") if day(each, "trxDate") in read]
            versions[key] = _version(row, self._today, None if error else stay.terms_digest, error)
            unfinished |= nights if error else set()
        self._ledger.unmark(self._hotel, "daily_rates", unfinished)
        self._raw.add(RATES, versions, self._fetched_at, self._sync.intake.synced_date, held)
        # OPERA's own totals for a stay come with its header, and are compared with ours.
        with self._sync.noting_failure("cannot read the reservations with late postings"):
            self._sync.intake.take_by_id(self._posted_late)

    def _was_seen_by(self, job_start: datetime, stay: Stay) -> bool:
        """Whether a job saw the reservation as we know it, or later."""
        safely_before = (job_start - JUST_CHANGED).astimezone(ZoneInfo(self._hotel.timezone))
        return stay.fetched_at <= job_start or stay.modified <= f"{safely_before:%Y-%m-%d %H:%M:%S}"


def _document(held: Json) -> Json:
    return orjson.loads(held["payload"]) if held.get("basis") == DAILY_SUMMARY else {}


def _merged(row: Json, before: Json, stay: Stay, window: DateRange | None) -> Json:
    """A result may be clipped to its window, so it replaces only the nights inside it."""
    nights = objects(row, "dailySummary")
    given = {day(night, "trxDate") for night in nights}
    has_moved = any(day(row, end) != day(before, end) for end in ("arrival", "departure"))
    for night in objects(before, "dailySummary"):
        when = day(night, "trxDate")
        is_replaced = when is None or when in given or (window and when in window)
        if not is_replaced and (not has_moved or when in stay.nights):
            nights.append(night)
    nights.sort(key=lambda night: day(night, "trxDate") or date.min)
    kept = {key: value for key, value in row.items() if key not in ABOUT_PEOPLE}
    return without_cards_and_documents(kept | {"dailySummary": nights})


def _version(row: Json, business_date: date, terms_digest: str | None, error: str | None) -> Version:
    # When a night closes, the same amounts turn from a forecast into postings.
    closed = sum((day(night, "trxDate") or date.max) < business_date for night in row["dailySummary"])
    columns = {"basis": DAILY_SUMMARY, "business_date": business_date, "terms_digest": terms_digest, "error": error}
    return Version(digest(row, closed, terms_digest, bool(error)), columns, row)
