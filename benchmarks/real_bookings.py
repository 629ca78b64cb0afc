"""All the real bookings through the sandbox, HTTP and `nightaudit sync`, checked against the published totals.

python -m benchmarks.real_bookings [--bulk]
"""

import argparse
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from benchmarks.measuring import measure
from nightaudit.clock import Clock
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.ohip import Switches, gateway
from platform_tests.home import Home
from platform_tests.sandbox.comparison import wrong_reservations
from platform_tests.sandbox.real_bookings import ALL_STAYS, BOOKINGS

# From the README that comes with the data: rooms occupied and room revenue, for City and then Resort.
PUBLISHED = {
    "true": [(135_153, Decimal("14394410.18")), (119_887, Decimal("11601850.23"))],
    "year(stay_date) = 2016": [(65_780, Decimal("6856111.46")), (54_037, Decimal("4822927.67"))],
    "stay_date = date '2016-08-15'": [(212, Decimal("26958.56")), (179, Decimal("33233.08"))],
}
TOTALS = """
    select sum(rooms_occupied), sum(room_revenue) from reports.daily_performance
    where {} group by property_id order by property_id
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bulk", action="store_true", help="take revenue from the dailySummary API")
    bulk = {"bulk_external_system": "LAKE", "bulk_poll_seconds": 1} if parser.parse_args().bulk else {}
    chain = chain_from_file(BOOKINGS, Clock())
    bookings = sum(len(hotel.bookings) for hotel in chain.hotels.values())

    # Neither side waits: this measures calls, memory and correctness. backfill_speed measures waiting.
    with tempfile.TemporaryDirectory() as folder, gateway(chain, Switches(job_seconds=0)) as ohip:
        opera = ohip.toml(requests_per_second=100_000, **bulk)
        home = Home(Path(folder), f"start_date = {ALL_STAYS.start}\n{chain.properties_toml(ALL_STAYS.start)}{opera}")
        cpu = time.process_time()
        print("sync:", measure(home.file, "sync", "--from", str(ALL_STAYS.start), "--to", str(ALL_STAYS.end)))
        print(f"sandbox: {time.process_time() - cpu:.0f} CPU s")
        print(f"{ohip.calls.total():,} calls for {bookings:,} bookings: {ohip.calls.total() / bookings:.3f} each")
        print(dict(ohip.calls))

        totals = {days: home.rows(TOTALS.format(days)) for days in PUBLISHED}
        for days, found in totals.items():
            print(f"where {days}: {found}", "as published" if found == PUBLISHED[days] else "DIFFERS")
        wrong = wrong_reservations(home, chain)
        print(f"{len(wrong)} reservations differ from the sandbox's books", *list(wrong.items())[:3], sep="\n")
    sys.exit(bool(wrong) or totals != PUBLISHED)


if __name__ == "__main__":
    main()
