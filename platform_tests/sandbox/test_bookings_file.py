from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from nightaudit.clock import Clock, DateRange, ManualClock
from nightaudit.errors import NightauditError
from nightaudit.sandbox.bookings_file import REQUIRED, chain_from_file

HEADER = ",".join(REQUIRED)
GOOD = "City Hotel,10,2016,May,20,1,2,99.5,Canceled,2016-05-15"


def test_the_real_bookings_as_of_a_day_give_the_published_book(shared):
    """The figures are those that come with the data, for 15 August 2016 as seen on 16 July."""
    clock, night = ManualClock(datetime(2016, 7, 17, 3, tzinfo=UTC)), date(2016, 8, 15)
    chain = chain_from_file(
        shared / "data/hotel-bookings/hotel_bookings.csv.gz", clock, DateRange(date(2016, 6, 1), night)
    )
    for id, rooms, revenue in [("RESORT", 170, "30181.47"), ("CITY", 190, "22905.37")]:
        staying = [each for each in chain.hotels[id].bookings.values() if each.arrival <= night < each.departure]
        rates = [each.nights[0].rate for each in staying if each.is_live]
        assert (len(rates), sum(rates)) == (rooms, Decimal(revenue))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hotel,adr\n", "lacks the columns lead_time"),
        (f"{HEADER}\n", "holds no bookings"),
        (f"{HEADER}\n{GOOD}\n{GOOD.replace('99.5', 'NaN')}\n", "line 3: adr must be an amount"),
        (f"{HEADER}\n{GOOD.replace('May', 'Mai')}\n", "line 2: arrival_date_month"),
        (f"{HEADER}\n{GOOD.replace(',1,2,', ',1,9999999,')}\n", "at most 3660 nights"),
        (f"{HEADER}\n{GOOD.replace(',10,', ',99999999999,')}\n", "line 2"),
        (f"{HEADER}\nCity Hotel,10\n", "line 2"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "bookings.csv").write_text(text)
    with pytest.raises(NightauditError, match=message):
        chain_from_file(tmp_path / "bookings.csv", Clock())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(NightauditError, match=r"Cannot read .*absent\.csv"):
        chain_from_file(tmp_path / "absent.csv", Clock())
