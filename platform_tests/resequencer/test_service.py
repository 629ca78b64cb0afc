import threading

from nightaudit.resequencer.capture import store
from nightaudit.resequencer.erasure import ErasedPeople
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.service import Service
from nightaudit.resequencer.spool import Feed
from nightaudit.resequencer.systems import set_system
from platform_tests.resequencer.parts import AheadClock, Desk, Target, event, reply, serving


class HastyClock(AheadClock):
    """Gains a second whenever it is read."""

    def now(self):
        self.seconds += 1
        return super().now()


def test_a_stuck_system_does_not_hold_up_another_and_the_run_ends_when_idle(home, database, target):
    options = "lease_seconds = 3600\npolls_per_minute = 6000\ntimeout_seconds = 200\nretries = 1\npoll_seconds = 1"
    settings = home.configure(f'[events]\ndatabase = "{database}"\n{options}')
    stuck, served, waits = threading.Event(), threading.Event(), []
    feeds = {"CRM": [reply(event(1))], "RMS": [reply(event(3, 3)), reply(event(2, 2))]}

    def poll(feed):
        is_ready = feed.system == "CRM" or stuck.is_set()
        return feeds[feed.system].pop(0) if is_ready and feeds[feed.system] else b""

    def hang():
        stuck.set()
        waits.append(served.wait(100))
        return (500, None)

    with serving(Target()) as healthy, Queue(settings, HastyClock(0)) as queue:
        set_system(queue, "CRM", endpoint=target.url)
        set_system(queue, "RMS", endpoint=healthy.url)
        target.answers += [hang, hang]
        healthy.answers += [lambda: served.set() or (200, None)]
        outcome = Service(queue, poll, append=None).run(until_idle=True)
        assert (outcome.captured, outcome.delivered, waits) == (3, 2, [True, True])
        assert sorted(id for group in healthy.groups for id in group) == ["2", "3"]
        assert (Desk(queue).status("CRM").halted, Desk(queue).status("RMS").state) == (True, "CLOSED")


def test_without_the_lake_replies_wait_and_stored_events_are_sent(home, target):
    settings = home.configure("[events]\nlease_seconds = 3600\npolls_per_minute = 6000")
    settings.lake.path.write_text("A file, where the lake's folder should be.")
    replies = [reply(event(2, 2))]
    with Queue(settings, HastyClock(0)) as queue:
        set_system(queue, "CRM", endpoint=target.url)
        queue.spool.folder.mkdir(exist_ok=True)
        queue.spool.record(Feed("CRM"), queue.clock.now(), lambda: reply(event(1)))
        store(queue, seconds=60)
        service = Service(queue, lambda feed: replies.pop() if replies else b"", None, ErasedPeople(settings))
        outcome = service.run(until_idle=True)
        assert "The lake is not available" in outcome.problems[0]
        assert (target.groups, len(queue.spool.waiting())) == ([["1"]], 1)
