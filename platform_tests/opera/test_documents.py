"""Oracle's published examples, and rows that are new, retyped or unusable, from the gateway to Clean."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

import pytest

from platform_tests.opera.scripted import reply, scripted
from platform_tests.opera.world import finding

NIGHT = {"summaryDate": "2020-05-08", "revenue": "100.123456789012", "net": 120, "currencyCode": "gbp"}


def load(world, search, profile, nights=lambda id: [NIGHT], more=""):
    def answer(path):
        if "rateInfo" in path:
            return reply({"summary": {"details": nights(parse_qs(urlsplit(path).query)["id"][0])}})
        return reply(profile if path.startswith("/crm") else search)

    with scripted(answer) as keys:
        world.configure(more=more, **keys)
        loaded = world.sync()
    world.home.build("clean.reservations", "clean.rooms", "clean.guests", "clean.rejected", clock=world.clock)
    return loaded


@pytest.mark.parametrize(
    ("search", "profile"),
    [
        ("getReservations.200.json", "getGuestProfile.200.json"),
        pytest.param(
            "older/getHotelReservations.200.v21.1.json", "older/getGuestProfile.200.v24.2.json", marks=pytest.mark.slow
        ),
    ],
)
def test_oracles_examples_load_into_clean(world, shared, search, profile):
    loaded = load(world, *(json.loads((shared / "ohip/examples" / name).read_text()) for name in (search, profile)))
    assert not any(each.failures for each in loaded.findings)
    assert world.home.rows(
        """select res_id_og, confirmation_number, status, source, rooms_booked, guests_adults, check_out_date
           from clean.reservations order by 1"""
    ) == [
        ("236552", "379252", "checked_out", "CWEB", 1, 2, date(2020, 5, 9)),
        ("238564", "383555", "no_show", "TRAVEL", 2, 2, date(2020, 5, 9)),
        ("267803", "432198", "checked_out", "TRAVAG1", 1, 2, date(2020, 5, 9)),
    ]
    assert world.home.rows("select min(last_modified_timestamp) from clean.reservations") == [
        (datetime(2020, 2, 26, 3, 0, 8, tzinfo=UTC),)
    ]
    assert world.home.rows(
        """select guest_id_og, last_name, email, phone_number, birth_date, address_line, address_country, consent_email
           from clean.guests"""
    ) == [("288106", "Smith", "eg@example.com", "+1 415 555 0100", date(2000, 1, 1), "500 Oracle Parkway", "US", False)]
    assert world.newest("reservations", "lastModifyDateTime")["236552"] == "2020-02-26 03:00:08.0"
    assert "C03005988" not in str(world.newest("guest_profiles", "payload"))
    assert not world.home.rows("from clean.rejected")


def row(id, status="Reserved", more=None, **stay):
    return {
        "reservationIdList": [{"id": id, "type": "Reservation"}] if id else [],
        "reservationStatus": status,
        "roomStay": {"arrivalDate": "2020-05-08", "departureDate": "2020-05-09"} | stay,
    } | (more or {})


def test_new_and_retyped_fields_are_kept_and_reported_and_unusable_rows_are_set_aside(world):
    rows = [
        row(1, more={"carbonOffset": {"kg": 3}, "cancellationInfo": "none"}),
        row("mapped", "Prospect"),
        row("unknown", "Limbo"),
        row("free text", "Call Mrs Marker on 07700 900123"),
        row("backwards", departureDate="2020-05-01"),
        row("undated", arrivalDate={"date": "2020-05-08"}),
        row("endless", departureDate="2099-12-31"),
        row("rooms", numberOfRooms=-2),
        row("amount"),
        row(None),
    ]
    loaded = load(
        world,
        {"reservations": {"reservationInfo": rows}},
        {},
        lambda id: [NIGHT | {"revenue": {"amount": 5}} if id == "amount" else NIGHT],
        '[opera.statuses]\nProspect = "waitlist"',
    )

    drift = finding(loaded, "reservation_fields_are_known")
    assert (drift.failures, drift.severity) == (3, "warn")
    assert "carbonOffset (new)" in drift.detail
    assert "roomStay.arrivalDate (retyped)" in drift.detail
    assert "summary.details.revenue (retyped)" in finding(loaded, "rate_fields_are_known").detail
    assert json.loads(world.newest("reservations", "payload")["1"]) == rows[0]

    assert world.home.rows(
        """select res_id_og, rooms.status, booked_rate_net from clean.rooms join clean.reservations using (res_id)
           where room_stay_date = check_in_date order by 1"""
    ) == [
        ("1", "confirmed", Decimal("100.1235")),
        ("amount", "confirmed", None),
        ("mapped", "waitlist", Decimal("100.1235")),
    ]
    reasons = dict(world.home.rows("select source_key, reason from clean.rejected"))
    assert len(reasons) == 8
    assert "Limbo" in reasons["unknown"]
    assert "Marker" not in str(reasons)
