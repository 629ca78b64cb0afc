"""Files of clashing ids and bad values, sent again and again. None may trip a blocking check."""

from random import Random

import pytest

from platform_tests.athenaeum.hotel import Athenaeum, booking, charge

STAGED = ("booking_lines", "revenue_lines", "reservations", "nights", "guests", "versions", "price_versions")
TABLES = ("reports.athenaeum_postings", *(f"staging.athenaeum_{name}" for name in STAGED))


def bookings(pick):
    for _ in range(pick(range(8))):
        yield booking(
            pick(["A", "B", "C", "D", ""]),
            pick(["CONFIRMED", "CHKIN", "CHKOUT", "CANCELED", "NOSHOW", "?"]),
            (pick([1, 2, 3]), pick([2, 3, 5, 9, 32])),
            pick(["01/03/2025 09:00", "02/03/2025", "", "never"]),
            pick(["P1", "P2", ""]),
        )


def charges(pick):
    for _ in range(pick(range(25))):
        yield charge(
            pick([*range(12), ""]),
            pick(["A", "B", "C", "E", ""]),
            pick([1, 2, 3, 4, 6, 32]),
            pick(["100", "100", "-0.01", "33.3333", "9999999999", "1e20", ""]),
            pick(["Room", "Room", "room", "Adjustment", "F&B", "Other", "Tax", "?"]),
            pick(["N", "N", "N", "Y", "", "?"]),
            pick(["P1", "P3", ""]),
            pick(["Byron", "Lovelace", ""]),
        )


@pytest.mark.slow
def test_revenue_always_ties_and_a_daily_build_equals_a_full_one(home):
    ath, random = Athenaeum(home, today=5), Random(7)
    for _ in range(3):
        for day in random.sample(range(1, 5), 3):
            ath.bookings(day, *bookings(random.choice))
            ath.revenue(day, *charges(random.choice))
        assert not ath.sync().problems
        home.build(*TABLES, clock=ath.clock)

    daily = [home.rows(f"from {table} order by all") for table in TABLES]
    home.build(*TABLES, clock=ath.clock, full=True)
    assert daily == [home.rows(f"from {table} order by all") for table in TABLES]
    assert all(daily)
