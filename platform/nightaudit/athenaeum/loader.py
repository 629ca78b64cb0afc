"""Brings one feed's raw table up to date. A file is the whole truth for its day."""

import hashlib
from collections.abc import Callable
from datetime import date, timedelta

import duckdb
import pyarrow as pa

from nightaudit.athenaeum.deliveries import Delivery, Feed, Receipt
from nightaudit.athenaeum.reading import StillArriving, download, raw_rows, read_daily_file
from nightaudit.athenaeum.source import Source, Unreachable
from nightaudit.clock import Clock, DateRange, runs_of
from nightaudit.config.settings import Settings
from nightaudit.files import FileError
from nightaudit.files.layout import MEGABYTE
from nightaudit.lake import Lake
from nightaudit.lake.erased import without_erased
from nightaudit.lake.progress import days_due, mark_loaded
from nightaudit.outcome import Load
from nightaudit.tables import declared

SOURCE = "athenaeum"
BATCH_BYTES = 64 * MEGABYTE
# After this many files that all end in a line break, one that does not has been cut off.
HABIT = 3


class FeedLoader:
    """One run's work on one feed. Rows are committed before their receipts, so a kill costs only time."""

    def __init__(
        self,
        feed: Feed,
        settings: Settings,
        lake: Lake,
        clock: Clock,
        load: Load,
        progress: Callable[[str], None],
    ) -> None:
        self.feed, self.wanted, self.loaded = feed, list[Delivery](), set[date]()
        self._settings, self._lake, self._load, self._progress = settings, lake, load, progress
        self._now = clock.now()
        self._days = feed.days(clock)
        self._due = days_due(feed.hotel, self._now - timedelta(hours=feed.settings.due_after_hours))
        self._receipts = feed.receipts(lake)
        self._current: set[date] = set()
        self._batch: dict[date, pa.Table] = {}

    def survey(self, source: Source, days: DateRange | None) -> None:
        """Decides which files to fetch, and reports the days whose file is overdue."""
        asked = self._days
        if days is not None:
            asked = DateRange(max(asked.start, days.start), min(asked.end, days.end))
        try:
            delivered = self.feed.deliveries(source)
        except FileError as error:
            self._load.problems.append(str(error))
            return
        self.wanted = [
            delivered[day]
            for day in asked
            if day in delivered and (days is not None or self.feed.is_news(delivered[day], self._receipts.get(day)))
        ]
        self._current = {day for day in asked if day in self._receipts} - {each.day for each in self.wanted}
        missing = {day for day in asked if day in self._due and day not in delivered and day not in self._receipts}
        for gap in runs_of(missing):
            more = f", and so are the files up to {gap.end}" if len(gap) > 1 else ""
            self._load.problems.append(f"{gap.start}: {self.feed.path_of(gap.start)} is missing{more}.")

    def load(self, source: Source) -> None:
        try:
            with duckdb.connect(config={"threads": 1}) as connection:
                for delivery in self.wanted:
                    try:
                        self._take(source, delivery, connection)
                    except FileError as error:
                        self._refuse(delivery, error)
                    if sum(rows.get_total_buffer_size() for rows in self._batch.values()) > BATCH_BYTES:
                        self._commit()
        except Unreachable:
            self._finish()
            raise
        self._finish()

    def recent(self) -> list[Receipt]:
        """The files of this run, and the newest one: a quiet run must not clear a warning that still holds."""
        return [self._receipts[day] for day in sorted(self.loaded | set(sorted(self._receipts)[-1:]))]

    def _take(self, source: Source, delivery: Delivery, connection: duckdb.DuckDBPyConnection) -> None:
        feed, day = self.feed, delivery.day
        data = download(source, delivery, feed)
        sheet = read_daily_file(data, delivery.path, feed.file, feed.settings)
        ends_in_line_break = data.rstrip(b" \0\x1a").endswith((b"\n", b"\r"))
        habit = [receipt.ends_in_line_break for receipt in self._receipts.values()]
        if not ends_in_line_break and len(habit) >= HABIT and all(habit):
            raise FileError(
                f"{delivery.path} looks cut off: unlike all the files before it, it does not end in a line "
                "break. Have it sent again or, if it is whole, add one."
            )
        rows = raw_rows(sheet, feed.file, connection)
        receipt = Receipt(
            dataset=feed.dataset,
            property_id=feed.hotel.id,
            synced_date=day,
            # Pace reads history from these times, so a day keeps that of its first load.
            synced_timestamp=self._receipts[day].synced_timestamp if day in self._receipts else self._now,
            file_name=delivery.path.rpartition("/")[2],
            file_hash=hashlib.sha256(data).hexdigest(),
            file_size=delivery.stamp.size,
            file_modified=delivery.stamp.modified,
            read_as=feed.read_as,
            field_count=sum(bool(heading.strip()) for heading in sheet.header),
            row_count=len(rows),
            ends_in_line_break=ends_in_line_break,
        )
        for column in ("property_id", "synced_date", "synced_timestamp", "file_name", "file_hash"):
            rows = rows.append_column(column, pa.repeat(getattr(receipt, column), len(rows)))
        self._batch[day], self._receipts[day] = rows, receipt

    def _refuse(self, delivery: Delivery, error: FileError) -> None:
        is_on_its_way = isinstance(error, StillArriving) or not delivery.stamp.size
        if is_on_its_way and delivery.day > self._due.end:
            self._progress(str(error))
        else:
            kept = " The rows loaded earlier for that day are kept." if delivery.day in self._receipts else ""
            self._load.problems.append(f"{delivery.day}: {error}{kept}")

    def _commit(self) -> None:
        if not self._batch:
            return
        feed, table, days = self.feed, declared(self.feed.table), sorted(self._batch)
        rows = pa.concat_tables(self._batch.values(), promote_options="default")
        self._lake.replace(
            table,
            without_erased(self._settings, self._lake, table, rows),
            where="property_id = ? and list_contains(?, synced_date)",
            params=[feed.hotel.id, days],
            within={"property_id": [feed.hotel.id], "synced_date": DateRange(days[0], days[-1])},
        )
        feed.keep_receipts(self._lake, self._receipts)
        self._load.rows[feed.table] += len(rows)
        self.loaded.update(days)
        self._batch.clear()
        done = f"{len(self.loaded)} of {len(self.wanted)} files"
        self._progress(f"{feed.hotel.id} {feed.dataset}: {done}, up to {days[-1]}")

    def _finish(self) -> None:
        """A day is complete once it is closed and the lake holds the file that the source has for it."""
        self._commit()
        feed, last_closed = self.feed, self.feed.hotel.last_closed_day(self._now)
        if days := [day for day in self._current | self.loaded if day <= last_closed]:
            mark_loaded(self._lake, SOURCE, [(feed.dataset, feed.hotel.id, day) for day in days], self._now)
