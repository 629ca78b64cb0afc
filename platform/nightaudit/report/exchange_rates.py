"""The user's exchange rates, in both directions and for every day they hold.

Nothing is built from a model that failed, and every room and report table reads the rates. So a mistake in the file
fails settings.exchange_rate_quotes, which no model reads, while settings.exchange_rates keeps its rows.
"""

import pyarrow as pa

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.files import FileError, parsing
from nightaudit.lake import Lake
from nightaudit.report.user_files import Column, date_column, query, read_rows
from nightaudit.tables import declared

# Rates rounded to a few digits are not exact inverses of each other.
INVERSE_TOLERANCE = 0.01

BOTH_WAYS = """
    with both_ways as (
        select *, false as is_inverse from rows
        union all
        select * replace (to_currency as from_currency, from_currency as to_currency, 1 / rate as rate), true from rows
    )
"""

CONTRADICTION = f"""
    {BOTH_WAYS},
    spreads as (
        select
            date, from_currency, to_currency,
            arg_min(place, rate) as lowest_at, min(rate) as lowest,
            arg_max(place, rate) as highest_at, max(rate) as highest,
            count(distinct rate) filter (not is_inverse) as given
        from both_ways
        group by all
    )
    select * from spreads where given > 1 or (given = 1 and highest / lowest > 1 + ?) order by all limit 1
"""

QUOTES = "select from_currency, to_currency, date as day, min(rate) as rate from rows group by all order by all"

DAILY = f"""
    {BOTH_WAYS},
    quotes as (
        select from_currency, to_currency, date, arg_min(rate, is_inverse) as rate
        from both_ways
        where from_currency <> to_currency
        group by all
    ),
    spans as (
        select *, least(lead(date) over (partition by from_currency, to_currency order by date), date + ?) as ends
        from quotes
    )
    select
        from_currency, to_currency, unnest(range(date, ends, interval 1 day))::date as day,
        rate::decimal(24, 12) as rate
    from spans
    order by all
"""


def quotes(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    try:
        rows = _read(settings)
    except FileError as error:
        raise FileError(f"{error} The last good rates, if any, stand until this is put right.") from None
    return query(QUOTES, rows=rows)


def build(settings: Settings, lake: Lake, clock: Clock) -> pa.Table:
    try:
        rows = _read(settings)
    except FileError:
        return lake.query("from settings.exchange_rates")
    return query(DAILY, settings.analysis.rate_valid_days, rows=rows)


def _read(settings: Settings) -> pa.Table:
    analysis = settings.analysis
    rate = parsing.number("rate", "either", "double")
    columns = [
        date_column("date", analysis),
        *(
            Column(name, f"nullif(regexp_extract(upper({name}), '^[A-Z]{{3}}$'), '')", "a three-letter code")
            for name in ("from_currency", "to_currency")
        ),
        Column("rate", f"case when {rate} between 1e-6 and 1e6 then {rate} end", "between 0.000001 and 1000000"),
    ]
    rows = read_rows(analysis.exchange_rates, columns, analysis)
    if rows is None:
        return declared("settings.exchange_rate_quotes").arrow_schema.empty_table().rename_columns({"day": "date"})
    for clash in query(CONTRADICTION, INVERSE_TOLERANCE, rows=rows).to_pylist():
        raise FileError(
            "The exchange rates disagree: on {date}, 1 {from_currency} is {lowest:.6g} {to_currency} by "
            "{lowest_at} and {highest:.6g} by {highest_at}. A rate says how much of to_currency one unit of "
            "from_currency buys, and one direction is enough.".format(**clash)
        )
    return rows
