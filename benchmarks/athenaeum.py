"""A year of the real city hotel's daily files over SFTP, loaded our way and the original's.

The original downloads a file, reads it with Spark and commits it, one file at a time. Each way runs in a process
of its own, against the same server.

    python -m benchmarks.athenaeum [--original-days N] [--snapshots]
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

from nightaudit.athenaeum.deliveries import feeds_of, section_of
from nightaudit.athenaeum.source import open_source
from nightaudit.athenaeum.sync import sync
from nightaudit.clock import DateRange, ManualClock
from nightaudit.config import load_settings
from nightaudit.lake import Lake
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.sftp import athenaeum_server
from nightaudit.sandbox.sftp_files import BOOKING_COLUMNS, REVENUE_COLUMNS

BOOKINGS = Path(__file__).parents[2] / "shared/data/hotel-bookings/hotel_bookings.csv.gz"
YEAR = DateRange(date(2016, 1, 1), date(2016, 12, 31))
NOW = datetime(2017, 1, 1, 12, tzinfo=UTC)


class Cost(NamedTuple):
    wall: float
    cpu: float

    @classmethod
    def now(cls) -> "Cost":
        """With the children's time, since Spark works in a JVM."""
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return cls(time.perf_counter(), sum(sum(each.cpu_times()[:2]) for each in processes))

    def elapsed(self) -> "Cost":
        return Cost(*(end - start for start, end in zip(self, Cost.now(), strict=True)))

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s of CPU)"


def ours(file: Path) -> Cost:
    settings, started = load_settings(file), Cost.now()
    load = sync(settings, Lake.open(settings), None, ManualClock(NOW))
    assert not load.problems, load.problems
    cost = started.elapsed()
    # getrusage would report the peak of the parent, which holds the hotel's books.
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    files, rows = load.facts["files loaded"], sum(load.rows.values())
    print(f"Nightaudit: {files} files, {rows:,} rows in {cost}, at most {peak_kb / 1024:.0f} MB", flush=True)
    return cost


def original(file: Path, days: int) -> Cost:
    """The cost of a year. With fewer days, those after the first, which warms Spark up, stand for the rest."""
    import pyarrow as pa

    from nightaudit.models.spark import session

    settings, started = load_settings(file), Cost.now()
    spark, catalog = session(settings), Lake.open(settings).catalog
    catalog.create_namespace("original")
    headers = {"reservations": BOOKING_COLUMNS, "revenues": REVENUE_COLUMNS}
    tables = {
        name: catalog.create_table(f"original.{name}", pa.schema(dict.fromkeys([*header, "synced_date"], pa.string())))
        for name, header in headers.items()
    }
    with open_source(section_of(settings)) as source:
        listings = {feed.dataset: feed.deliveries(source) for feed in feeds_of(settings)}
        for day in islice(YEAR, days):
            for name, table in tables.items():
                delivery, folder = listings[name][day], settings.home / "original" / f"{name}-{day}"
                download = settings.home / f"{name}-{day}.csv"
                download.write_bytes(source.fetch(delivery.path, delivery.stamp.size)[0])
                schema = ", ".join(f"{column} string" for column in headers[name])
                rows = spark.read.csv(str(download), schema, sep="|", header=True)
                rows.selectExpr("*", f"'{day}' as synced_date").write.parquet(str(folder))
                table.add_files([str(path) for path in folder.glob("*.parquet")], check_duplicate_files=False)
            if day == YEAR.start:
                first_day = started.elapsed()
    cost = started.elapsed()
    spark.stop()
    scale = (len(YEAR) - 1) / (days - 1)
    year = Cost(*(first + (total - first) * scale for first, total in zip(first_day, cost, strict=True)))
    scaled = f", so {year} for the year" if days < len(YEAR) else ""
    print(f"Original: {2 * days} files in {cost}{scaled}", flush=True)
    return year


def alone(way: Callable[..., Cost], *arguments: object) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(way, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bookings", type=Path, default=BOOKINGS)
    parser.add_argument("--original-days", type=int, default=len(YEAR), help="fewer are scaled up; 0 leaves it out")
    parser.add_argument("--snapshots", action="store_true", help="every open booking in every file")
    options = parser.parse_args()

    chain = chain_from_file(options.bookings, ManualClock(NOW), DateRange(date(2015, 12, 1), date.max))
    with (
        tempfile.TemporaryDirectory() as home,
        athenaeum_server([chain.hotels["CITY"]], YEAR.start, snapshots=options.snapshots) as server,
    ):
        file = Path(home) / "nightaudit.toml"
        file.write_text(chain.properties_toml(YEAR.start, "athenaeum", only=["CITY"]) + server.toml())
        print(f"{sum(path.stat().st_size for path in server.root.rglob('*.csv')) / 2**20:.0f} MB of files", flush=True)
        fast = alone(ours, file)
        if options.original_days > 1:
            slow = alone(original, file, min(options.original_days, len(YEAR)))
            print(f"{slow.wall / fast.wall:.1f} times as fast; {slow.cpu / fast.cpu:.1f} times by CPU")


if __name__ == "__main__":
    main()
