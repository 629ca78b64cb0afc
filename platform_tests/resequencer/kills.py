"""Capture and dispatch as real processes, killed with SIGKILL while they work. The benchmark uses it too."""

import json
import multiprocessing
import os
import random
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from nightaudit.clock import Clock
from nightaudit.config import load_settings
from nightaudit.flows.events import Poller
from nightaudit.resequencer.capture import capture
from nightaudit.resequencer.dispatch import dispatch
from nightaudit.resequencer.lease import LeaseLost
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import set_system
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Switches, gateway
from platform_tests.resequencer.parts import START, AheadClock, Desk, Target, event, ids_in, serving
from platform_tests.waiting import eventually

REPLY = 20
LIFETIME_SECONDS = 600


@dataclass(frozen=True)
class Tally:
    """Faults must be zero. A reply may be lost before it is stored, but not without a gap in the log."""

    delivered: int
    groups_repeated: int
    replies_lost_in_flight: int
    gaps_logged: int
    faults: dict[str, int]


def capturing(file):
    """Notes each reply once the spool has called it durable. From then on its events must not be lost."""
    settings, deadline = load_settings(file), time.monotonic() + LIFETIME_SECONDS
    with Queue(settings) as queue, Poller(settings, Clock()) as poll, file.with_name("stored").open("a", 1) as notes:
        record = queue.spool.record

        def record_and_note(*arguments):
            if body := record(*arguments):
                notes.write(f"\n{min(map(int, ids_in(json.loads(body))))};\n")
            return body

        queue.spool.record = record_and_note
        while time.monotonic() < deadline:
            capture(queue, poll, seconds=0.02)


def dispatching(file):
    os.environ["WORKER"], deadline = str(os.getpid()), time.monotonic() + LIFETIME_SECONDS
    with Queue(load_settings(file), AheadClock(31)) as queue:
        while time.monotonic() < deadline:
            with suppress(LeaseLost):
                dispatch(queue, "CRM", append=None)
            time.sleep(0.02)


def run_with_kills(home, database, *, kills, dispatchers):
    """Kills the capturer and the dispatcher at work in turn, each at a random moment after it has made progress."""
    chance, chain = random.Random(6), Chain(Clock())
    chain.add_hotel("LON", timezone="Europe/London", currency="GBP", rooms=9)
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "psycopg2"])
    with (
        gateway(chain, Switches(event_polls_per_minute=None), external_systems=("CRM",)) as ohip,
        serving(Target()) as target,
    ):
        events = f'[events]\ndatabase = "{database}"\nlease_seconds = 0.5\npolls_per_minute = 12000\n'
        header = '[events.systems.CRM.headers]\nX-Worker = "env:WORKER"\n'
        home.configure(chain.properties_toml(START.date()) + ohip.toml(requests_per_second=1000) + events + header)
        with Queue(home.settings) as queue:
            set_system(queue, "CRM", endpoint=target.url, max_records=10)
        workers, emitted = {}, 0

        def start(work):
            (worker := processes.Process(target=work, args=[home.file], daemon=True)).start()
            workers[worker.pid] = (worker, work)

        def kill(pid):
            worker, work = workers.pop(pid)
            worker.kill()
            worker.join()
            return work

        def emit(replies):
            """Tops OHIP up to so many replies, and adds at least one. A slow machine builds up no backlog."""
            nonlocal emitted
            with chain.lock:
                for _ in range(max(replies - ohip.events.waiting("CRM") // REPLY, 1)):
                    for id in chance.sample(range(emitted, emitted + REPLY), REPLY):
                        ohip.events.push("CRM", event(id, second=id))
                    emitted += REPLY

        def wait_for(progress):
            deadline = time.monotonic() + 120
            while not progress():
                assert time.monotonic() < deadline
                time.sleep(0.002)

        try:
            for work in [capturing] + [dispatching] * dispatchers:
                start(work)
            for _ in range(kills // 2):
                emit(10)
                waiting = ohip.events.waiting("CRM")
                wait_for(lambda before=waiting: ohip.events.waiting("CRM") < before or not before)
                time.sleep(chance.uniform(0, 0.05))
                start(kill(next(pid for pid, (_, work) in workers.items() if work is capturing)))
                emit(1)
                wait_for(lambda: target.headers and int(target.headers[-1]["X-Worker"]) in workers)
                time.sleep(chance.uniform(0, 0.05))
                wait_for(lambda: int(target.headers[-1]["X-Worker"]) in workers)
                start(kill(int(target.headers[-1]["X-Worker"])))
            emit(1)
            eventually(lambda: target.bodies and str(emitted - 1) in ids_in(json.loads(target.bodies[-1])), 300)
        finally:
            for pid in list(workers):
                kill(pid)
    with Queue(home.settings) as queue:
        gaps = Desk(queue).status().gaps_today
    stored = {int(line[:-1]) for line in (home.path / "stored").read_text().split() if line.endswith(";")}
    return tally(list(map(json.loads, target.bodies)), emitted, stored, gaps, kills // 2)


def tally(bodies, emitted, stored_replies, gaps, dispatcher_kills):
    """Only a group that is sent again at once, whole and under the same id, may repeat an event."""
    groups = [body for before, body in pairwise([None, *bodies]) if body != before]
    delivered = [int(id) for body in groups for id in ids_in(body)]
    missing = set(range(emitted)) - set(delivered)
    lost_replies = {id - id % REPLY for id in missing}
    repeated = len(bodies) - len(groups)
    faults = {
        "stored events lost": sum(id - id % REPLY in stored_replies for id in missing),
        "replies lost in part": len(lost_replies) * REPLY - len(missing),
        "replies lost without a gap in the log": max(len(lost_replies) - gaps, 0),
        "events out of order": sum(earlier > later for earlier, later in pairwise(delivered)),
        "events repeated outside a group in flight": len(delivered) - len(set(delivered)),
        "more repeats than kills": max(repeated - dispatcher_kills, 0),
    }
    return Tally(len(set(delivered)), repeated, len(lost_replies), gaps, faults)
