"""Which property-days are complete. The lake records this, not Dagster's database."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime

import pyarrow as pa

from nightaudit.clock import DateRange
from nightaudit.config import Property
from nightaudit.lake.store import Lake
from nightaudit.tables import declared

TABLE = "audit.loaded_days"
DATASETS = {
    "opera": ("reservations", "daily_rates", "guest_profiles"),
    "athenaeum": ("reservations", "revenues"),
}

DatasetDay = tuple[str, str, date]


def _rows(source: str, days: Iterable[DatasetDay], now: datetime | None = None) -> pa.Table:
    table = declared(TABLE)
    rows = [dict(zip(table.column_names, (source, *each, now), strict=True)) for each in set(days)]
    return pa.Table.from_pylist(rows, table.arrow_schema)


def mark_loaded(lake: Lake, source: str, days: Iterable[DatasetDay], now: datetime) -> None:
    """Records each (dataset, property, day) that is not recorded yet."""
    with lake.turn(TABLE):
        new = lake.query(
            f"select * from given anti join {TABLE} using (source, dataset, property_id, day)",
            given=_rows(source, days, now),
        )
        if new.num_rows:
            lake.append(declared(TABLE), new)


def unmark_loaded(lake: Lake, source: str, days: Iterable[DatasetDay]) -> None:
    named = "(source, dataset, property_id, day) in (select source, dataset, property_id, day from given)"
    if (given := _rows(source, days)).num_rows:
        lake.rewrite(declared(TABLE), f"select * from current_rows where not {named}", named, given=given)


def loaded_days(lake: Lake, source: str, dataset: str | None = None) -> dict[str, set[date]]:
    """Each property's days of one dataset, or those on which all of the source's datasets are loaded."""
    datasets = [dataset] if dataset else list(DATASETS[source])
    found = lake.query(
        f"""select property_id, day from {TABLE} where source = $1 and list_contains($2, dataset)
            group by all having count(distinct dataset) = len($2)""",
        [source, datasets],
    )
    days: dict[str, set[date]] = defaultdict(set)
    for property_id, day in zip(*found.to_pydict().values(), strict=True):
        days[property_id].add(day)
    return days


def days_due(hotel: Property, now: datetime) -> DateRange:
    """The closed days that the property's current system has to supply."""
    return DateRange(max(hotel.start_date, hotel.cutoff_date or date.min), hotel.last_closed_day(now))
