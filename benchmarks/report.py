"""Pace and the HTML report: the real bookings' reference figures, and time, size and memory at scale.

python -m benchmarks.report bookings ../shared/data/hotel-bookings/hotel_bookings.csv.gz
python -m benchmarks.report page --years 3
python -m benchmarks.report pace --years 10
"""

import argparse
import resource
import shutil
import statistics
import tempfile
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measuring import measure
from nightaudit.clock import Clock, DateRange, ManualClock
from nightaudit.config import load_settings
from nightaudit.lake import Lake
from nightaudit.lake.progress import DATASETS, mark_loaded
from nightaudit.models.project import load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.opera.sync import sync
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.ohip import gateway
from nightaudit.tables import declared
from platform_tests.home import Home

LONGEST_REAL_STAY = timedelta(days=69)
PACE = {"staging.pace_closes", "staging.pace_changes", "staging.pace_days", "reports.pace"}
PERFORMANCE = {"settings.property_days", "reports.daily_performance"}

# 50 arrivals a day for one to four nights, booked up to a year ahead. A quarter are cancelled.
STAYS = """
    select
        property_id || ' ' || check_in_date || ' ' || n as res_id, property_id, check_in_date,
        hash(property_id, check_in_date, n) as luck,
        1 + (luck % 4)::int as nights,
        check_in_date + nights as check_out_date,
        (365 * ((luck >> 8) % 1000 / 1000) ** 3)::int as lead,
        check_in_date - lead as booking_date,
        if((luck >> 20) % 4 = 0, 'cancelled', 'confirmed') as status,
        if(status = 'cancelled', booking_date + ((luck >> 24) % (lead + 1))::int, null) as cancellation_date,
        'Segment ' || (luck >> 34) % 8 as market_segment,
        'Channel ' || (luck >> 38) % 5 as channel
    from (select unnest($1) as property_id), range(50) as bookings (n),
        (select unnest(generate_series($2, $3, interval 1 day))::date as check_in_date)
"""
NIGHTS = f"""
    select
        res_id, property_id, status, true as is_of_record, false as is_complimentary, 'rates' as revenue_basis,
        check_in_date + unnest(range(nights))::int as room_stay_date,
        'Type ' || (luck >> 42) % 6 as room_type,
        1 as booked_room_count, (status = 'confirmed')::int as room_count, 0 as day_use_count,
        80 + (luck >> 46) % 12000 / 100 as booked_rate_net,
        room_count * booked_rate_net as room_stay_date_rate_net, room_stay_date_rate_net as room_stay_date_total_net
    from ({STAYS})
"""


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, used = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - wall:.1f} s, {time.process_time() - used:.1f} s of CPU", flush=True)


def build_only(what: str, file: Path, names: Collection[str], now: datetime) -> None:
    """Builds some models without their ancestors, whose rows are generated."""
    settings = load_settings(file)
    with timed(what):
        built = list(Build(settings, Lake.open(settings), load_project(settings), ManualClock(now)).run(names))
    raise_problems(built)
    for each in built:
        print(f"  {each.name}: {each.how}, wrote {each.rows_written:,} of {each.rows:,} rows in {each.seconds:.1f} s")
    print(f"  peak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB")


