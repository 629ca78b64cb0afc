"""The order of work for one hotel: the current book, then profiles, then history, then what failed before."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from nightaudit.clock import DateRange, runs_of
from nightaudit.opera.client import Client
from nightaudit.opera.errors import CallError, TooManyRows
from nightaudit.opera.intake import Intake
from nightaudit.opera.ledger import Ledger
from nightaudit.opera.names import PROFILES, RATES
from nightaudit.opera.reservations import EVER, Window, windows_from

FAILED_CHUNKS_IN_A_ROW = 3


class HotelSync:
    def __init__(
        self, intake: Intake, client: Client, ledger: Ledger, asked: DateRange | None, progress: Callable[[str], None]
    ) -> None:
        self.intake, self.ledger, self.hotel, self.raw = intake, ledger, intake.hotel, intake.raw
        self.clock = client.clock
        self.started_at = client.clock.now()
        self.cursor = ledger.cursor(self.hotel)
        self.scope = ledger.scope(self.hotel, asked, client.settings.look_back_days, self.started_at)
        self.problems: list[str] = []
        self.is_reachable = True
        self._has_all_changes = False
        self._is_bulk = bool(client.settings.bulk_external_system)
        self._progress = progress
        intake.synced_date = max(self.scope.days, default=intake.synced_date)

    def run(self, changed_ids: Collection[str] | None = None) -> None:
        """`changed_ids` are all that changed since the last sync. With them the book need not be read again."""
        history_ends, read = self._read_changed(changed_ids) or self._read_book()
        if not self.is_reachable:
            return
        self._refresh_profiles()
        self._settle(read)

        failures = 0
        for chunk in self.scope.chunks_before(history_ends):
            read = self._read_history(chunk, history_ends)
            self._settle(read)
            failures = 0 if read else failures + 1
            if failures == FAILED_CHUNKS_IN_A_ROW:
                self.problems.append(f"{self.hotel.id}: the days before {chunk.start} are left for the next sync.")
                break
        self.intake.retry_failures()
        self._settle(set())

    def advance_cursor(self) -> None:
        if self._has_all_changes:
            self.cursor.changes_read_at = self.started_at

    @contextmanager
    def noting_failure(self, what: str) -> Iterator[None]:
        try:
            yield
        except CallError as error:
            self.problems.append(f"{self.hotel.id}: {what}: {error}.")

    def _read_changed(self, ids: Collection[str] | None) -> tuple[date, set[date]] | None:
        """Like `_read_book`, or None if these reservations cannot all be read."""
        if ids is None or self.cursor.changes_read_at is None:
            return None
        try:
            self._has_all_changes = self.intake.take_by_id(ids) >= set(ids)
        except CallError:
            return None
        start = self.hotel.business_date(self.cursor.changes_read_at)
        return (start, self._days_read(start, ())) if self._has_all_changes else None

    def _read_book(self) -> tuple[date, set[date]]:
        """No search finds what changed, so all headers are read. Returns the book's first day, and the days read."""
        start = self.scope.book_start
        self._progress(f"{self.hotel.id}: reading the stays that depart from {start} on")
        known = self.raw.stays_from(start)
        windows = windows_from(start, [stay.dates.end for stay in known.values() if stay.dates])
        seen, unread = self._search(windows)
        if unread and not seen and not any(isinstance(error, TooManyRows) for error in unread.values()):
            self.is_reachable = False
            return start, set()
        with self.noting_failure("cannot read the reservations that have left the book"):
            # Moved to an earlier date, or slipped between pages. If still absent it stays as it was, not cancelled.
            self.intake.take_by_id(known.keys() - seen)
            self._has_all_changes = not unread
            return start, self._days_read(start, unread)
        return start, set()

    def _days_read(self, start: date, unread: Collection[Window], end: date = date.max) -> set[date]:
        wanted = (day for day in self.scope.unread if start <= day <= end)
        return {day for day in wanted if not any(day in window.days_touched for window in unread)}

    def _read_history(self, chunk: DateRange, history_ends: date) -> set[date]:
        """Returns the days that were read in full."""
        self._progress(f"{self.hotel.id}: reading {chunk}")
        self.intake.synced_date = chunk.end
        with self.noting_failure(f"cannot read {chunk}"):
            _, unread = self._search([Window.overlapping(chunk), *self._bookings_for_later(chunk, history_ends)])
            return self._days_read(chunk.start, unread, chunk.end)
        return set()

    def _bookings_for_later(self, chunk: DateRange, history_ends: date) -> list[Window]:
        """What was booked or cancelled on these days for dates that nothing else has loaded or will load."""
        covered = self.scope.unread | self.ledger.loaded(self.hotel, "reservations")
        gaps = runs_of(set(DateRange(chunk.end + timedelta(1), history_ends - timedelta(1))) - covered)
        if not gaps or not self.intake.search.finds_any(Window(arrivals=DateRange(gaps[0].start, gaps[-1].end))):
            return []
        later = DateRange(gaps[0].start, EVER.end)
        return [
            Window(later, filters=((name, day),)) for day in chunk for name in ("createdOnStartDate", "cancelledOn")
        ]

    def _search(self, windows: list[Window]) -> tuple[set[str], dict[Window, CallError]]:
        unread: dict[Window, CallError] = {}
        seen = self.intake.take(self.intake.search.within(windows, unread))
        for reason, window in {str(error): window for window, error in reversed(unread.items())}.items():
            self.problems.append(f"{self.hotel.id}: the search for {window} failed: {reason}.")
        return seen, unread

    def _refresh_profiles(self) -> None:
        today = self.hotel.business_date(self.started_at)
        self.intake.refresh_profiles(DateRange((self.cursor.profiles_refreshed_on or today) + timedelta(1), today))
        self.cursor.profiles_refreshed_on = today
        with self.noting_failure("cannot read the reservations of merged profiles"):
            self.intake.follow_merges()

    def _settle(self, read: set[date]) -> None:
        """Records the days just read. A day with a rate or a profile missing is not finished."""
        searched = self.ledger.loaded(self.hotel, "reservations") | read
        without_guest = self.raw.stays_naming(self.raw.errors(PROFILES))
        finished = {"guest_profiles": searched - {day for stay in without_guest.values() for day in stay.nights}}
        if not self._is_bulk:
            unpriced = {day for stay in self.raw.stays(self.raw.errors(RATES)).values() for day in stay.nights}
            self.ledger.unmark(self.hotel, "daily_rates", unpriced)
            finished["daily_rates"] = searched - unpriced
        self.ledger.mark(self.hotel, reservations=read, **finished)
