"""Every kind of reply that the sandbox gives, and every request that the client sends, fits Oracle's spec."""

from datetime import UTC, date, datetime

import pytest

from nightaudit.clock import ManualClock
from nightaudit.opera.client import Client
from nightaudit.opera.sync import refetch, sync
from nightaudit.sandbox.ohip import Reply, Request, Switches, gateway
from nightaudit.sandbox.ohip.service import ROUTES
from nightaudit.sandbox.sample import SampleHotel, sample_chain
from platform_tests.sandbox.caller import EVENTS, PROFILES, RATES, SEARCH, Caller
from platform_tests.sandbox.spec import EXAMPLE_SPELLINGS, Spec

START = date(2025, 6, 24)
ALL_PARTS = ["Address", "Communication", "Membership", "Preference", "Correspondence", "Profile"]


@pytest.fixture(scope="module")
def spec(shared):
    return Spec(shared / "ohip/spec")


@pytest.fixture
def chain():
    """A week of a small sample hotel, and one of everything that is rare."""
    clock = ManualClock(datetime(2025, 7, 1, 9, tzinfo=UTC))
    chain = sample_chain(clock, START, [SampleHotel("LON", rooms=4)])
    hotel = chain.hotels["LON"]
    for rare in ({"pseudo": True}, {"rate_suppressed": True}, {"status": "waitlist"}, {"nights": 0}):
        hotel.book(hotel.today, **rare)
    hotel.share(hotel.book(hotel.today, 23, other=5, group="Choir", company="Acme", promo="SUMMER").id)
    chain.anonymise(hotel.no_show(hotel.book(START).id).guest_id)
    return chain


def call_everything(caller, chain):
    hotel = chain.hotels["LON"]
    fetch = {"fetchInstructions": ["CancellationInfo", "RevenuesAndBalances"], "searchType": "Any", "limit": 200}
    caller.get(SEARCH, **fetch)
    caller.send("POST", f"{SEARCH}/searches", json=fetch)
    caller.get(SEARCH, limit=250)
    caller.get(SEARCH, cancelledOn="2001-01-01")
    caller.get(PROFILES, profileIds=list(chain.guests), fetchInstructions=ALL_PARTS, limit=200)
    for booking in list(hotel.bookings.values())[-9:]:
        ask = {"id": booking.id, "type": "Reservation"}
        caller.get(RATES, **ask, summaryInfo="true")
        caller.send("POST", f"{RATES}/searches", json=ask | {"detailDate": str(booking.arrival)})
        caller.get(f"{SEARCH}/{booking.id}", fetchInstructions=["RateInfoDetails", "ReservationPaymentMethods"])
        caller.get(f"/crm/v1/guests/{booking.guest_id}", fetchInstructions=ALL_PARTS)
    caller.run_job(timeSpan={"startDate": "2025-06-24", "endDate": "2025-08-01"})
    for path in (EVENTS, EVENTS.replace("LAKE", "LAKE/hotels/LON")):
        for _ in range(3):
            chain.edit_guest(hotel.cancel(hotel.book(hotel.today).id).guest_id, email="new@example.com")
        caller.get(path)


@pytest.mark.parametrize("untidy", [False, True])
def test_the_sandbox_answers_as_the_spec_says(spec, chain, untidy):
    with gateway(chain, Switches(untidy=untidy)) as ohip:
        ohip.exchanges = []
        call_everything(Caller(ohip).log_in(), chain)
    assert {request.operation for request, reply in ohip.exchanges if reply.status < 300} == set(spec.operations)
    assert [fault for exchange in ohip.exchanges for fault in spec.reply_faults(*exchange, untidy)] == []
    assert any(spec.reply_faults(*exchange, untidy=False) for exchange in ohip.exchanges) == untidy


@pytest.mark.parametrize(
    ("switches", "bulk", "operations"),
    [
        (Switches(version="25.5"), None, {"getHotelReservations", "getRateInfo", "getProfilesByIds"}),
        (Switches(version="sunset", cancelled_in_search="never"), None, {"searchHotelReservations", "searchRateInfo"}),
        (Switches(grant="password"), "LAKE", {"startReservationsDailySummaryProcess", "getReservationsDailySummary"}),
    ],
    ids=["get", "post", "bulk"],
)
def test_the_client_asks_as_the_spec_says(spec, chain, home, switches, bulk, operations):
    hotel, clock = chain.hotels["LON"], chain.clock
    with gateway(chain, switches) as ohip:
        ohip.exchanges = []
        opera = ohip.toml(bulk_external_system=bulk)
        settings = home.configure(f"start_date = {START}\n{chain.properties_toml(START)}{opera}")
        assert sync(settings, home.lake, None, clock, print).problems == []
        clock.advance(days=1)
        assert sync(settings, home.lake, None, clock, print).problems == []
        refetch(settings, home.lake, clock, {"LON": list(hotel.bookings)[:2]}, {"LON": ["404"]})
        with Client(settings.opera, clock) as client:
            client.poll_events("LAKE", "LON")
            client.poll_events("LAKE", "LON", chain_wide=True)
    assert operations <= set(ohip.calls)
    assert {fault for request, _ in ohip.exchanges for fault in spec.request_faults(request)} == set()


def test_the_sandbox_has_the_addresses_of_the_spec(spec):
    for name, (method, path) in ROUTES.items():
        assert method == spec.operations[name].method
        assert spec.operations[name].path.fullmatch(path)


def test_each_waived_spelling_is_in_an_example_of_oracles(shared):
    examples = "".join(path.read_text() for path in (shared / "ohip/examples").glob("*.json"))
    assert [name for name in EXAMPLE_SPELLINGS if f'"{name}"' not in examples] == []


def test_the_check_notices_what_the_original_method_got_wrong(spec):
    query = {"createdOnEndDate": ["2025-07-01"], "fetchInstructions": ["Reservation,Deposits"]}
    request = Request("GET", SEARCH, query, {"authorization": "Bearer x"}, operation="getHotelReservations")
    faults = " ".join(spec.request_faults(request))
    assert all(name in faults for name in ("createdOnEndDate", "fetchInstructions", "x-hotelid"))
    assert spec.reply_faults(request, Reply(200, {"reservations": {"rows": []}}), untidy=True)
