import pytest

from platform_tests.resequencer.kills import run_with_kills, tally
from platform_tests.resequencer.parts import event


@pytest.mark.slow
def test_kills_lose_no_stored_event_and_repeat_only_a_group_in_flight(home, database):
    outcome = run_with_kills(home, database, kills=10, dispatchers=1)
    assert outcome.delivered > 200
    assert not any(outcome.faults.values()), outcome


def test_the_tally_sees_each_kind_of_fault():
    bodies = [{"businessEventData": [event(id) for id in ids]} for ids in ([1, 0], [1, 0], [1])]
    assert all(tally(bodies, emitted=20, stored_replies={0}, gaps=0, dispatcher_kills=0).faults.values())
