"""The resequencer against a list in memory, through random arrivals, answers, crashes and operators."""

import json
from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from nightaudit.resequencer import groups
from nightaudit.resequencer.lease import Lease
from nightaudit.resequencer.systems import reset, set_system, skip
from platform_tests.resequencer.parts import event, ids_in

PARKING, GROUP, RETRIES = timedelta(seconds=30), 3, 1
LEASE, BACKOFF = timedelta(seconds=30), timedelta(seconds=10)


@dataclass
class Waiting:
    id: str
    second: int
    arrived: datetime
    sent: bool = False
    late: bool = False
    failures: int = 0


class Model:
    def __init__(self, now):
        self.seen, self.waiting, self.in_flight = set(), [], []
        self.sent_through, self.halted, self.retry_at, self.leased_until = 0, False, now, now

    def arrive(self, id, second, now):
        if (id, second) not in self.seen:
            self.seen.add((id, second))
            self.waiting.append(Waiting(str(id), second, now))
            self.waiting.sort(key=lambda each: each.second)

    def next_group(self, now):
        if self.halted or (self.in_flight and now < self.retry_at):
            return []
        if self.in_flight:
            return self.in_flight
        oldest = min(self.waiting, key=lambda each: each.arrived, default=None)
        pushed = self.waiting.index(oldest) if oldest and now - oldest.arrived >= 2 * PARKING else -1
        for place, each in enumerate(self.waiting[:GROUP]):
            if (place > pushed and now - each.arrived < PARKING) or each.id in [e.id for e in self.in_flight]:
                break
            self.in_flight.append(each)
        for each in self.in_flight:
            each.late = each.late or (not each.sent and each.second < self.sent_through)
            each.sent, self.sent_through, self.retry_at = True, max(self.sent_through, each.second), now
        return self.in_flight

    def finish(self, done):
        self.waiting = [each for each in self.waiting if not any(each is other for other in done)]
        self.in_flight = [each for each in self.in_flight if not any(each is other for other in done)]

    def fail(self, place, now):
        self.finish(self.in_flight[:place])
        self.in_flight[0].failures += 1
        self.halted, self.retry_at = self.in_flight[0].failures > RETRIES, now + BACKOFF

    def reset(self):
        for each in self.in_flight:
            each.failures = 0
        self.in_flight, self.halted = [], False


def test_the_queue_does_what_the_model_does(desk_with, target):
    desk = desk_with(f"retries = {RETRIES}\npolls_per_minute = 6e6")
    set_system(desk.queue, "CRM", max_records=GROUP)

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            reset(desk.queue, "CRM")
            desk.sql("delete from ohip_oic_business_events_q_tab")
            desk.sql("delete from nightaudit_system_state")
            self.model = Model(desk.clock.now())

        @rule(items=st.lists(st.tuples(st.integers(8, 14), st.integers(0, 5)), min_size=1, max_size=4))
        def arrive(self, items):
            for id, second in items:  # One to a reply, so that no two arrive at the same moment.
                desk.receive([event(id, second)])
                self.model.arrive(id, second, desk.clock.now())

        @precondition(lambda self: self.model.waiting)
        @rule(wait=st.sampled_from([0, 9, 16, 31]), failures=st.lists(st.none() | st.integers(0, 2), max_size=3))
        def dispatch(self, wait, failures):
            desk.clock.advance(seconds=wait)
            now, failures, expected = desk.clock.now(), deque(failures), []
            target.clear()
            while now >= self.model.leased_until and (group := self.model.next_group(now)):
                expected.append(([each.id for each in group], [each.id for each in group if each.late]))
                place = failures.popleft() if failures else None
                if place is None:
                    target.answers.append((200, None))
                    self.model.finish(group)
                else:
                    place %= len(group)
                    target.answers.append((500, {"failedBusinessEventId": group[place].id} if place else None))
                    self.model.fail(place, now)
            desk.dispatch(after=0)
            bodies = map(json.loads, target.bodies)
            assert [(ids_in(body), body.get("lateBusinessEventIds", [])) for body in bodies] == expected

        @precondition(lambda self: self.model.waiting and not self.model.halted)
        @rule()
        def die_with_a_group_in_flight(self):
            lease, now = Lease(desk.queue, "CRM"), desk.clock.now()
            assert lease.take() == (now >= self.model.leased_until)
            if now >= self.model.leased_until:
                self.model.leased_until = now + LEASE
                with lease.writing() as (db, system, state):
                    group = groups.claim(desk.queue, db, system, state)
                assert (group.event_ids if group else []) == [each.id for each in self.model.next_group(now)]

        @precondition(lambda self: self.model.in_flight)
        @rule()
        def reset(self):
            reset(desk.queue, "CRM")
            self.model.reset()

        @precondition(lambda self: self.model.halted)
        @rule()
        def skip(self):
            assert skip(desk.queue, "CRM") == self.model.in_flight[0].id
            self.model.finish(self.model.in_flight[:1])
            self.model.reset()

        @invariant()
        def nothing_is_lost_or_invented(self):
            status = desk.status()
            assert (status.pending, status.halted) == (len(self.model.waiting), self.model.halted)
            assert len(desk.column("id")) == len(self.model.seen)

    run_state_machine_as_test(
        Machine,
        settings=settings(
            max_examples=25,
            stateful_step_count=25,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
