"""The resequencer's speed, its safety under kills, and its delay under Dagster.

python -m benchmarks.events speed|kills|delay [sqlite|postgresql]
"""

import argparse
import json
import resource
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from nightaudit.clock import Clock
from nightaudit.resequencer.capture import capture, drain, refresh_systems, store
from nightaudit.resequencer.dispatch import dispatch
from nightaudit.resequencer.erasure import ErasedPeople
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import set_system
from nightaudit.resequencer.tables import NEW, events
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import gateway
from platform_tests.home import BIN, Home
from platform_tests.resequencer.kills import run_with_kills
from platform_tests.resequencer.parts import START, AheadClock, Target, event, ids_in, reply, serving
from platform_tests.services import running_postgres
from platform_tests.waiting import eventually, free_port, is_listening

SAMPLE = 40_000
QUEUED = 1_000_000
# As many data elements as the UPDATE RESERVATION in Oracle's example.
DETAILS = {f"DATA ELEMENT {number}": f"value {number}" for number in range(16)}


def speed(home: Home, database: str) -> None:
    home.configure(f'[events]\ndatabase = "{database}"\npolls_per_minute = 1e9')
    erased = ErasedPeople(home.settings)
    with serving(Target()) as target, Queue(home.settings) as queue, Queue(home.settings, AheadClock(31)) as later:
        set_system(queue, "CRM", endpoint=target.url)
        refresh_systems(queue)
        erased()

        def capture_from(first: int, count: int, *, singly: bool = False) -> Callable[[], int]:
            replies = deque(
                reply(*(event(id, second=id, details=DETAILS) for id in range(start, start + 20)))
                for start in range(first, first + count, 20)
            )

            def in_rounds() -> int:
                added = 0
                while replies or queue.spool.waiting():
                    added += capture(queue, lambda _: replies.popleft() if replies else b"", erased).events
                return added

            def one_by_one() -> int:
                added = 0
                while replies:
                    drain(queue, lambda _: replies.popleft(), seconds=0, every_feed=True)
                    added += store(queue, erased, seconds=10)
                return added

            return one_by_one if singly else in_rounds

        def dispatch_sample() -> int:
            target.clear()
            return dispatch(later, "CRM", append=print, stop=lambda: len(target.bodies) == SAMPLE // 200).events

        print(f"An event is {len(json.dumps(event(QUEUED, details=DETAILS))):,} bytes.")
        for first, label in [(0, "empty queue"), (2 * QUEUED, f"{QUEUED:,} queued")]:
            if first:
                fill(queue)
            measure(f"{label}, capture", capture_from(first, SAMPLE))
            measure(f"{label}, capture with a commit for each reply", capture_from(first + SAMPLE, 10_000, singly=True))
            measure(f"{label}, dispatch", dispatch_sample)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def fill(queue: Queue) -> None:
    """Copies the first events under new ids and later times, which is quicker than capturing a million."""
    for copy in range(QUEUED // SAMPLE):
        changed = {
            "business_event_id": sa.cast(events.c.id + (copy + 2) * SAMPLE, sa.String),
            "business_event_timestamp": sa.literal(START + timedelta(days=1, seconds=copy), sa.DateTime(timezone=True)),
            "status": sa.literal(NEW),
            "group_id": sa.null(),
        }
        columns = {column.name: column for column in events.c if column.name != "id"} | changed
        copies = sa.select(*columns.values()).where(events.c.id <= SAMPLE).order_by(events.c.id)
        with queue.database.writing() as db:
            db.execute(events.insert().from_select(list(columns), copies))


def measure(label: str, work: Callable[[], int]) -> None:
    began, cpu = time.perf_counter(), time.process_time()
    count = work()
    wall, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(f"{label}: {count / wall:,.0f} events/s ({count:,} in {wall:.2f} s, {cpu:.2f} s of CPU)", flush=True)


def kills(home: Home, database: str) -> None:
    began = time.perf_counter()
    outcome = run_with_kills(home, database, kills=200, dispatchers=2)
    print(f"200 kills in {time.perf_counter() - began:.0f} s: {outcome}")
    if any(outcome.faults.values()):
        raise SystemExit(1)


def delay(home: Home, database: str) -> None:
    """Each event finds its system without a dispatcher, so each pays for a sensor's tick and a run's start."""
    chain, systems = Chain(Clock()), [f"CRM{number}" for number in range(5)]
    chain.add_hotel("LON", timezone="Europe/London", currency="GBP", rooms=9)
    with gateway(chain, external_systems=tuple(systems)) as ohip, serving(Target()) as target:
        home.configure(chain.properties_toml(Clock().today("UTC")) + ohip.toml() + f'[events]\ndatabase = "{database}"')
        arrived, port = [], free_port()
        target.answers += [lambda: arrived.append(Clock().now()) or (200, None)] * len(systems)
        for system in systems:
            home.run("events", "set", system, "--endpoint", target.url).check_returncode()
        with subprocess.Popen([BIN / "nightaudit", "ui", "--port", str(port)], env=home.environment) as ui:
            try:
                eventually(lambda: is_listening(port) and ohip.calls["getBusinessEventsByExternalSystem"])
                for id, system in enumerate(systems):
                    ohip.events.push(system, event(id))
                    time.sleep(12)
                eventually(lambda: len(arrived) == len(systems))
            finally:
                ui.send_signal(signal.SIGINT)
    with Queue(home.settings) as queue, queue.database.reading() as db:
        stored = dict(db.execute(sa.select(events.c.business_event_id, events.c.creation_timestamp)).all())
    for body, moment in zip(target.bodies, arrived, strict=True):
        (id,) = ids_in(json.loads(body))
        print(f"Event {id} arrived {(moment - stored[id]).total_seconds() - 30:.2f} s after its parking time ended.")
    print(f"Tokens fetched: {ohip.calls['getToken']}")


def main() -> None:
    parts = {"speed": speed, "kills": kills, "delay": delay}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("database", choices=["sqlite", "postgresql"], nargs="?", default="sqlite")
    given = parser.parse_args()
    with ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        database = "sqlite:///events.db" if given.database == "sqlite" else stack.enter_context(running_postgres())()
        parts[given.part](home, database)


if __name__ == "__main__":
    main()
