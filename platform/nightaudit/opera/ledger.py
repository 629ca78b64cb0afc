"""What earlier syncs finished: each hotel's loaded days, and where its next sync starts."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta

import pyarrow as pa

from nightaudit.clock import Clock, DateRange, runs_of
from nightaudit.config import Property
from nightaudit.lake import Lake
from nightaudit.lake.progress import DATASETS, days_due, loaded_days, mark_loaded, unmark_loaded
from nightaudit.tables import declared

CURSORS = "audit.opera_cursors"
CHUNK_DAYS = 31


@dataclass
class Cursor:
    property_id: str
    changes_read_at: datetime | None = None
    profiles_refreshed_on: date | None = None


@dataclass(frozen=True)
class Scope:
    """What one sync has to read for one hotel."""

    book_start: date  # the book is every stay that departs on or after this day
    days: set[date]  # to be completed
    unread: set[date]  # those of them whose reservations have to be searched for

    def chunks_before(self, day: date) -> list[DateRange]:
        """The history to read, newest first."""
        return [
            DateRange(max(end - timedelta(CHUNK_DAYS - 1), run.start), end)
            for run in reversed(runs_of({each for each in self.unread if each < day}))
            for end in list(run)[::-CHUNK_DAYS]
        ]


class Ledger:
    def __init__(self, lake: Lake, clock: Clock) -> None:
        self._lake, self._clock = lake, clock
        self._loaded = {dataset: loaded_days(lake, "opera", dataset) for dataset in DATASETS["opera"]}
        self._cursors = {row["property_id"]: Cursor(**row) for row in lake.query(f"from {CURSORS}").to_pylist()}

    def cursor(self, hotel: Property) -> Cursor:
        return self._cursors.setdefault(hotel.id, Cursor(hotel.id))

    def save_cursors(self) -> None:
        table = declared(CURSORS)
        rows = [asdict(cursor) for cursor in self._cursors.values()]
        self._lake.replace(table, pa.Table.from_pylist(rows, table.arrow_schema))

    def loaded(self, hotel: Property, dataset: str) -> set[date]:
        return self._loaded[dataset][hotel.id]

    def scope(self, hotel: Property, asked: DateRange | None, look_back_days: int, now: datetime) -> Scope:
        """Days that are asked for are read again even if they are complete."""
        due = days_due(hotel, now)
        last_read = hotel.business_date(min(self.cursor(hotel).changes_read_at or now, now))
        book_start = max(due.start, last_read - timedelta(look_back_days))
        if asked is not None:
            days = {day for day in due if day in asked}
            return Scope(book_start, days, days)
        complete = set.intersection(*(self.loaded(hotel, dataset) for dataset in self._loaded))
        return Scope(book_start, set(due) - complete, set(due) - self.loaded(hotel, "reservations"))

    def mark(self, hotel: Property, **days_of: set[date]) -> None:
        new = [(name, hotel.id, day) for name, days in days_of.items() for day in days - self.loaded(hotel, name)]
        if new:
            mark_loaded(self._lake, "opera", new, self._clock.now())
        for dataset, _, day in new:
            self.loaded(hotel, dataset).add(day)

    def unmark(self, hotel: Property, dataset: str, days: Iterable[date]) -> None:
        marked = self.loaded(hotel, dataset).intersection(days)
        unmark_loaded(self._lake, "opera", [(dataset, hotel.id, day) for day in marked])
        self.loaded(hotel, dataset).difference_update(marked)
