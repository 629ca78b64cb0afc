"""One hotel's first week, in which each booking tells its own story."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from nightaudit.errors import NightauditError
from nightaudit.legacy.load import load
from nightaudit.models.project import load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.tables import declared
from platform_tests.athenaeum.hotel import BOOKINGS, FOLDER, Athenaeum, booking, charge, march
from platform_tests.home import Home

TIE = "reports.athenaeum_postings"
MODELS = (TIE, "processed.reservations", "clean.guests", "clean.rejected", "staging.athenaeum_price_versions")


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    ath = Athenaeum(Home(tmp_path_factory.mktemp("week")), today=6)
    ath.configure(FOLDER + 'statuses = { Definite = "confirmed" }\ntransaction_types = { Spa = "other" }')
    ath.bookings(
        1,
        booking("SAMEDAY", "CANCELED", (1, 2), "01/03/2025 17:30"),
        booking("SAMEDAY", "CONFIRMED", (1, 2), "01/03/2025 09:00"),
        booking("SHORT", "CHKIN", (1, 5), profile="P1", email="old@example.org"),
        booking("LONG", "definite", (3, 8), profile="P2"),
        booking("BACK", "CONFIRMED"),
        booking("GONE", "CONFIRMED"),
        booking("QUIET", email="quiet@example.org"),
    )
    ath.revenue(
        1,
        charge("T1", "SHORT", 1, 100, profile="P1", name="Byron"),
        charge("T1", "SHORT", 1, 20, "Tax"),
        charge("T2", "SHORT", 1, 7, "F&B", profile="P9", name="Companion"),
        *(charge(f"F{day}", "SHORT", day, 100, future="Y") for day in (2, 3, 4)),
        *(charge("STAY", "LONG", day, 200, future="Y") for day in range(3, 8)),
    )
    ath.bookings(
        2,
        booking("BACK", "CANCELLED", updated="02/03/2025 10:00"),
        booking("GONE", "CANCELLED", updated="02/03/2025 10:00"),
        booking("ODD", "MAYBE"),
        booking("BACKWARDS", stay=(12, 10)),
        "SHIFTED|CONFIRMED|Ada|10/03/2025|12/03/2025|01/03/2025|01/03/2025||",
    )
    ath.revenue(
        2,
        charge("F2", "SHORT", 2, 90),
        charge("T1", "SHORT", 1, 100, name="Byron"),
        charge("", "LONG", 7, 250, future="Y"),
    )
    ath.bookings(
        3,
        booking("SHORT", "CHKOUT", (1, 3), "03/03/2025 10:00", "P1", "new@example.org"),
        booking("LONG", "INHOUSE", (3, 8), "03/03/2025 15:00", "P2"),
        booking("BACK", "CONFIRMED", updated="03/03/2025 10:00"),
    )
    ath.revenue(3, charge("T3", "LONG", 3, 210), charge("T4", "SHORT", 3, -237, "Payment"))
    ath.bookings(4, booking("SHORT", "CHKIN", (1, 5)), booking("GONE", "CANCELLED", updated="04/03/2025 10:00"))
    ath.revenue(
        4,
        charge("T5", "LONG", 4, 210),
        charge("T6", "NOBODY", 4, "£1,000.50", "Spa", profile="P3", name="Stranger"),
        charge("T7", "", 4, 12, "F&B"),
        charge("T8", "LONG", 4, 5, "Minibar"),
        charge("T9", "LONG", 4, "€9.00", "Other"),
        charge("T12", "LONG", 4, "4111111111111111", "Other"),
    )
    ath.revenue(5, charge("T10", "SHORT", 2, "(90.00)", "Adjustment"), charge("T11", "SHORT", 5, 15, "Other"))
    assert not ath.sync().problems
    ath.built = ath.home.build(*MODELS, clock=ath.clock)
    return ath


def reservation(week, id, columns):
    (row,) = week.home.rows(f"select {columns} from processed.reservations where res_id_og = ?", id)
    return row


def nights(week, id):
    return week.home.rows(
        """select day(room_stay_date), room_count, room_stay_date_total_net from processed.rooms
           where res_id = (select res_id from processed.reservations where res_id_og = ?) order by 1""",
        id,
    )


def test_the_newest_change_wins_whatever_its_line_or_file(week):
    columns = "status, cancellation_date, stay_nights"
    assert reservation(week, "SAMEDAY", columns) == ("cancelled", march(1), 0)
    assert reservation(week, "GONE", columns) == ("cancelled", march(2), 0)
    assert reservation(week, "BACK", columns) == ("confirmed", None, 2)
    assert reservation(week, "SHORT", "status, last_modified_timestamp") == (
        "checked_out",
        datetime(2025, 3, 3, 10, tzinfo=UTC),
    )


def test_a_shortened_stay_loses_its_forecasts_and_keeps_late_postings(week):
    # The 1st was sent twice, the 2nd was rebated in full, and the 5th is after the departure.
    assert nights(week, "SHORT") == [(1, 1, 107), (2, 1, 0), (3, 0, 0), (5, 0, 15)]


def test_postings_replace_forecasts_and_only_the_latest_forecast_counts(week):
    # The 5th is closed and nothing was posted for it.
    assert nights(week, "LONG") == [(3, 1, 210), (4, 1, 210), (5, 1, 0), (6, 1, 200), (7, 1, 250), (8, 0, 0)]
    prices = """select day(room_stay_date), day(synced_date), booked_rate_net from staging.athenaeum_price_versions
                where room_stay_date in ('2025-03-03', '2025-03-07') and booked_rate_net > 100 order by all"""
    assert week.home.rows(prices) == [(3, 1, 200), (3, 3, 210), (7, 1, 200), (7, 2, 250)]


def test_revenue_without_a_booking_counts_but_fills_no_room(week):
    assert nights(week, "NOBODY") == [(4, 0, Decimal("1000.50"))]
    assert nights(week, "UNBOOKED-2025-03-04") == [(4, 0, 12)]
    report = "select rooms_occupied, day_use_rooms, total_revenue from reports.daily_performance where stay_date = ?"
    assert week.home.rows(report, march(4)) == [(1, 0, Decimal("1222.50"))]


def test_guests_take_contacts_from_bookings_and_names_from_their_own_charges(week):
    guests = "select guest_id_og, last_name, email from clean.guests where coalesce(last_name, email) is not null"
    assert sorted(week.home.rows(guests)) == [
        ("ATH-QUIET", None, "quiet@example.org"),
        ("P1", "Byron", "new@example.org"),
        ("P3", "Stranger", None),
    ]


def test_bad_lines_are_set_aside_with_their_place_and_reason(week):
    assert week.home.rows("select source_key, reason from clean.rejected order by 1") == [
        ("ATH_dailyBookings_20250302.csv:4", "STATUSCODE MAYBE is unknown: map it in athenaeum.statuses"),
        ("ATH_dailyBookings_20250302.csv:5", "DEPARTUREDATE is before ARRIVALDATE"),
        ("ATH_dailyBookings_20250302.csv:6", "9 fields where the header has 8"),
        (
            "ATH_dailyRevenue_20250304.csv:5",
            "TRANSACTIONTYPE Minibar is unknown: map it in athenaeum.transaction_types",
        ),
        ("ATH_dailyRevenue_20250304.csv:6", "NETAMOUNT is not in GBP"),
        ("ATH_dailyRevenue_20250304.csv:7", "NETAMOUNT is not an amount below ten billion"),
    ]


def test_posted_revenue_ties_to_the_report_and_a_penny_less_does_not(week):
    tie = f"select posted_net, set_aside_net, reported_net from {TIE} order by business_date"
    assert week.home.rows(tie) == [(107, 0, 107), (0, 0, 0), (210, 0, 210), (1236.5, 14, 1222.5), (15, 0, 15)]
    warned = {finding.check for built in week.built for finding in built.findings if finding.failures}
    assert {"no_posted_revenue_is_set_aside", "revenue_has_a_booking"} <= warned

    report = declared("reports.daily_performance")
    week.home.lake.rewrite(report, "select * replace (total_revenue - 0.01 as total_revenue) from current_rows")
    build = Build(week.home.settings, week.home.lake, load_project(week.home.settings), week.clock)
    with pytest.raises(NightauditError, match="revenue in the report differ"):
        raise_problems(list(build.run({TIE}, False)))
    week.home.lake.rewrite(report, "select * replace (total_revenue + 0.01 as total_revenue) from current_rows")


def test_a_migrated_hotel_ties_on_its_cutoff_and_filler_ids_join_nobody(home):
    ath = Athenaeum(home, today=3)
    ath.configure(f'cutoff_date = 2025-03-02\n{FOLDER}[legacy]\nreservations = "stays.csv"\nrooms = "nights.csv"')
    (home.path / "stays.csv").write_text(
        "property_id,res_id_og,status,booking_date,check_in_date,check_out_date\nATH,L,CHKOUT,,2025-03-01,2025-03-02\n"
    )
    (home.path / "nights.csv").write_text(
        "property_id,res_id_og,room_stay_date,room_stay_date_fnb_net\nATH,L,2025-03-02,7\n"
    )
    strangers = [booking(id, "CHKIN", (2, 3), profile="1.23457E+11") + "|0" for id in "AB"]
    ath.bookings(2, *strangers, header=f"{BOOKINGS}|SHAREID")
    ath.revenue(2, charge("T1", "A", 2, 100))
    assert not ath.sync().problems + load(home.settings, home.lake, ath.clock, print).problems
    home.build(TIE, clock=ath.clock)

    assert home.rows(f"select posted_net, reported_net, difference_net from {TIE}") == [(100, 100, 0)]
    report = "select rooms_occupied, total_revenue from reports.daily_performance where stay_date = ?"
    assert home.rows(report, march(2)) == [(2, 107)]
    assert home.rows("select count(distinct guest_id) from clean.reservations") == [(2,)]
