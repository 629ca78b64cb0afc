"""How the days are asked for makes no difference to the numbers."""

from datetime import timedelta
from random import Random

import pytest

from nightaudit.clock import DateRange
from nightaudit.opera.sync import sync
from nightaudit.tables import declared
from platform_tests.home import Home
from platform_tests.whole.world import SMALL_HOTELS, small_group

PROCESSED = ("processed.reservations", "processed.rooms", "processed.guests")


def processed_after(home, clock, ranges):
    for days in ranges:
        assert not sync(home.settings, home.lake, days, clock, lambda _: None).problems
    home.build(*PROCESSED, clock=clock)
    columns = {name: [each for each in declared(name).column_names if each != "synced_timestamp"] for name in PROCESSED}
    return [home.rows(f"select {', '.join(columns[name])} from {name} order by all") for name in PROCESSED]


@pytest.mark.slow
def test_a_range_its_days_in_any_order_and_a_rerun_give_equal_tables(tmp_path):
    with small_group(tmp_path / "range", days=50, hotels=SMALL_HOTELS[:1]) as (home, group):
        clock, start = group.chain.clock, home.settings.start_date
        # These days lie before the look-back, so only asking for them loads them.
        days = DateRange(start, start + timedelta(days=15))
        singly = [DateRange(day, day) for day in Random(1).sample(list(days), len(days))]

        as_one_range = processed_after(home, clock, [days])
        first = min(each.arrival for each in group.chain.hotels["LON"].bookings.values())
        assert home.rows("select min(check_in_date) from processed.reservations") == [(first,)]
        assert processed_after(Home(tmp_path / "days", group.settings), clock, singly) == as_one_range
        assert processed_after(home, clock, [days]) == as_one_range
