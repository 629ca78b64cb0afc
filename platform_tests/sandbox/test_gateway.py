"""The sandbox refuses what OHIP refuses, and each switch changes what it says it does."""

import threading
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
import requests

from nightaudit.clock import ManualClock
from nightaudit.errors import NightauditError
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Fault, gateway
from platform_tests.sandbox.caller import EVENTS, PROFILES, RATES, SEARCH, SUMMARY, Caller, reservation_id

TODAY = date(2025, 7, 1)
JULY = {"startDate": "2025-07-01", "endDate": "2025-07-31"}


@pytest.fixture
def hotel():
    return Chain(ManualClock(datetime(2025, 7, 1, 9, tzinfo=UTC))).add_hotel("LON")


@pytest.fixture
def caller(hotel):
    with gateway(hotel.chain) as ohip:
        yield Caller(ohip).log_in()


def switch(caller, **switches):
    caller.ohip.switches = replace(caller.ohip.switches, **switches)


@pytest.mark.parametrize(
    ("headers", "form", "status"),
    [
        ({"enterpriseId": None, "x-enterpriseId": "SANDBOX"}, {}, 400),
        ({"enterpriseId": "OTHER"}, {}, 401),
        ({"x-app-key": None}, {}, 401),
        ({"content-type": "application/json"}, {}, 415),
        ({}, {"scope": None}, 400),
        ({}, {"client_secret": "wrong"}, 401),
        ({}, {"grant_type": "refresh_token"}, 400),
    ],
)
def test_a_faulty_token_request_is_refused(caller, headers, form, status):
    assert caller.ask_for_token(headers, **form).status_code == status


def test_a_wrong_integration_password_is_a_402(caller):
    switch(caller, grant="password")
    known = caller.ohip.credentials
    form = {"grant_type": "password", "username": known.username}
    assert caller.ask_for_token(**form, password=known.password).status_code == 200
    assert caller.ask_for_token(**form, password="wrong").status_code == 402


@pytest.mark.parametrize("status", [401, 403])
def test_a_token_expires_without_a_word(caller, hotel, status):
    switch(caller, expired_token_status=status)
    hotel.chain.clock.advance(seconds=3599)
    assert caller.get(SEARCH).status_code == 204
    hotel.chain.clock.advance(seconds=1)
    reply = caller.get(SEARCH)
    assert (reply.status_code, reply.content) == (status, b"")


def test_a_comma_joined_list_hides_a_missing_permission(caller):
    elsewhere = SEARCH.replace("LON", "PAR")
    assert caller.get(elsewhere).status_code == 403
    refusal = caller.get(elsewhere, fetchInstructions="Reservation,Deposits").json()
    assert (refusal["o:errorCode"], refusal["status"]) == ("OPERAWS-GEN01346", "NotProcessed")


def test_an_unknown_name_is_ignored_in_a_query_and_refused_in_a_body(caller, hotel):
    booking = hotel.book(TODAY)
    assert caller.found(modifiedSince="2030-01-01") == [booking.id]
    refusal = caller.send("POST", f"{SEARCH}/searches", json={"modifiedSince": "2030-01-01"})
    assert refusal.json()["o:errorCode"] == "OPERAWS-GEN01242"


@pytest.mark.parametrize(("version", "statuses"), [("25.5", (200, 405)), ("26.2", (200, 200)), ("sunset", (404, 200))])
def test_the_version_decides_which_searches_exist(caller, hotel, version, statuses):
    hotel.book(TODAY)
    switch(caller, version=version)
    post = caller.send("POST", f"{SEARCH}/searches", json={"arrivalStartDate": "2025-07-01", "limit": 200})
    assert (caller.get(SEARCH).status_code, post.status_code) == statuses


