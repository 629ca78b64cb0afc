"""Which days the loaded export speaks for."""

from datetime import timedelta

import pyarrow as pa

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.lake import Lake
from nightaudit.tables import declared


def covered_days(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    arrivals = lake.query("""
        select property_id, min(check_in_date) as first_day from legacy.reservations
        where status in ('confirmed', 'checked_in', 'checked_out') group by property_id
    """)
    first_days = {row["property_id"]: row["first_day"] for row in arrivals.to_pylist()}
    rows = []
    for hotel in settings.properties:
        if hotel.cutoff_date and hotel.id in first_days:
            last_day = min(hotel.cutoff_date - timedelta(days=1), hotel.last_closed_day(clock.now()))
            rows += [
                {"property_id": hotel.id, "day": day, "rooms_available": hotel.rooms_on(day)}
                for day in DateRange(first_days[hotel.id], last_day)
            ]
    return pa.Table.from_pylist(rows, declared("legacy_merge.days").arrow_schema)
