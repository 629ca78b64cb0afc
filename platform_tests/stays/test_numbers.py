"""Each rule of docs/numbers.md, on one lake. Every expected figure is worked out from the stays below."""

from decimal import Decimal

import pytest

from platform_tests.home import Home
from platform_tests.stays.staged import OPERA, START, TODAY, Staged, day, hotel, res_id

NOT_LOADED = 15
SETTINGS = f"""
start_date = {START}
{hotel("A", rooms=50)}
{hotel("B", rooms=8, complimentary_rate_codes=["COMP"])}
{OPERA}
[analysis]
exchange_rates = "rates.csv"
rate_valid_days = 1
replacements.channel = {{ "b'com" = "Booking.com" }}
"""


def stage(staged):
    stay, night = staged.stay, staged.night
    stay("plain", 1, 3, channel="b'com")
    stay("three rooms", 1, 2, rate=300, rooms_booked=3)
    stay("day use", 1, 1, rate=40)
    stay("cancelled", 1, 3, status="cancelled", cancellation_date=day(-4))
    stay("reinstated", 1, 2, cancellation_date=day(-4))
    stay("pseudo", 1, 2, rate=25, room_pm=True)
    stay("unpriced", 1, 3, rate=None)
    stay("shortened", 1, 2)
    for old in (2, 3):
        night("shortened", old, booked_rate_net=100, forecast_other_net=5)

    stay("8", 4, 7, rate=10, share_group="x", status="cancelled")
    stay("9", 4, 6, rate=50, share_group="x")
    stay("10", 4, 7, rate=30, share_group="x")

    stay("posted", 8, 11, has_postings=True)
    night("posted", 8, posted_rate_net=90, posted_fnb_net=20, forecast_fnb_net=99, is_room_charged=True)
    night("posted", 9, posted_rate_net=0, is_room_charged=True)
    night("posted", 13, posted_rate_net=-10)
    stay("no-show fee", 8, 9, status="no_show", has_postings=True)
    night("no-show fee", 8, posted_other_net=60)
    stay("in house", TODAY, TODAY + 2, status="checked_in", has_postings=True)
    night("in house", TODAY, posted_rate_net=80, is_room_charged=True)
    night("in house", TODAY + 1, forecast_fnb_net=15)
    stay("awaited", NOT_LOADED, NOT_LOADED + 1, has_postings=True)
    stay("placeholder", 8, 8, rate=None, has_postings=True, is_placeholder=True, rooms_booked=0)
    night("placeholder", 8, posted_fnb_net=12)

    stay("euros", 1, 2, rate="100.05", currency="EUR")
    stay("dollars", 1, 2, currency="USD")

    in_b = {"property_id": "B"}
    stay("paid", 1, 2, rate="100.01", **in_b)
    stay("free by rate", 1, 2, rate=0, **in_b)
    stay("complimentary", 1, 2, rate=0, room_rate_code="COMP", **in_b)
    stay("no price", 1, 2, rate=None, **in_b)
    stay("for the day", 1, 1, rate=30, **in_b)
    stay("only unpriced", 5, 6, rate=None, **in_b)
    stay("in a gap", NOT_LOADED, NOT_LOADED + 1, **in_b)
    staged.close(but=[NOT_LOADED])


def staged_in(folder):
    home = Home(folder, SETTINGS)
    (folder / "rates.csv").write_text(f"date,from_currency,to_currency,rate\n{day(1)},EUR,GBP,0.85\n")
    staged = Staged(home)
    stage(staged)
    staged.failing = staged.build("reports.daily_performance", "processed.reservations")
    return staged


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    return staged_in(tmp_path_factory.mktemp("numbers"))


def rooms(staged, id, columns="room_count, room_stay_date_rate_net"):
    sql = f"select room_stay_date, {columns} from processed.rooms where res_id = ?"
    return {(row[0] - START).days: row[1:] for row in staged.home.rows(sql, res_id("A", id))}


def reservation(staged, id, columns):
    [row] = staged.home.rows(f"select {columns} from processed.reservations where res_id_og = ?", id)
    return row


def report(staged, number, columns):
    sql = f"select {columns} from reports.daily_performance where property_id = 'B' and stay_date = ?"
    [row] = staged.home.rows(sql, day(number))
    return row


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("plain", {1: (1, 100), 2: (1, 100), 3: (0, 0)}),
        ("three rooms", {1: (3, 300), 2: (0, 0)}),
        ("day use", {1: (0, 40)}),
        ("cancelled", {1: (0, 0), 2: (0, 0), 3: (0, 0)}),
        ("pseudo", {1: (0, 25), 2: (0, 0)}),
        ("unpriced", {1: (1, None), 2: (1, None), 3: (0, 0)}),
        ("shortened", {1: (1, 100), 2: (0, 0)}),
        ("9", {4: (1, 50), 5: (1, 50), 6: (0, 0)}),
        ("10", {4: (0, 30), 5: (0, 30), 6: (1, 30), 7: (0, 0)}),
        ("posted", {8: (1, 90), 9: (1, 0), 10: (1, 0), 11: (0, 0), 13: (0, -10)}),
        ("in house", {TODAY: (1, 80), TODAY + 1: (1, 100), TODAY + 2: (0, 0)}),
        ("awaited", {NOT_LOADED: (1, None), NOT_LOADED + 1: (0, 0)}),
        ("euros", {1: (1, Decimal("85.0425")), 2: (0, 0)}),
        ("dollars", {1: (1, None), 2: (0, 0)}),
    ],
)
def test_rooms_and_room_revenue_by_date(staged, id, expected):
    assert rooms(staged, id) == expected


