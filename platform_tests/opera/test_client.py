"""Tokens, pace, retries, and replies that are not what they should be."""

import gzip
import socket
import time
from datetime import timedelta

import pytest

from nightaudit.errors import SettingsError
from nightaudit.opera.errors import CallError, CredentialsError
from nightaudit.opera.rates import fetch_rates
from nightaudit.opera.reservations import Search, Window
from nightaudit.sandbox.ohip import Fault
from platform_tests.opera.scripted import reply, scripted
from platform_tests.opera.world import NOW, RATE, SEARCH, switch


@pytest.fixture
def ask(world):
    booking = world.book(rate="120")
    return lambda client: float(fetch_rates(client, "LON", booking.id, None)["summary"]["details"][0]["revenue"])


def failure(world, answer, **opera):
    with scripted(answer) as keys:
        world.configure(**keys, attempts=1, **opera)
        with world.client() as client, pytest.raises(CallError) as raised:
            Search(client, "LON").first(Window())
    return str(raised.value)


def test_threads_share_one_token_and_renew_it_once_two_minutes_early(world, client, ask):
    tokens = []
    for seconds in (0, 3470, 15):
        world.later(seconds=seconds)
        assert client.each(lambda _: ask(client), range(20)) == [120] * 20
        tokens.append(world.ohip.calls["getToken"])
    assert tokens == [1, 1, 2]
    assert world.ohip.calls[RATE] == 60


@pytest.mark.parametrize("status", [401, 403])
def test_a_revoked_token_is_replaced_once_for_all_threads(world, client, ask, status):
    switch(world, expired_token_status=status)
    ask(client)
    world.ohip.revoke_tokens()
    assert client.each(lambda _: ask(client), range(20)) == [120] * 20
    assert world.ohip.calls["getToken"] == 2


def test_the_password_grant_works(world, ask):
    switch(world, grant="password")
    world.configure()
    with world.client() as client:
        assert ask(client) == 120


@pytest.mark.parametrize(
    ("grant", "wrong", "hint"),
    [
        ("client_credentials", {"client_secret": "marker-secret"}, "client_secret"),
        ("client_credentials", {"enterprise_id": "OTHER"}, "enterpriseId"),
        ("password", {"password": "marker-secret"}, "402"),
    ],
)
def test_wrong_credentials_are_tried_once_and_explained(world, ask, grant, wrong, hint):
    switch(world, grant=grant)
    world.configure(**wrong)
    with world.client() as client, pytest.raises(CredentialsError, match=hint) as raised:
        client.each(lambda _: ask(client), range(20))
    assert world.ohip.calls == {"getToken": 1}
    assert "marker-secret" not in str(raised.value)


def test_settings_must_name_one_grant(world):
    with pytest.raises(SettingsError, match="enterprise_id is missing"):
        world.configure(enterprise_id=None)
    with pytest.raises(SettingsError, match="both username and password"):
        world.configure(username="me")


def test_a_hotel_we_may_not_read_gives_oracles_code_and_is_not_retried(world, client):
    with pytest.raises(CallError, match=r"403 OPERAWS-GEN01265 \(User is not authorized.*hotel code"):
        Search(client, "PAR").first(Window())
    assert world.ohip.calls == {"getToken": 1, SEARCH: 1}


@pytest.mark.parametrize("operation", [RATE, "getToken"])
@pytest.mark.parametrize("kind", [429, 500, 502, 503, 504, "html", "html_200", "cut_off", "drop"])
def test_a_passing_fault_is_retried(world, client, ask, kind, operation):
    world.ohip.inject(fault := Fault(kind, operation, times=2))
    assert ask(client) == 120
    assert fault.times == 0


def test_a_hang_is_given_up(world, ask):
    world.configure(timeout_seconds=0.2, attempts=1)
    world.ohip.inject(Fault("hang"))
    with world.client() as client, pytest.raises(CallError, match=r"within 0\.2 s"):
        ask(client)


