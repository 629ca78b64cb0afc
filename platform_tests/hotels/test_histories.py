"""Random histories of adds, renames, moves, retirements and decisions, some of them cut short."""

import random
import shutil
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress

import pytest

from nightaudit.errors import NightauditError
from nightaudit.hotels.consolidation import PUBLISHED
from nightaudit.lake import files
from nightaudit.sandbox.hotel_feeds import listings
from platform_tests.home import Home
from platform_tests.hotels.desk import Desk


def key(row):
    return f"{row['provider']}:{row['provider_hotel_id']}"


class History:
    def __init__(self, size, seed):
        self.chance = random.Random(seed)
        self.unlisted = listings(size, seed).drop_columns("entity_id").to_pylist()
        self.active = {}

    def add(self, number):
        added = [self.unlisted.pop() for _ in range(min(number, len(self.unlisted)))]
        self.active |= {key(row): row for row in added}
        return added

    def step(self, number):
        changed = []
        for name in self.chance.sample(sorted(self.active), number):
            row, model = self.active[name], self.active[self.chance.choice(sorted(self.active))]
            place = {field: model[field] for field in ("address", "city", "postal_code", "latitude", "longitude")}
            change = self.chance.choice(
                [
                    {"name": model["name"]},
                    {"name": f"The {row['name']}"},
                    place,
                    model | {"provider": row["provider"], "provider_hotel_id": row["provider_hotel_id"]},
                    {"is_active": False},
                ]
            )
            changed.append(row | change)
            self.active[name] = row | change
            if "is_active" in change:
                self.unlisted.insert(self.chance.randrange(len(self.unlisted) + 1), row)
                del self.active[name]
        return changed + self.add(number // 2)


def assert_sound(desk, history):
    rows = desk.home.rows(
        "select provider || ':' || provider_hotel_id, consolidated_id, is_base from hotels.hotel_crossreference"
    )
    assert sorted(name for name, *_ in rows) == sorted(history.active)
    members, bases = defaultdict(set), defaultdict(list)
    for name, consolidated_id, is_base in rows:
        members[consolidated_id].add(name.split(":")[0])
        bases[consolidated_id] += [history.active[name]] * is_base
    consolidated = desk.consolidated("replaced_with_id, provider, name, address")
    assert {each for each, row in consolidated.items() if row[0] is None} == members.keys()
    assert {row[0] for row in consolidated.values()} <= {None, *members}
    for consolidated_id, (base,) in bases.items():
        assert consolidated[consolidated_id][1:] == (base["provider"], base["name"], base["address"])
        assert (base["provider"] == "Expedia") == ("Expedia" in members[consolidated_id])


@pytest.mark.parametrize(
    ("size", "seed"), [(40, 0), *(pytest.param(*each, marks=pytest.mark.slow) for each in [(40, 1), (900, 3)])]
)
def test_the_tables_stay_sound_through_any_history(desk, size, seed):
    """The large history's changes are few enough to go through the index."""
    history, decided = History(size, seed), {}
    desk.configure("max_retired_share = 1")
    desk.send(*history.add(size - 10))
    for _ in range(4):
        before = desk.ids()
        changed = history.step(10)
        desk.send(*changed)
        pair = sorted(history.chance.sample(sorted(history.active), 2))
        decision = history.chance.choice(["link", "unlink"])
        if decision == "unlink":
            ids = desk.ids()
            pair = next(([a, b] for a in sorted(ids) for b in sorted(ids) if a < b and ids[a] == ids[b]), pair)
        with suppress(NightauditError):  # it may contradict an earlier one
            desk.decide(decision, *pair)
            decided[tuple(pair)] = decision

        assert_sound(desk, history)
        ids, consolidated = desk.ids(), desk.consolidated("replaced_with_id")
        for (one, other), decision in decided.items():
            assert one not in ids or other not in ids or (ids[one] == ids[other]) == (decision == "link")
        assert {before[name] for name in before.keys() & ids.keys()} <= consolidated.keys()
    versions = desk.versions()
    desk.run()
    assert desk.versions() == versions


@pytest.mark.slow
def test_a_small_run_finds_through_the_index_what_a_large_one_would(desk):
    rows = listings(2_000, seed=5).to_pylist()
    truth = {key(row): row.pop("entity_id") for row in rows}
    desk.send(*rows[:1_940])
    (index,) = (desk.home.lake.folder / "hotels").iterdir()
    made = index.stat().st_mtime_ns
    desk.send(*rows[1_940:1_970])
    desk.send(*rows[1_970:])
    assert index.stat().st_mtime_ns == made

    def partners(labels, name):
        return {other for other, label in labels.items() if label == labels[name]}

    ids = desk.ids()
    assert sum(partners(ids, key(row)) == partners(truth, key(row)) for row in rows[1_940:]) >= 56


def contents(home):
    times = "columns(lambda name: not regexp_matches(name, '_at$|_version$'))"
    return {name: home.rows(f"select {times} from {name} order by all") for name in PUBLISHED}


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_run_stopped_at_any_commit_is_put_right_by_the_next(tmp_path, monkeypatch):
    history, desk = History(60, seed=7), Desk(Home(tmp_path / "home"))
    desk.configure("max_retired_share = 1")
    desk.send(*history.add(50))
    desk.write(*history.step(25))
    saved = shutil.copytree(desk.home.path, tmp_path / "saved")
    commit, commits, stop_at = files.commit, [], None

    def counted(*arguments, **options):
        if len(commits) == stop_at:
            raise Killed
        commits.append(commit(*arguments, **options))

    monkeypatch.setattr(files, "commit", counted)
    desk.run()
    expected, total = contents(desk.home), len(commits)
    assert total >= 5
    for point in range(total):
        desk.home.lake.catalog.close()
        shutil.rmtree(desk.home.path)
        shutil.copytree(saved, desk.home.path)
        desk.configure("max_retired_share = 1")
        commits.clear()
        stop_at = point
        with pytest.raises(Killed):
            desk.run()
        stop_at = None
        desk.run()
        assert contents(desk.home) == expected


KILLED_AFTER_THE_LOG = """
import os, signal
from nightaudit.cli.main import main
from nightaudit.hotels import publishing
publishing._consolidated = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.mark.slow
def test_a_killed_process_leaves_no_lock_and_no_lasting_gap(desk):
    history = History(40, seed=8)
    desk.write(*history.add(30))
    command = [sys.executable, "-c", KILLED_AFTER_THE_LOG, "hotels", "consolidate"]
    assert subprocess.run(command, env=desk.home.environment, timeout=300).returncode == -signal.SIGKILL
    before = desk.ids()
    desk.send(*history.add(1))
    assert before.items() <= desk.ids().items()
    assert_sound(desk, history)
