"""The real bookings: where they are, and their totals read straight from the file."""

from datetime import date
from pathlib import Path

import duckdb

from nightaudit.clock import DateRange

FILE = "data/hotel-bookings/hotel_bookings.csv.gz"
BOOKINGS = Path(__file__).parents[3] / "shared" / FILE
ALL_STAYS = DateRange(date(2015, 7, 1), date(2017, 9, 14))

TOTALS_IN_THE_LAKE = """
    select property_id, sum(rooms_occupied), sum(room_revenue) from reports.daily_performance group by all order by all
"""


def totals_in_the_file(path: Path, arrivals: DateRange = ALL_STAYS) -> list[tuple]:
    """Each hotel's stayed nights and revenue, by a route that shares nothing with the sandbox."""
    query = """
        with bookings as (
            select
                upper(split_part(hotel, ' ', 1)) as property_id,
                stays_in_weekend_nights::int + stays_in_week_nights::int as nights,
                adr::decimal(18, 4) as rate,
                strptime(arrival_date_year || arrival_date_month || arrival_date_day_of_month, '%Y%B%-d') as arrival
            from read_csv(?, all_varchar = true)
            where reservation_status = 'Check-Out'
        )
        select property_id, sum(nights), sum(nights * rate) from bookings
        where arrival between ? and ? group by all order by all
    """
    return duckdb.connect().execute(query, [str(path), arrivals.start, arrivals.end]).fetchall()
