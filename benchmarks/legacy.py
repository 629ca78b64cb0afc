"""The legacy merge: exact on the real bookings, and timed on a million made-up ones beside Spark.

python -m benchmarks.legacy real [--cutoffs RESORT CITY]
python -m benchmarks.legacy million [--reservations N] [--engines duckdb spark]
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from decimal import Decimal
from multiprocessing import get_context
from pathlib import Path

import duckdb
import psutil

from nightaudit.clock import Clock
from nightaudit.legacy.load import load
from nightaudit.models.project import load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.tables import declared
from platform_tests.home import Home
from platform_tests.legacy.export import SECTION
from platform_tests.legacy.migration import migrate_and_sync, totals
from platform_tests.sandbox.real_bookings import BOOKINGS
from platform_tests.stays.staged import OPERA, hotel

# From the README that comes with the data: bookings, stayed nights and their revenue.
PUBLISHED = {"CITY": (79_330, 135_153, Decimal("14394410.18")), "RESORT": (40_060, 119_887, Decimal("11601850.23"))}

CUTOFF = date(2025, 1, 1)
HOTELS = 10
MERGED = ["processed.reservations", "processed.rooms", "processed.guests", "reports.legacy_unmatched"]
# Five years of arrivals before the cutoff and three months after it. What reaches past the cutoff is moved.
STAYS = f"""
    select *, check_out_date > date '{CUTOFF}' as is_moved
    from (
        select
            n, 'H' || n % {HOTELS} as property_id, 'L' || n as res_id_og, 'G' || n // 2 as guest_id_og,
            date '{CUTOFF}' + (90 - (hash(n, 1) % 1916)::integer) as check_in_date,
            check_in_date + 1 + (hash(n, 2) % 5)::integer as check_out_date,
            check_in_date - (hash(n, 3) % 200)::integer as booking_date,
            if(hash(n, 4) % 4 = 0, 'cancelled', 'checked_out') as status,
            (6000 + hash(n, 5) % 20000)::integer * 0.01 as rate
        from range($count) as numbers (n)
    )
"""
NIGHTS = "select *, check_in_date + unnest(range(check_out_date - check_in_date))::integer as room_stay_date from stays"
EXPORT = {
    "reservations": "select * exclude (n, rate, is_moved), 'WEB' as channel, 2 as guests_adults from stays",
    "rooms": "select property_id, res_id_og, room_stay_date, rate as room_stay_date_rate_net from nights",
    "guests": "select distinct guest_id_og, 'Name ' || guest_id_og as last_name from stays",
    "id_mapping": "select property_id, n as opera_res_id, res_id_og from stays where is_moved",
}
STAGED = {
    "staging.opera_reservations": """
        select * replace (n as res_id_og), md5(n::text) as res_id, 'opera' as source_system, false as has_postings
        from stays where is_moved""",
    "staging.opera_nights": "select *, md5(n::text) as res_id, rate as booked_rate_net from nights where is_moved",
}


def real(folder: Path, resort: date, city: date) -> bool:
    home, started = Home(folder), time.monotonic()
    migrate_and_sync(home, chain_from_file(BOOKINGS, Clock()), {"RESORT": resort, "CITY": city}, bulk=True)
    classes = "select property_id, legacy_class, count(*) from processed.reservations group by all order by all"
    print(*home.rows(classes), sep="\n")
    print(f"{time.monotonic() - started:.0f} s wall, {time.process_time():.0f} s CPU")
    print(totals(home), "as published" if totals(home) == PUBLISHED else "DIFFERS")
    return totals(home) == PUBLISHED


def million(folder: Path, count: int, engines: list[str]) -> bool:
    hotels = "".join(hotel(f"H{number}", 9999, cutoff_date=CUTOFF) for number in range(HOTELS))
    settings = f"start_date = {CUTOFF}\n{hotels}{OPERA}{SECTION}"
    home = Home(folder, settings)
    expected = apart(generate, folder, settings, count)
    apart(timed, "load", load_export, folder, settings)
    right = []
    for engine in engines:
        apart(timed, f"merge on {engine}", merge, folder, f'engine = "{engine}"\n{settings}')
        found = home.rows("select count(*), sum(room_nights), sum(total_net) from processed.reservations")
        print("  reservations, nights, revenue:", *found[0], "as generated" if found == expected else "DIFFER")
        right.append(found == expected)
    return all(right)


def generate(folder: Path, settings: str, count: int) -> list[tuple]:
    """Writes the export as CSV and OPERA's side as Clean. Returns what the merge must come to."""
    home, connection = Home(folder, settings), duckdb.connect()
    connection.execute(f"create table stays as {STAYS}", {"count": count}).execute(f"create view nights as {NIGHTS}")
    for name, rows in EXPORT.items():
        (folder / "export" / name).mkdir(parents=True)
        connection.sql(rows).write_csv(str(folder / "export" / name / "all.csv"))
    for name, rows in STAGED.items():
        home.lake.replace(declared(name), connection.sql(rows).to_arrow_table())
    build(home, before_the_merge=True)
    return connection.sql(f"select {count}, count(*), sum(rate) from nights where status = 'checked_out'").fetchall()


def load_export(home: Home) -> None:
    loaded = load(home.settings, home.lake, Clock(), lambda message: None)
    print(loaded.problems or loaded.rows)


def merge(home: Home) -> None:
    build(home, before_the_merge=False)


def build(home: Home, before_the_merge: bool) -> None:
    """Guest clustering is left out: it is Python on either engine, and has a benchmark of its own."""
    project = load_project(home.settings)
    needed = {name for name in project.with_ancestors(set(MERGED)) if "opera_" not in name and "identity" not in name}
    of_the_merge = {name for name in needed if name in MERGED or name.startswith("legacy_merge.")}
    selected = needed - of_the_merge if before_the_merge else of_the_merge
    built = list(Build(home.settings, home.lake, project, Clock()).run(selected, full=True))
    raise_problems(built)
    if not before_the_merge:
        print(", ".join(f"{each.name} {each.seconds:.1f} s" for each in built))


def timed(label: str, work: Callable[[Home], None], folder: Path, settings: str) -> None:
    started = time.monotonic()
    work(Home(folder, settings))
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    cpu = sum(sum(each.cpu_times()[:2]) for each in processes)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{label}: {time.monotonic() - started:.1f} s wall, {cpu:.1f} s CPU, {peak:,.0f} MB at most")
    for java in processes[1:]:
        print(f"  and {java.memory_info().rss / 2**20:,.0f} MB in {java.name()} at the end")


def apart(function: Callable, *arguments: object) -> object:
    """Runs in a process of its own, so that its memory and CPU time are its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("which", choices=["real", "million"])
    parser.add_argument("--cutoffs", nargs=2, type=date.fromisoformat, default=[date(2016, 8, 15), date(2017, 3, 26)])
    parser.add_argument("--reservations", type=int, default=1_000_000)
    parser.add_argument("--engines", nargs="+", choices=["duckdb", "spark"], default=["duckdb", "spark"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.which == "real":
            sys.exit(not real(Path(folder), *given.cutoffs))
        sys.exit(not million(Path(folder), given.reservations, given.engines))


if __name__ == "__main__":
    main()
