"""Kills commands at random moments, runs several at once, and fills the disk.

    python -m benchmarks.hard_times kills [--kills 100]
    python -m benchmarks.hard_times together
    python -m benchmarks.hard_times disk FOLDER      on a small file system of its own, such as a 200 MB tmpfs

Afterwards every table must be readable, and one more run must give what an undisturbed one gives.
"""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import psutil

from benchmarks.measuring import measure, start
from nightaudit.clock import Clock
from nightaudit.config import load_settings
from nightaudit.lake import Lake
from nightaudit.sandbox.group import HOTELS, sample_group
from nightaudit.sandbox.hotel_feeds import write_feeds
from nightaudit.tables import declared

COMMANDS = (("sync",), ("hotels", "consolidate"), ("build", "--full"), ("maintain",))
COMPARED = (
    "processed.reservations",
    "processed.rooms",
    "processed.guests",
    "reports.daily_performance",
    "hotels.hotel_description",
    "hotels.hotel_crossreference",
)
# A person keeps the id that an earlier build gave them, even one of half-loaded sources. Who is one person must agree.
ANY_LABEL = {"guest_cluster_id": "min(guest_id) over (partition by guest_cluster_id) as person"}


@contextmanager
def two_homes(folder: Path) -> Iterator[tuple[Path, Path]]:
    """The settings of two lakes, fed by the same small hotels, which stand still."""
    with sample_group(folder, Clock(), 20, [hotel._replace(rooms=4) for hotel in HOTELS]) as group:
        group.chain.catch_up = lambda: None
        settings = f"{group.settings}\n{write_feeds(folder / 'feeds', 300)}"
        for name in ("calm", "troubled"):
            (folder / f"{name}.toml").write_text(f'{settings}\n[lake]\npath = "{name}"\ngrace_hours = 0\n')
        yield folder / "calm.toml", folder / "troubled.toml"


def read_everything(file: Path) -> None:
    lake = Lake.open(load_settings(file))
    for name in lake.names():
        lake.query(f"select * from {name}")


def results(file: Path) -> dict[str, Counter[str]]:
    """The compared tables after one more run, less the times at which rows were loaded."""
    for command in COMMANDS[:2]:
        measure(file, *command)
    lake = Lake.open(load_settings(file))
    found = {}
    for name in COMPARED:
        columns = ", ".join(ANY_LABEL.get(c.name, c.name) for c in declared(name).columns if c.type != "timestamp")
        found[name] = Counter(map(str, lake.query(f"select {columns} from {name}").to_pylist()))
    return found


def differing(folder: Path, trouble: Callable[[Path], None]) -> list[str]:
    """The tables in which a lake that went through some trouble differs from one that did not."""
    with two_homes(folder) as (calm, troubled):
        expected = results(calm)
        trouble(troubled)
        found = results(troubled)
    return [name for name in COMPARED if found[name] != expected[name] or not expected[name]]


def kill_at_random(file: Path, kills: int, seed: int = 1) -> None:
    """Moments are drawn in CPU time from a command's first lock on a table, so that none falls in its imports."""
    random, done = Random(seed), Counter()
    locks = load_settings(file).lake.path / "locks"
    for attempt in range(3 * kills):
        if done.total() == kills:
            break
        command = COMMANDS[attempt % len(COMMANDS)]
        process = start(file, *command)
        with suppress(psutil.NoSuchProcess):
            while process.poll() is None and not _is_at_work(process, locks):
                time.sleep(0.01)
            moment = sum(process.cpu_times()[:2]) + random.uniform(0, 4 if command[0] in ("sync", "build") else 0.6)
            while process.poll() is None and sum(process.cpu_times()[:2]) < moment:
                time.sleep(0.005)
            process.kill()
        done[command[0]] += process.wait() < 0
        assert process.returncode <= 0, f"{command[0]} failed after a kill"
        read_everything(file)
    print(f"{done.total()} kills: {dict(done)}")


def _is_at_work(process: psutil.Popen, locks: Path) -> bool:
    return any(Path(each.path).parent == locks and "run-" not in each.path for each in process.open_files())


def run_together(file: Path) -> None:
    since = str(load_settings(file).start_date)
    commands = [*COMMANDS, ("sync", "--from", since)]
    codes = [process.wait() for process in [start(file, *command) for command in commands]]
    assert codes == [0] * len(commands), codes


def fill_the_disk(file: Path) -> None:
    ballast = file.with_name("ballast")
    for megabytes in (0, 0.3, 0.6, 1, 1.5, 2, 3):
        ballast.unlink(missing_ok=True)
        ballast.write_bytes(bytes(max(shutil.disk_usage(file.parent).free - int(megabytes * 1e6), 0)))
        codes = {command[0]: start(file, *command).wait() for command in COMMANDS}
        ballast.unlink()
        read_everything(file)
        print(f"with {megabytes} MB free, the exit codes were {codes}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trouble", choices=["kills", "together", "disk"])
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--kills", type=int, default=100)
    given = parser.parse_args()
    if given.trouble == "disk" and (not given.folder or shutil.disk_usage(given.folder).total > 1e9):
        parser.error("disk fills the file system that FOLDER is on, so that must be smaller than 1 GB")
    troubles = {
        "kills": lambda file: kill_at_random(file, given.kills),
        "together": run_together,
        "disk": fill_the_disk,
    }
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        print("Tables that differ from an undisturbed run:", differing(Path(folder), troubles[given.trouble]) or "none")


if __name__ == "__main__":
    main()
