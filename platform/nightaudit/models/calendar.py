"""The days that the models are laid over."""

from datetime import date, timedelta

import pyarrow as pa

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.lake import Lake
from nightaudit.lake.progress import DATASETS, loaded_days
from nightaudit.tables import declared

HORIZON = timedelta(days=730)


def calendar(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    return pa.table({"day": list(DateRange(date(1990, 1, 1), date(2060, 12, 31)))})


def property_days(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    loaded = {source: loaded_days(lake, source) for source in DATASETS if settings.properties_of(source)}
    rows = []
    for hotel in settings.properties:
        today = hotel.business_date(clock.now())
        rows += [
            {
                "property_id": hotel.id,
                "day": day,
                "rooms_available": hotel.rooms_on(day),
                "currency": hotel.currency,
                "is_closed": day < today,
                "is_loaded": day in loaded[hotel.source][hotel.id],
            }
            for day in DateRange(hotel.start_date, today + HORIZON)
        ]
    return pa.Table.from_pylist(rows, declared("settings.property_days").arrow_schema)
