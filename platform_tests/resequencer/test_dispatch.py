import json
import threading

import pytest

from nightaudit.errors import NightauditError
from nightaudit.resequencer import groups
from nightaudit.resequencer.lease import Lease, LeaseLost
from nightaudit.resequencer.notices import send_notices
from nightaudit.resequencer.systems import purge, reset, set_system, skip
from platform_tests.resequencer.parts import event
from platform_tests.waiting import eventually, free_port

DOWN = (503, None)


def blame(id):
    return (422, {"failedBusinessEventId": id, "detail": "Lovelace is not known"})


def test_a_group_is_posted_after_its_parking_time_with_the_secret_header(desk_with, target, monkeypatch):
    monkeypatch.setenv("CRM_KEY", "open sesame")
    desk = desk_with('[events.systems.CRM.headers]\nX-Api-Key = "env:CRM_KEY"')
    assert desk.status().state == "CLOSED"
    desk.receive([event(2, 5), event(1, 4)])
    desk.dispatch(after=29)
    assert (target.bodies, desk.status().state, desk.status().wait_seconds) == ([], "PROCESSING", 1)
    desk.dispatch(after=1)
    assert list(map(json.loads, target.bodies)) == [
        {"externalSystemId": "CRM", "groupId": 1, "businessEventData": [event(1, 4), event(2, 5)]}
    ]
    assert target.headers[0]["X-Api-Key"] == "open sesame"
    assert (desk.column("status"), desk.status().state) == (["C", "C"], "CLOSED")


def test_ties_go_by_batch_then_position_then_id_as_a_number(desk, target):
    desk.receive([event(50), event(40)], [event(30)], [event(10, 1)], [event(9, 1)])
    desk.sql(
        "update ohip_oic_business_events_q_tab"
        " set batch_timestamp = (select max(batch_timestamp) from ohip_oic_business_events_q_tab)"
        " where business_event_id in ('9', '10')"
    )
    expected = ["50", "40", "30", "9", "10"]
    assert [id for (id,) in desk.sql("select business_event_id from ohip_oic_sort_be_vw")] == expected
    desk.dispatch()
    assert target.groups == [expected]


def test_a_straggler_holds_back_its_successors_but_not_for_ever(desk, target):
    desk.receive([event(9, 9)])
    for id in (8, 7):
        desk.dispatch(after=25)
        desk.receive([event(id, id)])
    assert target.groups == []
    desk.dispatch(after=10)
    assert target.groups == [["7", "8", "9"]]
    assert desk.column("late") == ["N"] * 3


def test_an_event_after_its_successors_is_delivered_and_marked_late(desk, target):
    desk.receive([event(2, 2)])
    desk.dispatch()
    desk.receive([event(1, 1), event(3, 2)])
    desk.dispatch()
    assert target.groups == [["2"], ["1", "3"]]
    assert json.loads(target.bodies[1])["lateBusinessEventIds"] == ["1"]
    assert desk.column("late") == ["N", "Y", "N"]


def test_an_event_from_the_far_future_makes_no_other_late(desk):
    for item in (event(1, createdDateTime="2999-01-01 00:00:00.0"), event(2)):
        desk.receive([item])
        desk.dispatch()
    assert (desk.column("status"), desk.column("late")) == (["C", "C"], ["N", "N"])


def test_groups_are_capped_by_count_and_size_and_an_oversized_event_goes_alone(desk, target):
    set_system(desk.queue, "CRM", max_records=3)
    sizes = [0, 0, 0, 2_400_000, 2_400_000, 300_000, 5_100_000, 0]
    desk.receive([event(id, details={"NOTE": "x" * size}) for id, size in enumerate(sizes)])
    desk.dispatch()
    assert target.groups == [["0", "1", "2"], ["3", "4"], ["5"], ["6"], ["7"]]


def test_a_partial_failure_completes_the_events_before_the_failed_one(desk, target):
    desk.receive([event(id) for id in range(1, 5)])
    target.answers += [blame(3)]
    desk.dispatch()
    assert (desk.column("status"), desk.column("retry_cnt")) == (list("CCEL"), [0, 0, 1, 0])
    assert desk.status().state == "ERROR"
    desk.dispatch(after=10)
    assert target.groups == [["1", "2", "3", "4"], ["3", "4"]]
    assert [json.loads(body)["groupId"] for body in target.bodies] == [1, 1]


@pytest.mark.parametrize(
    ("answer", "statuses"),
    [((202, {"failedBusinessEventId": "2"}), "CC"), ((307, None), "EL"), (blame("77"), "EL"), ((500, [1]), "EL")],
)
def test_the_status_decides_and_no_redirect_is_followed(desk, target, answer, statuses):
    desk.receive([event(1), event(2)])
    target.answers += [answer]
    desk.dispatch()
    assert (len(target.bodies), desk.column("status")) == (1, list(statuses))


def test_retries_back_off_so_that_a_restart_of_two_minutes_does_not_halt(desk, target):
    desk.receive([event(1)])
    times = []

    def restarting():
        times.append(desk.clock.now())
        return DOWN if (times[-1] - times[0]).total_seconds() < 120 else (200, None)

    target.answers += [restarting] * 9
    assert desk.dispatch(linger=600).events == 1
    assert [(each - times[0]).total_seconds() for each in times] == [0, 10, 40, 130]


