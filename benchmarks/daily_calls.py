"""Plays the real bookings day by day, and counts one method's billed calls and wrong reservations.

python -m benchmarks.daily_calls {original,default,bulk} [--days 90]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from benchmarks.original_method import KINDEST, OriginalMethod, without_sockets
from nightaudit.clock import Clock, DateRange, ManualClock
from nightaudit.lake.maintenance import maintain
from nightaudit.opera.sync import sync
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.ohip import Gateway, Switches, gateway
from platform_tests.home import Home
from platform_tests.sandbox.comparison import wrong_reservations
from platform_tests.sandbox.real_bookings import BOOKINGS

FIRST_DAY = date(2016, 4, 17)  # The 90th day after it is 16 July, for which the data's README gives the book.
DAYS_BETWEEN_CHECKS = 30

Method = tuple[Callable[[date], None], Callable[[], str]]


def morning_after(day: date) -> datetime:
    return datetime(day.year, day.month, day.day, 5, tzinfo=UTC) + timedelta(days=1)


def original(ohip: Gateway) -> Method:
    method = OriginalMethod(ohip, without_sockets(ohip), workers=1)
    return method.sync, lambda: "{:,} wrong and {:,} missing".format(*method.errors(ohip.chain, FIRST_DAY))


def nightaudit(ohip: Gateway, folder: Path, bulk: bool) -> Method:
    chain, clock = ohip.chain, ohip.chain.clock
    opera = ohip.toml(bulk_external_system="LAKE" if bulk else None)
    home = Home(folder, f"start_date = {FIRST_DAY}\n{chain.properties_toml(FIRST_DAY)}{opera}")

    def run(day: date) -> None:
        if problems := sync(home.settings, home.lake, None, clock, lambda line: None).problems:
            raise SystemExit(f"{day}: {problems}")
        if day.weekday() == 0:
            maintain(home.lake, Clock().now(), grace=timedelta(0))

    def verdict() -> str:
        home.build("processed.reservations", "processed.rooms", "processed.guests", clock=clock)
        wrong = wrong_reservations(home, chain, FIRST_DAY)
        return "\n".join([f"{len(wrong):,} wrong or missing", *list(wrong.values())[:3]])

    return run, verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["original", "default", "bulk"])
    parser.add_argument("--days", type=int, default=90)
    asked = parser.parse_args()
    started = time.monotonic()
    clock = ManualClock(morning_after(FIRST_DAY))
    chain = chain_from_file(BOOKINGS, clock)
    switches = KINDEST if asked.method == "original" else Switches()

    with tempfile.TemporaryDirectory() as folder, gateway(chain, switches) as ohip:
        is_original = asked.method == "original"
        run, verdict = original(ohip) if is_original else nightaudit(ohip, Path(folder), asked.method == "bulk")
        run(FIRST_DAY)
        print(f"first sync: {ohip.calls.total():,} calls", flush=True)
        ohip.calls.clear()
        days = DateRange(FIRST_DAY + timedelta(days=1), FIRST_DAY + timedelta(days=asked.days))
        for number, day in enumerate(days, start=1):
            clock.sleep((morning_after(day) - clock.now()).total_seconds())
            run(day)
            if number % DAYS_BETWEEN_CHECKS == 0 or day == days.end:
                print(f"after {number} days: {ohip.calls.total():,} calls; {verdict()}", flush=True)
    due = sum(each.departure >= FIRST_DAY for hotel in chain.hotels.values() for each in hotel.bookings.values())
    print(f"{due:,} reservations to get right; calls {dict(ohip.calls)}")
    print(f"{time.monotonic() - started:.0f} s wall, {time.process_time():.0f} s CPU")


if __name__ == "__main__":
    main()