def test_stay_days_include_the_departure_and_day_use_but_no_pseudo_room_or_placeholder(staged):
    flags = "room_stay_date_is_stay_day, room_stay_date_is_stay_night, day_use_count"
    assert rooms(staged, "shortened", flags) == {1: (True, True, 0), 2: (True, False, 0)}
    assert rooms(staged, "day use", flags) == {1: (True, False, 1)}
    assert rooms(staged, "pseudo", flags) == {1: (False, False, 0), 2: (False, False, 0)}
    assert rooms(staged, "placeholder", flags) == {8: (False, False, 0)}


def test_only_booked_columns_hold_what_did_not_happen(staged):
    assert rooms(staged, "cancelled", "booked_room_count, booked_rate_net") == {1: (1, 100), 2: (1, 100), 3: (0, 0)}


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("plain", (2, 2, 0, 200, 200)),
        ("three rooms", (1, 3, 0, 300, 300)),
        ("10", (3, 1, 0, 90, 90)),
        ("shortened", (1, 1, 0, 100, 100)),
        ("unpriced", (2, 2, 2, None, None)),
        ("posted", (3, 3, 0, 80, 100)),
        ("no-show fee", (0, 0, 0, 0, 60)),
        ("in house", (2, 2, 0, 180, 195)),
        ("placeholder", (0, 0, 0, 0, 12)),
    ],
)
def test_reservation_totals(staged, id, expected):
    assert (
        reservation(staged, id, "stay_nights, room_nights, unpriced_nights, total_room_rate_net, total_net") == expected
    )


def test_each_row_says_what_its_revenue_rests_on(staged):
    bases = [set(rooms(staged, id, "revenue_basis").values()) for id in ("plain", "posted", "in house")]
    assert bases == [{("rates",)}, {("postings",)}, {("forecast",)}]


def test_windows_count_back_from_arrival_and_a_reinstated_booking_is_not_cancelled(staged):
    assert reservation(staged, "cancelled", "booking_window, cancellation_window") == (11, 5)
    assert reservation(staged, "reinstated", "cancellation_date, cancellation_window") == (None, None)


def test_replacements_and_conversions_keep_the_original(staged):
    assert reservation(staged, "plain", "channel, channel_og") == ("Booking.com", "b'com")
    assert reservation(staged, "euros", "currency, currency_og") == ("GBP", "EUR")


def test_a_check_names_the_missing_exchange_rate(staged):
    assert staged.failing.keys() == {"exchange_rates_are_known", "rooms_are_priced"}
    assert staged.failing["exchange_rates_are_known"].detail.endswith(f"USD GBP {day(1)}")


def test_the_report_leaves_complimentary_rooms_unsold_and_unpriced_ones_out_of_adr(staged):
    assert report(staged, 1, "rooms_occupied, rooms_sold, rooms_unpriced, day_use_rooms") == (4, 3, 1, 1)
    assert report(staged, 1, "room_revenue, occupancy, adr, revpar") == (
        Decimal("130.01"),
        3 / 8,
        Decimal("65.005"),
        Decimal("16.2513"),
    )


def test_the_report_tells_an_empty_day_from_an_unknown_one(staged):
    columns = "is_complete, rooms_available, rooms_sold, room_revenue, adr"
    assert report(staged, 3, columns) == (True, 8, 0, 0, None)
    assert report(staged, 5, columns) == (True, 8, 1, None, None)
    assert report(staged, NOT_LOADED, columns) == (False, 8, None, None, None)


@pytest.mark.slow
def test_rebuilding_what_changed_equals_a_full_build(tmp_path):
    staged = staged_in(tmp_path)
    staged.stay("9", 4, 6, rate=50, share_group="x", status="cancelled")
    staged.stay("plain", 17, 18)
    staged.close()
    with (tmp_path / "rates.csv").open("a") as rates:
        rates.write(f"{day(1)},USD,GBP,0.5\n")
    tables = ["processed.rooms", "processed.reservations", "reports.daily_performance"]

    staged.build(*tables)
    assert {each.how for each in staged.built if each.name in [*tables, "clean.rooms"]} == {"changes"}
    assert rooms(staged, "10")[4] == (1, 30)
    assert rooms(staged, "dollars")[1] == (1, 50)
    patched = [staged.home.rows(f"select * from {name} order by all") for name in tables]
    staged.build(*tables, full=True)
    assert patched == [staged.home.rows(f"select * from {name} order by all") for name in tables]
