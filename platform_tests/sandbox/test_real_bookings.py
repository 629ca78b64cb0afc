"""A few days of the real bookings, from the file through HTTP to the report."""

from datetime import UTC, date, datetime

import pytest

from nightaudit.clock import DateRange, ManualClock
from nightaudit.opera.sync import sync
from nightaudit.sandbox.bookings_file import chain_from_file
from nightaudit.sandbox.ohip import gateway
from platform_tests.sandbox.comparison import wrong_reservations
from platform_tests.sandbox.real_bookings import FILE, TOTALS_IN_THE_LAKE, totals_in_the_file

# These arrivals include the negative rate, and the night on which the clocks go forward.
ARRIVALS = DateRange(date(2017, 3, 5), date(2017, 3, 25))


@pytest.mark.slow
def test_a_slice_of_the_real_bookings_adds_up_to_the_cent(home, shared):
    clock = ManualClock(datetime(2017, 5, 1, 6, tzinfo=UTC))
    chain = chain_from_file(shared / FILE, clock, ARRIVALS)
    with gateway(chain) as ohip:
        settings = home.configure(
            f"start_date = {ARRIVALS.start}\n{chain.properties_toml(ARRIVALS.start)}{ohip.toml()}"
        )
        load = sync(settings, home.lake, None, clock, print)
    home.build("reports.daily_performance", "processed.guests", clock=clock)
    assert load.problems == []
    assert home.rows(TOTALS_IN_THE_LAKE) == totals_in_the_file(shared / FILE, ARRIVALS)
    assert wrong_reservations(home, chain) == {}
    assert ohip.calls.total() <= 1.1 * sum(len(hotel.bookings) for hotel in chain.hotels.values())