def test_a_search_ends_at_the_cap_however_it_is_paged(caller, hotel):
    for _ in range(1010):
        hotel.book(TODAY)
    last = caller.get(SEARCH, limit=200, offset=900).json()["reservations"]
    assert (len(last["reservationInfo"]), int(last["totalResults"]), int(last["offset"])) == (100, 1010, 1100)
    assert caller.get(SEARCH, limit=200, offset=1000).status_code == 204
    switch(caller, past_cap="error", total_is_capped=True)
    assert caller.get(SEARCH, limit=200, offset=1000).status_code == 400
    assert int(caller.get(SEARCH).json()["reservations"]["totalResults"]) == 1000


def test_rows_that_tie_can_repeat_between_pages(caller, hotel):
    for _ in range(40):
        hotel.book(TODAY)
    assert len({*caller.found(), *caller.found(offset=20)}) == 40
    switch(caller, shuffle_ties=True)
    assert len({*caller.found(), *caller.found(offset=20)}) < 40


def test_searches_follow_a_moved_booking_and_the_business_date(caller, hotel):
    hotel.chain.clock.advance(hours=17)  # 03:00 next morning in London, before the night audit.
    id = hotel.move(hotel.book(TODAY, 2).id, date(2025, 8, 1)).id
    caller.log_in()
    assert caller.found(arrivalStartDate="2025-07-01", arrivalEndDate="2025-07-31") == []
    assert caller.found(departureStartDate="2025-08-03", departureEndDate="2025-08-03") == [id]
    assert caller.found(createdOnStartDate="2025-07-01") == [id]
    assert caller.found(createdOnStartDate="2025-06-30", createdOnEndDate="2025-07-02") == []


@pytest.mark.parametrize(("mode", "found"), [("always", (1, 1)), ("with_search_type_any", (0, 1)), ("never", (0, 0))])
def test_whether_a_search_shows_cancellations(caller, hotel, mode, found):
    id = hotel.cancel(hotel.book(date(2025, 8, 1)).id).id
    switch(caller, cancelled_in_search=mode)
    assert (len(caller.found()), len(caller.found(searchType="Any"))) == found
    assert caller.found(cancelledOn="2025-07-01") == caller.found(reservationIdList=id) == [id]


def test_recently_accessed_is_no_filter_of_changes(caller, hotel):
    opened, changed = hotel.book(TODAY), hotel.extend(hotel.book(TODAY).id)
    assert caller.found(recentlyAccessed="true") == [opened.id, changed.id]
    switch(caller, recently_accessed="opened")
    caller.get(f"{SEARCH}/{opened.id}", markAsRecentlyAccessed="true")
    assert caller.found(recentlyAccessed="true") == [opened.id]


@pytest.mark.parametrize("status", [200, 204, 404])
def test_nothing_found_has_three_forms(caller, status):
    switch(caller, empty_status=status)
    assert caller.get(SEARCH).status_code == status


@pytest.mark.parametrize(
    ("path", "query", "status"),
    [
        (SEARCH, {"limit": 250}, 400),
        (SEARCH, {"arrivalStartDate": "1 July"}, 400),
        (SEARCH, {"reservationStatuses": "Reserved"}, 400),
        (SEARCH, {"reservationIdList": list(range(201))}, 400),
        (SEARCH, {"reservationIdList": list(range(900))}, 414),
        (PROFILES, {"profileIds": list(range(201))}, 400),
        (EVENTS, {"limit": 21}, 400),
        (EVENTS.replace("LAKE", "UNKNOWN"), {}, 400),
        (RATES, {}, 400),
    ],
)
def test_a_call_past_a_limit_is_refused(caller, path, query, status):
    assert caller.get(path, **query).status_code == status


def test_rate_info_calls_the_taxed_amount_net(caller, hotel):
    id = hotel.book(TODAY, 1, rate=100, other=10, food=30).id
    [night] = caller.get(RATES, id=id, type="Reservation", summaryInfo="true").json()["summary"]["details"]
    assert [float(night[name]) for name in ("revenue", "package", "gross", "net")] == [100, 10, 110, 132]


