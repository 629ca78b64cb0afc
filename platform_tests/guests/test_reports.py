"""Loyalty and consent per person, from rows put straight into the tables that they read."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa

from nightaudit.models.project import load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.tables import declared
from platform_tests.stays.staged import CLOCK, day, hotel, res_id

LOYALTY = "select stays, total_stay_nights, lifetime_total_value, currency from reports.guest_loyalty"


def put(home, name, rows):
    table = declared(name)
    home.lake.replace(table, pa.Table.from_pylist(rows, table.arrow_schema))


def build(home, *names):
    raise_problems(list(Build(home.settings, home.lake, load_project(home.settings), CLOCK).run(names)))


def stay(guest, arrival, status="checked_out", value=100, **more):
    return {
        "guest_id": guest,
        "property_id": "A",
        "status": status,
        "check_in_date": day(arrival),
        "check_out_date": day(arrival + 2),
        "stay_nights": 2,
        "total_net": Decimal(value),
        "currency": "GBP",
    } | more


def build_loyalty(home, stays, settings=""):
    home.configure(hotel("A") + settings)
    put(home, "identity.guest_clusters", [{"guest_id": each, "guest_cluster_id": "a"} for each in "ab"])
    put(home, "processed.reservations", stays)
    build(home, "settings.property_days", "reports.guest_loyalty")


def test_loyalty_counts_completed_stays_of_every_profile(home):
    completed = [stay("a", 1), stay("b", 5, value=250)]
    others = [stay("a", 8, "cancelled"), stay("a", 9, room_pm=True), stay("b", 19, "checked_in")]
    arrivals = [stay("a", 10, "confirmed"), stay("a", 25, "cancelled"), stay("b", 30, "confirmed")]
    build_loyalty(home, completed + others + arrivals)
    assert home.rows(LOYALTY) == [(2, 4, 350, "GBP")]
    dates = home.rows("select first_stay_date, last_stay_date, next_stay_date from reports.guest_loyalty")
    assert dates == [(day(1), day(5), day(30))]


def test_currencies_are_added_only_through_a_rate(home):
    stays = [stay("a", 1), stay("b", 5, value=200, currency="EUR")]
    build_loyalty(home, stays)
    assert home.rows(LOYALTY) == [(2, 4, None, None)]

    in_pounds = '[analysis]\nreporting_currency = "GBP"\n'
    build_loyalty(home, stays, in_pounds)
    assert home.rows(LOYALTY) == [(2, 4, None, "GBP")]

    rate = {"from_currency": "EUR", "to_currency": "GBP", "day": day(7), "rate": Decimal("0.85")}
    put(home, "settings.exchange_rates", [rate])
    build_loyalty(home, stays, in_pounds)
    assert home.rows(LOYALTY) == [(2, 4, 270, "GBP")]


def answer(person, allowed, month, **more):
    modified = month and datetime(2025, month, 1, tzinfo=UTC)
    return {
        "guest_cluster_id": person,
        "last_name": "Lee",
        "consent_email": allowed,
        "last_modified_timestamp": modified,
    } | more


def test_the_latest_answer_counts_and_doubt_means_no(home):
    answers = {
        "never asked": ([(None, 1)], False),
        "agreed, then not asked": ([(True, 1), (None, 2)], True),
        "agreed, then refused": ([(True, 1), (False, 2)], False),
        "refused, then agreed": ([(False, 1), (True, 2)], True),
        "both at once": ([(True, 1), (False, 1)], False),
        "refused at an unknown time": ([(True, 1), (False, None)], False),
    }
    rows = [answer(person, *each) for person, (given, _) in answers.items() for each in given]
    put(home, "processed.guests", [*rows, answer("erased", True, 1, last_name=None)])
    build(home, "reports.guest_consent")
    expected = {person: allowed for person, (_, allowed) in answers.items()} | {"erased": False}
    assert dict(home.rows("select guest_cluster_id, may_email from reports.guest_consent")) == expected
    assert home.rows("select distinct may_phone, may_sms, may_post from reports.guest_consent") == [(False,) * 3]


def test_editing_a_profile_does_not_revive_its_consent(home):
    version = {
        "chain_id": "c",
        "profile_id": "7",
        "synced_date": date(2025, 3, 1),
        "privacyInfo": {"allowEmail": "true"},
    }
    versions = [version | {"version": n, "lastModifyDateTime": f"2025-0{n}-01 00:00:00.0"} for n in (1, 3)]
    put(home, "etl_gp_raw_opera.guest_profiles", versions)
    put(home, "processed.guests", [answer("a", True, 3, guest_id=res_id("c", "7")), answer("a", False, 2)])
    build(home, "reports.guest_consent")
    assert home.rows("select may_email from reports.guest_consent") == [(False,)]