def build_apart(what: str, home: Home, names: Collection[str], now: datetime) -> None:
    """In a fresh process, so that the peak memory is that of these models."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        process.submit(build_only, what, home.file, names, now).result()


def load_days(home: Home, days: DateRange, now: datetime) -> None:
    ids = [each.id for each in home.settings.properties]
    mark_loaded(home.lake, "opera", [(name, id, day) for name in DATASETS["opera"] for id in ids for day in days], now)


def generate(home: Home, properties: int, years: int, now: datetime) -> None:
    days = DateRange(now.date() - timedelta(days=365 * years + 1), now.date() - timedelta(days=2))
    ids = [f"H{number:02}" for number in range(properties)]
    hotel = '[[properties]]\nid = "{}"\nsource = "opera"\ncurrency = "GBP"\nrooms = 130\n'
    home.configure(f"start_date = {days.start}\n" + "".join(map(hotel.format, ids)))
    params = [ids, days.start, days.end + timedelta(days=365)]
    for name, sql in [("reservations", f"select *, false as is_placeholder from ({STAYS})"), ("rooms", NIGHTS)]:
        with home.lake.connect() as connection:
            home.lake.append(declared(f"processed.{name}"), connection.sql(sql, params=params).to_arrow_reader())
    load_days(home, days, now)
    others = {"settings.calendar", "reports.daily", *PERFORMANCE}
    build_apart("the models before pace", home, others, now - timedelta(days=1))


def pace(home: Home, properties: int, years: int, now: datetime) -> None:
    generate(home, properties, years, now)
    build_apart("pace from nothing", home, PACE, now)
    yesterday = now.date() - timedelta(days=1)
    load_days(home, DateRange(yesterday, yesterday), now)
    build_apart("one more day", home, PERFORMANCE | PACE, now)


def page(home: Home, properties: int, years: int, now: datetime) -> None:
    generate(home, properties, years, now)
    build_apart("pace and mix", home, PACE | {"reports.mix"}, now)
    write_and_open(home.file)


def write_and_open(settings: Path) -> None:
    from playwright.sync_api import sync_playwright

    out = settings.with_name("report.html")
    print("nightaudit report:", measure(settings, "report", "--out", str(out)))
    print(f"size: {out.stat().st_size / 1e6:.2f} MB")
    seconds, busy = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            with browser.new_page() as tab:
                tools = tab.context.new_cdp_session(tab)
                tools.send("Performance.enable")
                started = time.perf_counter()
                tab.goto(out.as_uri())
                tab.wait_for_selector("body[data-drawn]")
                seconds.append(time.perf_counter() - started)
                figures = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
                busy.append(figures["ProcessTime"])
    print(f"opens with every chart drawn: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    print(f"CPU of the tab's process: median {statistics.median(busy):.2f} s")


def reference_positions(home: Home, file: Path) -> list[tuple[str, int, Decimal]]:
    """Every real booking that covers the night, whatever its status, through the gateway and the OPERA loader."""
    night = date(2016, 8, 15)
    days = DateRange(night - LONGEST_REAL_STAY, night)
    clock = ManualClock(datetime(2016, 9, 1, 6, tzinfo=UTC))
    chain = chain_from_file(file, clock, arrivals=days)
    for hotel in chain.hotels.values():
        hotel.bookings = {id: each for id, each in hotel.bookings.items() if each.departure > night}
    with gateway(chain) as ohip:
        home.configure(chain.properties_toml(days.start) + ohip.toml(requests_per_second=10_000))
        assert not sync(home.settings, home.lake, days, clock, lambda _: None).problems
    home.build("reports.pace", clock=clock)
    return home.rows(
        """select property_id, rooms_on_the_books, room_revenue_on_the_books from reports.pace
        where stay_date = ? and as_of_date = '2016-07-16' order by property_id desc""",
        night,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["bookings", "page", "pace"])
    parser.add_argument("file", nargs="?", type=Path, help="the real bookings")
    parser.add_argument("--properties", type=int, default=20)
    parser.add_argument("--years", type=int, default=3)
    parser.add_argument("--home", type=Path, help="keep the lake here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(given.home or Path(folder))
        if given.what == "bookings":
            for property_id, rooms, revenue in reference_positions(home, given.file):
                print(f"{property_id}: {rooms} rooms, {revenue:,.2f} for 2016-08-15 as of 2016-07-16")
        else:
            now = Clock().now().replace(hour=6)
            {"page": page, "pace": pace}[given.what](home, given.properties, given.years, now)


if __name__ == "__main__":
    main()