def test_rate_info_for_a_long_stay_comes_in_parts(caller, hotel):
    ask = {"id": hotel.book(TODAY, 22).id, "type": "Reservation"}
    assert caller.get(RATES, **ask, summaryInfo="true").status_code == 400
    rest = caller.get(RATES, **ask, summaryInfo="true", criteriaStartDate="2025-07-21").json()
    assert [night["summaryDate"] for night in rest["summary"]["details"]] == ["2025-07-21", "2025-07-22"]
    assert float(caller.get(RATES, **ask, detailDate="2025-07-22").json()["detail"]["totalRateAmount"]) == 100
    switch(caller, long_stay_rates="served")
    assert len(caller.get(RATES, **ask, summaryInfo="true").json()["summary"]["details"]) == 22


def test_an_email_address_needs_the_communication_instruction(caller, hotel):
    path = f"/crm/v1/guests/{hotel.chain.add_guest(email='ada@example.com').id}"
    assert "ada@" not in caller.get(path, fetchInstructions=["Profile", "Correspondence"]).text
    assert "ada@" in caller.get(path, fetchInstructions="Communication").text


def test_a_merged_profile_is_left_out_of_a_batch_or_fails_it(caller, hotel):
    ids = [hotel.chain.add_guest().id for _ in range(2)]
    hotel.chain.merge(*ids)
    assert caller.get(PROFILES, profileIds=ids).json()["profiles"]["count"] == 1
    switch(caller, missing_profile="error")
    assert caller.get(PROFILES, profileIds=ids).status_code == 404


def test_a_job_takes_three_steps_and_its_result_is_read_once(caller, hotel):
    id = hotel.book(TODAY).id
    job = caller.start_job(timeSpan=JULY).headers["Location"]
    running = caller.send("HEAD", job)
    assert (running.status_code, running.headers["Retry-After"]) == (200, "300")
    assert caller.get(job).status_code == 404
    hotel.chain.clock.advance(seconds=12)
    result = caller.send("HEAD", job).headers["Location"]
    assert [reservation_id(row) for row in caller.get(result).json()["reservations"]] == [id]
    assert caller.get(result).status_code == 404


def test_a_failed_job_also_answers_201(caller, hotel):
    caller.ohip.jobs.poisoned.add(date(2025, 7, 9))
    job = caller.start_job(timeSpan=JULY).headers["Location"]
    hotel.chain.clock.advance(minutes=1)
    done = caller.send("HEAD", job)
    assert (done.status_code, done.headers["Status"]) == (201, "INVALID REQUEST")
    assert caller.get(done.headers["Location"]).status_code == 500


def test_a_job_needs_wrapped_criteria_and_a_short_window(caller):
    assert caller.send("POST", SUMMARY, json={"timeSpan": JULY}).json()["o:errorCode"] == "OPERAWS-GEN01242"
    assert caller.start_job().status_code == 400
    assert caller.start_job(timeSpan=JULY | {"endDate": "2025-10-03"}).status_code == 400
    assert caller.start_job(timeSpan=JULY | {"endDate": "2025-10-02"}).status_code == 202


def modified_between(start, end):
    return {"lastModifiedDate": {"startLastModifiedDate": start, "endLastModifiedDate": end}}


@pytest.mark.parametrize("status", [400, 429])
@pytest.mark.parametrize(
    ("criteria", "minutes"), [({"timeSpan": JULY}, 30), (modified_between("2025-06-01", "2025-06-02"), 180)]
)
def test_jobs_must_keep_their_distance(caller, hotel, criteria, minutes, status):
    switch(caller, too_soon_status=status)
    caller.start_job(**criteria)
    hotel.chain.clock.advance(minutes=minutes - 1)
    assert caller.log_in().start_job(**criteria).status_code == status
    hotel.chain.clock.advance(minutes=1)
    assert caller.start_job(**criteria).status_code == 202


