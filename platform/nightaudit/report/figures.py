"""The report's numbers, for each scope (the group or one property) and period."""

from dataclasses import dataclass
from datetime import date, timedelta

import pyarrow as pa

from nightaudit.clock import DateRange
from nightaudit.config import Settings
from nightaudit.lake import Lake
from nightaudit.report.queries import Row, rows_by, run

GROUP = ""
MIX_ROWS = 7
PACE_DAYS = 90
PACE_MONTHS = 6
MOST_DAYS_TO_PLOT = 100


@dataclass(frozen=True)
class Performance:
    total: Row
    points: list[Row]


@dataclass(frozen=True)
class Pace:
    total: Row
    months: list[Row]
    days: list[Row]


@dataclass(frozen=True)
class Figures:
    last_day: date
    periods: dict[str, DateRange]
    performance: dict[tuple[str, str], Performance]  # by scope and period
    mix: dict[tuple[str, str, str], list[Row]]  # by scope, period and dimension
    pace: dict[str, Pace]  # by scope, for those that are loaded up to the last day


def figures(settings: Settings, lake: Lake) -> Figures | None:
    """None until a day is loaded."""
    last = run(lake, "last_day", {})["day"][0].as_py()
    if last is None or not settings.properties:
        return None
    periods = periods_until(last)
    first = min(days.start for days in periods.values())
    tables = {
        "weights": _weights(settings, lake, DateRange(first - timedelta(weeks=52), last)),
        "period_days": pa.Table.from_pylist(
            [{"period": name, "day": day, "point": _point(day, days)} for name, days in periods.items() for day in days]
        ),
    }
    performance = rows_by(run(lake, "performance", {}, None, **tables), "scope", "period")
    mix = run(lake, "mix", {"first": first, "last": last, "rows": MIX_ROWS}, DateRange(first, last), **tables)
    until = ((last + timedelta(days=1)).replace(day=1) + timedelta(days=31 * PACE_MONTHS)).replace(day=1)
    pace = rows_by(run(lake, "pace", {"last": last, "until": until}, DateRange(last, until), **tables), "scope")
    return Figures(
        last,
        periods,
        {key: Performance(total, points) for key, (*points, total) in performance.items()},
        rows_by(mix, "scope", "period", "dimension"),
        {scope: _pace(total, rows) for scope, (*rows, total) in pace.items()},
    )


def periods_until(last: date) -> dict[str, DateRange]:
    """The first is the one that the page opens on."""
    return {
        "30 days": DateRange(last - timedelta(days=29), last),
        "13 weeks": DateRange(last - timedelta(weeks=13, days=-1), last),
        "52 weeks": DateRange(last - timedelta(weeks=52, days=-1), last),
        "Month to date": DateRange(last.replace(day=1), last),
        "Year to date": DateRange(last.replace(month=1, day=1), last),
    }


def _weights(settings: Settings, lake: Lake, days: DateRange) -> pa.Table:
    properties = pa.Table.from_pylist(
        [{"property_id": each.id, "currency": each.currency} for each in settings.properties]
    )
    currency = settings.analysis.group_currency(settings.properties)
    params = {"first": days.start, "last": days.end, "group": GROUP, "currency": currency}
    return run(lake, "weights", params, properties=properties)


def _point(day: date, period: DateRange) -> date:
    """Where a day is plotted: at itself or, in a long period, at the end of its week."""
    return day if len(period) <= MOST_DAYS_TO_PLOT else day + timedelta(days=(period.end - day).days % 7)


def _pace(total: Row, rows: list[Row]) -> Pace:
    days = [row for row in rows if row["stay_date"]]
    return Pace(total, months=[row for row in rows if not row["stay_date"]], days=days[:PACE_DAYS])
