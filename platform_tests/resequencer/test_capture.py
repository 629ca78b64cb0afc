import json
import stat

import pytest

from nightaudit.clock import ManualClock
from nightaudit.errors import NightauditError
from nightaudit.resequencer.capture import drain
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.spool import PollLost
from nightaudit.resequencer.systems import purge, set_system, skip
from platform_tests.resequencer.parts import START, Desk, event, reply
from platform_tests.waiting import free_port

HOTELS = "".join(
    f'[[properties]]\nid = "{id}"\nsource = "opera"\ntimezone = "{zone}"\ncurrency = "GBP"\nrooms = 9\n'
    for id, zone in [("LON", "Europe/London"), ("NYC", "America/New_York")]
)


class Killed(BaseException):
    pass


def test_a_duplicate_is_dropped_and_a_different_event_under_its_id_is_kept(desk, target):
    first = event(1)
    respelt = json.loads(json.dumps(first, sort_keys=True)) | {"businessEventId": {"id": 1}}
    assert desk.receive([first, first], [respelt, event(1, moduleName="Profile")]).events == 2
    desk.dispatch()
    assert target.groups == [["1"], ["1"]]
    assert desk.receive([first]).events == 0


def test_a_system_named_only_in_the_settings_is_created_from_the_global_row(desk_with):
    desk = desk_with("[events.systems.RMS]")
    set_system(desk.queue, "GLOBAL", parking_time=45, max_records=7, purge_days=0, email="ops@example.com")
    desk.receive([event(1)], system="RMS")
    assert desk.sql(
        "select parking_time, max_num_records, purge_freq, err_email, err_status, call_parent_int"
        " from ohip_oic_ext_sys_config_tab where external_system_id = 'RMS'"
    ) == [(45, 7, 0, "ops@example.com", "N", "Y")]
    assert desk.dispatch(60, "RMS").events == 0
    assert desk.status("RMS").pending == 1


@pytest.mark.parametrize(("event_times", "order"), [("hotel", ["1", "2"]), ("utc", ["2", "1"])])
def test_hotels_in_different_zones_are_ordered_by_the_same_clock(desk_with, target, event_times, order):
    desk = desk_with(f'event_times = "{event_times}"\n{HOTELS}')
    desk.receive([event(2, hotelId="NYC", createdDateTime="2025-03-01 06:30:00.0"), event(1)])
    desk.dispatch()
    assert target.groups == [order]


def test_an_unreadable_event_is_kept_and_reported_until_it_is_skipped(desk, target):
    bad = event(2, createdDateTime="never", details={"NAME": "Lovelace"})
    desk.receive([event(1), bad, event(3)])
    desk.dispatch()
    desk.clock.advance(days=6)
    assert target.groups == [["1", "3"]]
    assert desk.failing() == {"events_are_readable"}
    ((message,),) = desk.sql("select log_message from ohip_oic_log_tab")
    assert "createdDateTime" in message and "Lovelace" not in message

    desk.clock.advance(days=6)
    purge(desk.queue)
    assert [json.loads(bytes(data)) for data in desk.column("business_events_data")] == [bad]
    skip(desk.queue, "CRM", desk.status().unreadable_ids[0])
    assert desk.failing() == set()


def test_a_lost_poll_is_a_possible_gap_and_a_refused_one_is_not(desk):
    assert desk.receive(NightauditError("refused")).problems == ["Polling CRM failed: refused"]
    assert desk.failing() == {"polls_succeed"}
    desk.receive(PollLost("timed out"))
    desk.receive()
    assert desk.failing() == {"no_poll_was_lost"}
    desk.clock.advance(days=1, seconds=1)
    assert desk.failing() == set()


def test_a_poller_that_dies_during_a_poll_leaves_a_possible_gap(desk_with):
    desk = desk_with()
    desk.receive()

    def die(feed):
        raise Killed

    with pytest.raises(Killed):
        drain(desk.queue, die, seconds=5)
    desk_with().receive([event(1)])
    assert (desk.status().gaps_today, desk.status().pending) == (1, 1)


def test_replies_wait_on_disk_while_the_database_is_locked(desk_with, target, mailbox):
    desk = desk_with(f'{mailbox.toml}failures_to = ["ops@example.com"]', patience=0.01)
    with desk.queue.database.writing() as other:
        if not desk.queue.database.is_sqlite:
            other.exec_driver_sql("lock table ohip_oic_business_events_q_tab")
        for id in (3, 2, 1):
            captured = desk.receive([event(id)])
            desk.clock.advance(minutes=10)
        assert (captured.replies, captured.events) == (1, 0)
        assert "Replies wait in" in captured.problems[0]
    assert {stat.S_IMODE(file.stat().st_mode) for file in desk.queue.spool.waiting()} == {0o600}
    assert desk.failing() == {"replies_are_stored"}
    assert [message["Subject"] for message in mailbox.messages] == ["Nightaudit: the event queue is not available"]

    assert desk.receive().events == 3
    desk.dispatch()
    assert target.groups == [["3", "2", "1"]]
    assert desk.queue.spool.waiting() == []


def test_polling_goes_on_from_memory_when_the_database_is_absent(home):
    with Queue(home.configure("[events]"), ManualClock(START)) as queue:
        set_system(queue, "CRM")
        Desk(queue).receive()
    absent = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/queue"
    with Queue(home.configure(f'[events]\ndatabase = "{absent}"'), ManualClock(START)) as queue:
        (problem,) = Desk(queue).receive([event(1)], [event(2)]).problems
    assert "not available" in problem and "hunter2" not in problem
    with Queue(home.configure("[events]"), ManualClock(START)) as queue:
        assert Desk(queue).receive().events == 2


def test_busy_feeds_share_ohips_limit_and_the_time(home):
    settings = home.configure('[events.systems]\nCRM.hotels = ["LON", "NYC"]\nRMS = {}\nOLD.poll = false')
    calls = []
    with Queue(settings, clock := ManualClock(START)) as queue:

        def poll(feed):
            calls.append((clock.now(), str(feed)))
            return reply(event(len(calls)))

        for _ in range(7):
            began = clock.now()
            assert drain(queue, poll, seconds=10).more_to_poll
            assert (clock.now() - began).total_seconds() < 10.5
    times, feeds = zip(*calls, strict=True)
    assert 60 < min((b - a).total_seconds() for a, b in zip(times, times[300:], strict=False)) < 63
    assert set(feeds[:3]) == set(feeds) == {"CRM at LON", "CRM at NYC", "RMS"}


def test_no_poll_is_made_if_its_reply_could_not_be_written(home):
    settings = home.configure('[events]\nspool = "nightaudit.toml/spool"\n[events.systems.CRM]')
    with Queue(settings) as queue, pytest.raises(NightauditError, match="Cannot use the event spool"):
        drain(queue, lambda feed: pytest.fail("polled"), seconds=5)