@pytest.mark.parametrize(("zone", "status"), [("utc", 200), ("local", 204)])
def test_the_zone_of_the_modified_filter(caller, hotel, zone, status):
    hotel.book(TODAY)
    switch(caller, modified_times=zone, empty_result=204)
    assert caller.run_job(**modified_between("2025-07-01T08:30:00", "2025-07-01T09:30:00")).status_code == status


@pytest.mark.parametrize(("clip", "nights"), [(True, 1), (False, 3)])
def test_nights_outside_the_window_may_be_clipped(caller, hotel, clip, nights):
    hotel.book(date(2025, 7, 31), 3, rate=0)
    switch(caller, clip_nights=clip)
    [row] = caller.run_job(timeSpan=JULY).json()["reservations"]
    assert len(row["dailySummary"]) == nights
    assert "rateAmount" not in row["dailySummary"][0]


@pytest.mark.parametrize(("zone", "time"), [("local", "10:00:00.0"), ("utc", "09:00:00.0")])
def test_reading_events_removes_them(caller, hotel, zone, time):
    switch(caller, event_times=zone)
    hotel.reinstate(hotel.cancel(hotel.book(TODAY).id).id)
    headers = [item["businessEvent"]["header"] for item in caller.get(EVENTS).json()["businessEventData"]]
    actions = [header["actionType"] for header in headers]
    assert actions == ["NEW PROFILE", "NEW RESERVATION", "CANCEL", "ROLLBACK CANCEL"]
    assert {header["createdDateTime"] for header in headers} == {f"2025-07-01 {time}"}
    assert caller.get(EVENTS).status_code == 204


def test_polling_one_hotel_leaves_the_events_of_another(caller, hotel):
    hotel.chain.add_hotel("EDI").book(TODAY)
    assert len(caller.get(EVENTS.replace("LAKE", "LAKE/hotels/LON")).json()["businessEventData"]) == 1
    assert caller.ohip.events.waiting("LAKE") == 1


@pytest.mark.parametrize(
    ("kind", "error", "events_left"),
    [
        ("hang", requests.ReadTimeout, 0),
        ("cut_off", requests.exceptions.ChunkedEncodingError, 0),
        ("html_200", requests.JSONDecodeError, 0),
        ("html", requests.JSONDecodeError, 2),
        ("drop", requests.ConnectionError, 2),
    ],
)
def test_a_spoilt_reply_loses_the_events_in_it(caller, hotel, kind, error, events_left):
    hotel.book(TODAY + timedelta(days=1))
    arrived = threading.Event()
    caller.ohip.inject(Fault(kind, when=lambda request: arrived.set() or True))
    with pytest.raises(error):
        caller.send("GET", EVENTS, timeout=0.2 if kind == "hang" else 60).json()
    assert arrived.wait(60)
    assert caller.get(SEARCH).status_code == 200
    assert caller.ohip.events.waiting("LAKE") == events_left


def test_faults_strike_in_turn_and_are_not_billed(caller):
    caller.ohip.inject(Fault(429, "getHotelReservations", times=2, after=1, retry_after=7))
    replies = [caller.get(SEARCH) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [204, 429, 429, 204]
    assert replies[1].headers["Retry-After"] == "7"
    assert caller.ohip.calls == {"getToken": 1, "getHotelReservations": 2}


def test_a_burst_is_throttled(caller, hotel):
    switch(caller, requests_per_second=2)
    assert [caller.get(SEARCH).status_code for _ in range(3)] == [204, 204, 429]
    hotel.chain.clock.advance(seconds=1)
    assert caller.get(SEARCH).status_code == 204


def test_a_port_in_use_is_named(caller, hotel):
    port = int(caller.ohip.url.rpartition(":")[2])
    with pytest.raises(NightauditError, match=f"port {port}"), gateway(hotel.chain, port=port):
        pass
