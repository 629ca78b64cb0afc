import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightaudit.resequencer.replies import MAX_EVENTS, MAX_REPLY_BYTES, Event, Unreadable, split
from platform_tests.resequencer.parts import event, reply


def kinds(body):
    return [each.id if isinstance(each, Event) else "?" for each in split(body)]


def test_every_event_in_oracles_examples_is_read_unchanged(shared):
    examples = list((shared / "ohip/examples").rglob("getBusinessEvents*.json"))
    assert len(examples) == 5
    for example in examples:
        events = list(split(example.read_bytes()))
        assert [json.loads(each.data) for each in events] == json.loads(example.read_bytes())["businessEventData"]
        assert all(each.key in each.profile_ids | each.reservation_ids for each in events)


def test_an_event_keeps_its_bytes():
    item = json.dumps(event(1)).replace('"500"', '1.10, "big": 123456789012345678901234567890, "n": "Zoë"').encode()
    assert [each.data for each in split(b'{"x": 1, "businessEventData" : [\n %s\n ]}' % item)] == [item]


@pytest.mark.parametrize(
    "bad",
    [
        7,
        {},
        event("x" * 101),
        event("nul\0"),
        event(2, createdDateTime="yesterday"),
        event(2, createdDateTime="0001-01-01 00:00:00"),
        event(2, hotelId=["LON"]),
        event(2, hotelId="\ud800"),
        event(2, deep=json.loads("[" * 40 + "]" * 40)),
    ],
)
def test_a_bad_event_leaves_its_neighbours_alone(bad):
    assert kinds(reply(event(1), bad, event(3))) == ["1", "?", "3"]


def test_bytes_that_are_not_utf8_spoil_one_event():
    body = reply(event(1, details={"NAME": "Zo?"}), event(2)).replace(b"?", b"\xeb")
    assert kinds(body) == ["?", "2"]
    assert next(split(body)).data in body


@pytest.mark.parametrize("body", [b'{"businessEventData": []}', b"{}", b'{"businessEventData": null}'])
def test_an_empty_reply_has_no_events(body):
    assert kinds(body) == []


def test_replies_past_a_limit_are_kept_unread():
    assert kinds(b"<html>Bad gateway</html>") == ["?"]
    assert kinds(b'{"businessEventData": [' + b"[" * 1_000_000) == ["?"]
    assert kinds(reply(event(1)) + b" " * MAX_REPLY_BYTES) == ["?"]
    assert kinds(reply(*[event(1)] * (MAX_EVENTS + 5))) == ["1"] * MAX_EVENTS + ["?"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_reply_cut_anywhere_gives_its_whole_events_and_keeps_the_rest(data):
    items = [json.dumps(event(id)).encode() for id in range(3)]
    whole = reply(*map(json.loads, items))
    body = whole[: data.draw(st.integers(1, len(whole) - 2))]
    *events, rest = split(body)
    assert [each.data for each in events] == [item for item in items if item in body]
    assert isinstance(rest, Unreadable) and body.endswith(rest.data)


@pytest.mark.parametrize(("polled_hour", "expected_hour"), [(0, 0), (1, 1)])
def test_the_repeated_hour_of_autumn_is_told_apart_by_the_time_of_the_poll(polled_hour, expected_hour):
    (found,) = split(reply(event(1, createdDateTime="2025-10-26 01:30:00.0")))
    polled_at = datetime(2025, 10, 26, polled_hour, 30, 5, tzinfo=UTC)
    assert found.created_in_utc(ZoneInfo("Europe/London"), polled_at) == datetime(
        2025, 10, 26, expected_hour, 30, tzinfo=UTC
    )