def test_retries_are_bounded_and_a_dead_endpoint_is_left_to_rest(world, client, ask):
    world.ohip.inject(Fault(503, RATE, times=10_000))
    for _ in range(100):
        with pytest.raises(CallError, match="503"):
            ask(client)
    assert world.ohip.unbilled[RATE] == 25 * 3
    world.ohip.clear_faults()
    world.later(minutes=11)
    assert ask(client) == 120


@pytest.mark.parametrize(("retry_after", "least"), [(None, 1), (45, 45)])
def test_a_429_is_waited_out(world, client, ask, retry_after, least):
    world.ohip.inject(Fault(429, RATE, retry_after=retry_after))
    ask(client)
    assert least <= (world.clock.now() - NOW).total_seconds() < least + 2


def test_a_retry_after_of_hours_fails_the_call_rather_than_stalling_the_run(world, client, ask):
    world.ohip.inject(Fault(429, RATE, retry_after=7200))
    with pytest.raises(CallError, match="429"):
        ask(client)
    assert world.clock.now() - NOW < timedelta(seconds=1)


def test_ten_workers_keep_to_the_pace(world, ask):
    world.configure(requests_per_second=0.5)
    with world.client() as client:
        client.each(lambda _: ask(client), range(30))
    assert world.clock.now() - NOW == timedelta(seconds=60)


def test_calls_are_counted_as_oracle_bills_them(world, client, ask):
    world.ohip.inject(Fault(503, RATE), Fault("cut_off", RATE))
    ask(client)
    assert client.calls == world.ohip.calls == {"getToken": 1, RATE: 2}


def test_a_poll_is_never_repeated_and_says_whether_events_may_be_lost(world, client):
    assert client.poll_events("LAKE", "LON").body == b""
    world.book()
    assert b"NEW RESERVATION" in client.poll_events("LAKE", "LON", chain_wide=True).body
    for kind, maybe_served in [("cut_off", True), (504, True), (429, False)]:
        world.book()
        world.ohip.inject(Fault(kind, "getBusinessEvents"))
        with pytest.raises(CallError) as raised:
            client.poll_events("LAKE", "LON")
        assert raised.value.maybe_served == maybe_served


def test_a_closed_port_names_the_setting(world):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        world.configure(gateway_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
        with world.client() as client, pytest.raises(CallError, match="gateway_url") as raised:
            client.sign_in()
    assert not raised.value.maybe_served


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 X\r\nX-Slow: ", b"HTTP/1.0 200 X\r\n\r\n"])
def test_headers_or_a_body_that_trickle_meet_the_deadline(world, start):
    def trickle(_):
        yield start
        for _ in range(1500):
            time.sleep(0.02)
            yield b" "

    assert "no whole reply within 0.3 s" in failure(world, trickle, timeout_seconds=0.3)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b'{"a":' + b"[" * 300 + b"]" * 300 + b"}", "nested"),
        (b"[" * 100_000, "nested"),
        (b"[]", "not a JSON object"),
        (b"", "not JSON"),
        ({"reservations": {"reservationInfo": "none"}}, "not a list"),
        ({"reservations": [{}]}, "not a list"),
    ],
    ids=range(6),
)
def test_a_reply_in_the_wrong_shape_does_not_pass_for_an_empty_one(world, body, complaint):
    assert complaint in failure(world, lambda _: reply(body))


def test_a_reply_that_unpacks_past_the_limit_is_refused(world):
    packed = gzip.compress(b" " * 20 * 2**20, 1)
    assert "larger than 16 MB" in failure(world, lambda _: reply(packed, Content_Encoding="gzip"))


def test_a_redirect_is_not_followed(world):
    assert "302" in failure(world, lambda _: reply(b"", 302, Location=f"{world.ohip.url}/elsewhere"))
    assert not world.ohip.calls


def test_an_error_is_read_loosely_and_quoted_without_secrets_or_control_characters(world):
    said = {"status": "NotProcessed", "o:errorCode": "OPERAWS-X1", "detail": "bad the-token \x1b[2J" + "x" * 9000}
    message = failure(world, lambda _: reply(said, 400))
    assert "400 OPERAWS-X1 (bad ***  [2J" in message
    assert len(message) < 300