@pytest.mark.parametrize(("own", "to"), [("crm@example.com", "crm@example.com"), ("", "ops@example.com")])
def test_a_system_halts_with_one_mail_and_a_reset_resends_nothing_completed(
    desk_with, target, mailbox, caplog, own, to
):
    desk = desk_with(mailbox.toml)
    set_system(desk.queue, "GLOBAL", email="ops@example.com")
    set_system(desk.queue, "CRM", email=own)
    desk.receive([event(id, details={"NAME": "Lovelace"}) for id in (1, 2, 3)])
    target.answers += [blame("2")] * 4
    assert desk.dispatch(linger=600).halted
    desk.receive([event(4)])
    desk.dispatch(after=3600)
    send_notices(desk.queue)
    assert len(target.bodies) == 4
    assert desk.failing() == {"no_system_is_halted", "backlog_is_young"}
    (mail,) = mailbox.messages
    assert mail["To"] == to and "Event 2 failed on attempt 4. The endpoint answered 422." in mail.get_content()
    assert [bool(stamp) for stamp in desk.column("error_mail_timestamp")] == [False, True, False, False]
    told = f"{mail} {caplog.text} {desk.sql('select * from ohip_oic_log_tab')}"
    assert "Lovelace" not in told and "s3cret" not in told

    assert reset(desk.queue, "CRM") == 2
    assert (desk.column("status"), desk.column("retry_cnt")) == (list("CNNN"), [0] * 4)
    desk.dispatch(after=0)
    assert target.groups[4:] == [["2", "3", "4"]]


def test_the_mail_is_owed_until_the_server_takes_it(desk_with, mailbox, caplog):
    desk = desk_with(f"retries = 0\n{mailbox.toml}")
    nobody = f"http://127.0.0.1:{free_port()}/s3cret"
    set_system(desk.queue, "CRM", email="crm@example.com", endpoint=nobody)
    desk.receive([event(1)])
    mailbox.is_refusing = True
    desk.dispatch()
    mailbox.is_refusing = False
    for _ in range(3):
        desk.clock.advance(minutes=5)
        send_notices(desk.queue)
    (mail,) = mailbox.messages
    assert "could not be reached" in mail.get_content()
    assert "s3cret" not in f"{mail} {caplog.text}"


def test_skipping_the_poison_event_is_logged_and_lets_the_rest_go(desk_with, target):
    desk = desk_with("retries = 0")
    desk.receive([event(1), event(2), event(3)])
    target.answers += [blame("2")]
    desk.dispatch()
    assert skip(desk.queue, "CRM") == "2"
    desk.dispatch()
    assert target.groups[1:] == [["3"]]
    assert desk.column("set_aside") == [None, "skipped", None]
    assert desk.sql("select business_event_id from ohip_oic_log_tab where integration_id = 'skip'") == [("2",)]
    with pytest.raises(NightauditError, match="no undelivered event '1'"):
        skip(desk.queue, "CRM", "1")


def test_a_silent_target_fails_the_group(desk_with, target):
    desk, released = desk_with("timeout_seconds = 0.05"), threading.Event()
    desk.receive([event(1)])
    target.answers += [lambda: released.wait(60) and DOWN]
    desk.dispatch()
    released.set()
    assert "did not answer within 0.05 s" in desk.status().failure


def test_a_dead_dispatchers_lease_lapses_and_it_can_then_write_nothing(desk, target):
    desk.receive([event(1), event(2)])
    desk.clock.advance(seconds=30)
    stalled = Lease(desk.queue, "CRM")
    assert stalled.take()
    with stalled.writing() as (db, system, state):
        groups.claim(desk.queue, db, system, state)
    assert (desk.column("status"), desk.status().configuration.call_parent_int) == (["P", "P"], "L")
    assert desk.dispatch(after=29).events == 0
    assert desk.dispatch(after=1).events == 2
    assert desk.status().configuration.call_parent_int == "Y"
    with pytest.raises(LeaseLost), stalled.writing():
        pass


def test_the_lease_is_renewed_while_a_slow_target_works(desk_with, target):
    desk, rivals = desk_with("lease_seconds = 0.15"), []
    desk.receive([event(1)])

    def slow():
        expiry = "select lease_expires from nightaudit_system_state"
        before = desk.sql(expiry)
        desk.clock.advance(seconds=100)
        eventually(lambda: desk.sql(expiry) != before)
        rivals.append(Lease(desk.queue, "CRM").take())
        return (200, None)

    target.answers += [slow]
    assert desk.dispatch().events == 1
    assert rivals == [False]


@pytest.mark.parametrize(("logging", "lines"), [(False, [("2", "E")]), (True, [("1", "C"), ("2", "C"), ("2", "E")])])
def test_completed_events_are_logged_only_on_request(desk, target, logging, lines):
    set_system(desk.queue, "CRM", logging=logging)
    desk.receive([event(1), event(2)])
    target.answers += [blame("2")]
    desk.dispatch(linger=60)
    assert desk.sql("select business_event_id, status from ohip_oic_log_tab order by 1, 2") == lines


@pytest.mark.parametrize(("days", "left"), [(7, ["2", "3"]), (0, ["1", "2", "3"])])
def test_the_purge_takes_old_completed_events_and_zero_means_never(desk, days, left):
    set_system(desk.queue, "CRM", purge_days=days, logging=True)
    for id in (1, 2):
        desk.receive([event(id)])
        desk.dispatch()
        desk.clock.advance(days=4)
    desk.receive([event(3)])
    desk.sql("update ohip_oic_business_events_q_tab set update_timestamp = '2020-01-01' where status = 'N'")
    assert purge(desk.queue) == 3 - len(left)
    assert desk.column("business_event_id") == left
    assert desk.sql("select business_event_id from ohip_oic_log_tab order by 1") == [(id,) for id in left[:-1]]


def test_a_paused_system_keeps_its_events(desk):
    desk.receive([event(1)])
    set_system(desk.queue, "CRM", paused=True)
    assert desk.dispatch().events == 0
    set_system(desk.queue, "CRM", paused=False)
    assert desk.dispatch().events == 1
