"""Accuracy, time and memory of guest clustering on generated guests.

python -m benchmarks.guests accuracy
python -m benchmarks.guests scale [PROFILES]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nightaudit.clock import Clock
from nightaudit.models.project import load_project
from nightaudit.models.runner import Build
from nightaudit.sandbox.identities import profiles
from nightaudit.tables import declared
from platform_tests.guests.scoring import SCHEMA, as_table, clusters_of, precision_and_recall
from platform_tests.home import Home

MIXES = ((0.03, 0.03), (0.03, 0.10), (0.10, 0.03))
MODEL = "identity.guest_clusters"


def accuracy() -> None:
    for namesakes, gaps in MIXES:
        given = list(profiles(100_000, seed=7, namesakes=namesakes, gaps=gaps))
        found = clusters_of(given)
        scores = precision_and_recall([each.person for each in given], [found[each.guest_id] for each in given])
        print(f"namesakes {namesakes:.0%}, gaps {gaps:.0%}: precision {scores[0]:.4f}, recall {scores[1]:.4f}")


def load(folder: Path, total: int) -> None:
    stream, lake = profiles(total, seed=8), Home(folder).lake
    with pq.ParquetWriter(folder / "truth.parquet", SCHEMA) as writer:
        while batch := list(islice(stream, 100_000)):
            writer.write_table(as_table(batch))
    truth = f"read_parquet('{folder / 'truth.parquet'}')"
    guests = f"""
        select * exclude (memberships), street as address_line, postal_code as address_postal_code,
            country as address_country,
            [{{program: 'CLUB', number: m, level: null}} for m in memberships] as memberships
        from {truth}
    """
    lake.append(declared("clean.guests"), lake.query(guests))
    stays = f"select guest_id, property_id, booking_date, check_in_date, 'checked_out' as status from {truth}"
    lake.append(declared("processed.reservations"), lake.query(stays))


def build(folder: Path) -> str:
    home = Home(folder)
    wall, cpu = time.perf_counter(), time.process_time()
    [built] = Build(home.settings, home.lake, load_project(home.settings), Clock()).run({MODEL})
    assert not built.problem, built.problem
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return f"{built.rows:,} profiles: {wall:.0f} s, {cpu:.0f} CPU s, peak {peak:.2f} GB"


def scale(total: int = 2_000_000) -> None:
    """Each step has a process of its own, so that the peak is the model's."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            pool.submit(load, folder, total).result()
            print(pool.submit(build, folder).result())
        scored: pa.Table = Home(folder).lake.query(
            f"select person, guest_cluster_id from {MODEL} inner join '{folder / 'truth.parquet'}' using (guest_id)"
        )
        print("precision {:.4f}, recall {:.4f}".format(*precision_and_recall(*scored.to_pydict().values())))


if __name__ == "__main__":
    {"accuracy": accuracy, "scale": scale}[sys.argv[1]](*map(int, sys.argv[2:]))
