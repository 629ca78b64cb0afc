"""Times a backfill beside the original method, with 100 ms of latency and 50 requests a second for both.

python -m benchmarks.backfill_speed week    # both methods in real time, with default settings
python -m benchmarks.backfill_speed year    # with bulk, skipping the waits for jobs but counting them
"""

import argparse
import tempfile
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from benchmarks.original_method import KINDEST, OriginalMethod, over_http, without_sockets
from nightaudit.clock import Clock, DateRange
from nightaudit.opera.sync import sync
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Switches, gateway
from platform_tests.home import Home
from platform_tests.sandbox.comparison import wrong_reservations
from platform_tests.sandbox.real_bookings import BOOKINGS

LATENCY = 0.1
PER_SECOND = 50
WEEK = DateRange(date(2016, 8, 1), date(2016, 8, 7))
YEAR = DateRange(date(2016, 1, 1), date(2016, 12, 31))


class SkippingClock(Clock):
    """Runs in real time from `start`, except that a sleep of over a second is added at once."""

    def __init__(self, start: datetime) -> None:
        self._ahead = start - super().now()
        self.skipped = 0.0

    def now(self) -> datetime:
        return super().now() + self._ahead + timedelta(seconds=self.skipped)

    def sleep(self, seconds: float) -> None:
        if seconds > 1:
            self.skipped += seconds
        else:
            super().sleep(seconds)


def time_nightaudit(chain: Chain, days: DateRange, **opera: str) -> float:
    clock = chain.clock
    with tempfile.TemporaryDirectory() as folder, gateway(chain, Switches(), latency=LATENCY) as ohip:
        section = ohip.toml(requests_per_second=PER_SECOND, **opera)
        home = Home(Path(folder), f"start_date = {days.start}\n{chain.properties_toml(days.start)}{section}")
        started, cpu = clock.now(), time.process_time()
        if problems := sync(home.settings, home.lake, days, clock, lambda line: None).problems:
            raise SystemExit(problems)
        seconds = (clock.now() - started).total_seconds()
        print(f"Nightaudit: {seconds:.1f} s, {time.process_time() - cpu:.0f} s CPU, calls {dict(ohip.calls)}")
        home.build("processed.reservations", "processed.rooms", "processed.guests", clock=clock)
        print(f"  {len(wrong_reservations(home, chain)):,} reservations wrong or missing")
    return seconds


def time_original(chain: Chain, days: DateRange) -> float:
    with gateway(chain, KINDEST, latency=LATENCY) as ohip:
        method, started = OriginalMethod(ohip, over_http(ohip, PER_SECOND)), time.monotonic()
        for day in days:
            method.sync(day)
    seconds = time.monotonic() - started
    print(f"original: {seconds:.1f} s, {ohip.calls.total():,} calls")
    return seconds


def least_time_of_original(chain: Chain, days: DateRange) -> float:
    """It would run for hours, so its calls are counted and given the best time that the rate limit allows."""
    with gateway(chain, KINDEST) as ohip:
        method = OriginalMethod(ohip, without_sockets(ohip), workers=1)
        for day in days:
            method.sync(day)
    print(f"original: at least {ohip.calls.total() / PER_SECOND:.0f} s, {ohip.calls.total():,} calls")
    return ohip.calls.total() / PER_SECOND


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slice", choices=["week", "year"])
    arrivals = WEEK if parser.parse_args().slice == "week" else YEAR
    days = DateRange(arrivals.start, arrivals.end + timedelta(days=14))
    clock = SkippingClock(datetime.combine(days.end + timedelta(days=1), datetime.min.time(), UTC) + timedelta(hours=5))
    chain = chain_from_file(BOOKINGS, clock, arrivals)
    print(f"{sum(len(hotel.bookings) for hotel in chain.hotels.values()):,} bookings arrive {arrivals}; load {days}")
    if arrivals == WEEK:
        ours, theirs = time_nightaudit(chain, days), time_original(chain, days)
    else:
        ours, theirs = time_nightaudit(chain, days, bulk_external_system="LAKE"), least_time_of_original(chain, days)
    print(f"{theirs / ours:.1f} times as fast; {clock.skipped:.0f} s of Nightaudit's time were skipped waits")


if __name__ == "__main__":
    main()
