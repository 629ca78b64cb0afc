"""The exchange-rate file and the night-audit totals, as users write them."""

from datetime import date
from decimal import Decimal

import pytest

from nightaudit.clock import Clock
from nightaudit.errors import NightauditError
from nightaudit.report import exchange_rates, night_audit_totals

RATES = "date,from_currency,to_currency,rate\n"
LISBON = '[[properties]]\nid = "LIS"\nsource = "opera"\ncurrency = "EUR"\nrooms = 10\n'


def rates(home, text, more=""):
    (home.path / "rates.csv").write_text(text)
    settings = home.configure(f'[analysis]\nexchange_rates = "rates.csv"\n{more}')
    exchange_rates.quotes(settings, None, Clock())
    rows = exchange_rates.build(settings, None, Clock()).to_pylist()
    return {(row["from_currency"], row["to_currency"], row["day"].isoformat()): row["rate"] for row in rows}


def totals(home, *texts, more=""):
    (home.path / "audits").mkdir()
    for number, text in enumerate(texts):
        (home.path / "audits" / f"{number}.csv").write_text(text)
    settings = home.configure(f'{LISBON}[analysis]\nnight_audit_totals = "audits"\n{more}')
    return [tuple(row.values()) for row in night_audit_totals.build(settings, None, Clock()).to_pylist()]


def test_a_rate_holds_both_ways_until_the_next_or_until_it_is_too_old(home):
    found = rates(home, RATES + "2025-03-01,usd,GBP,0.8\n2025-03-03,GBP,USD,2\n", "rate_valid_days = 3")

    to_pounds = {day: rate for (source, _, day), rate in found.items() if source == "USD"}
    assert to_pounds == {f"2025-03-0{day}": Decimal("0.8" if day < 3 else "0.5") for day in range(1, 6)}
    assert found["GBP", "USD", "2025-03-02"] == Decimal("1.25")
    assert len(found) == 10


def test_rounded_inverses_are_each_kept_as_written(home):
    found = rates(home, RATES + "2025-03-01,EUR,GBP,0.85\n2025-03-01,GBP,EUR,1.18\n2025-03-01,GBP,GBP,1\n")

    assert found["EUR", "GBP", "2025-03-01"] == Decimal("0.85")
    assert found["GBP", "EUR", "2025-03-01"] == Decimal("1.18")
    assert ("GBP", "GBP", "2025-03-01") not in found


@pytest.mark.parametrize("second", ["GBP,EUR,0.85", "EUR,GBP,0.851"])
def test_rates_that_disagree_are_refused_naming_both_lines(home, second):
    with pytest.raises(NightauditError, match=r"disagree.*rates\.csv, line 2.*rates\.csv, line 3"):
        rates(home, RATES + f"2025-03-01,EUR,GBP,0.85\n2025-03-01,{second}\n")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2025-03-02,EUR,GBP,0", "line 3: rate is not"),
        ("2025-03-02,EUR,GBP,", "line 3: rate is not"),
        ("2025-03-02,Euro,GBP,1", "line 3: from_currency is not"),
        ("2025-02-30,EUR,GBP,1", "line 3: date is not"),
        ("2025-03-02,EUR,GBP,0,85", "line 3"),
    ],
)
def test_an_unreadable_rate_is_refused_naming_its_line(home, row, message):
    with pytest.raises(NightauditError, match=rf"rates\.csv, {message}"):
        rates(home, RATES + f"2025-03-01,EUR,GBP,0.85\n{row}\n")


def test_a_rate_file_with_only_a_header_gives_no_rates(home):
    assert rates(home, RATES) == {}


def test_a_mistake_in_the_rates_fails_the_build_and_holds_no_other_table_back(home):
    home.configure(f'{LISBON}[analysis]\nexchange_rates = "rates.csv"\nrate_valid_days = 1')
    models, file = ("settings.exchange_rate_quotes", "staging.property_rates"), home.path / "rates.csv"
    with pytest.raises(NightauditError, match=r"no file.*rates\.csv"):
        home.build(*models)
    file.write_text(RATES + "2025-03-01,EUR,GBP,0.8\n")
    home.build(*models)

    file.write_text(RATES + "2025-03-01,EUR,GBP,0.5\n2025-03-02,EUR,GBP,n/a\n")
    home.configure(home.file.read_text() + "\n" + LISBON.replace("LIS", "OPO"))
    with pytest.raises(NightauditError, match=r"rates\.csv, line 3.*last good rates"):
        home.build(*models, full=True)

    found = home.rows("select property_id, exchange_rate from staging.property_rates order by all")
    assert found == [("LIS", Decimal("1.25")), ("OPO", Decimal("1.25"))]


def test_totals_come_from_every_file_in_the_users_own_spelling(home):
    found = totals(
        home,
        "Hotel;Business Date;Rooms Sold;Room Revenue\nLIS;01/03/2025;8;1.234,50\nLIS;02/03/2025;;10\n",
        "hotel,business_date,rooms_sold\nLIS,2025-03-01,8\n",
        more='decimal_mark = ","\ncolumns = { property_id = "Hotel" }',
    )

    assert found == [
        ("LIS", date(2025, 3, 1), "room_revenue", Decimal("1234.5")),
        ("LIS", date(2025, 3, 1), "rooms_sold", 8),
        ("LIS", date(2025, 3, 2), "room_revenue", 10),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("property_id,business_date,rooms_sold\nLIX,2025-03-01,8\n", "line 2: property_id is not a property"),
        ("property_id,business_date,rooms_sold\nLIS,2025-03-01,eight\n", "line 2: rooms_sold is not a number"),
        ("property_id;business_date;room_revenue\nLIS;2025-03-01;1.234\nLIS;2025-03-02;9,50\n", "decimal_mark"),
        ("property_id,business_date,sold\nLIS,2025-03-01,8\n", "at least one of the columns rooms_occupied"),
        ("property_id,business_date,rooms_sold\nLIS,2025-03-01,8\nLIS,2025-03-01,9\n", "two values.*line 2.*line 3"),
    ],
)
def test_totals_that_cannot_be_compared_are_refused(home, text, message):
    with pytest.raises(NightauditError, match=message):
        totals(home, text)
