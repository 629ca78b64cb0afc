"""Consolidates generated feeds beside Splink, then a thousand changes on top.

python -m benchmarks.hotels [--size 1000000] [--no-splink]
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow.parquet as pq

from nightaudit.clock import Clock
from nightaudit.config import load_settings
from nightaudit.hotels.consolidation import consolidate
from nightaudit.lake import Lake
from nightaudit.sandbox.hotel_feeds import PROVIDERS, listings

CHANGES = 1_000
QUALITY = """
    with judged as (select * from found join truth using (provider, provider_hotel_id))
    select
        (select sum(n * (n - 1)) from (select count(*) as n from judged group by consolidated_id, entity_id)),
        (select sum(n * (n - 1)) from (select count(*) as n from judged group by consolidated_id)),
        (select sum(n * (n - 1)) from (select count(*) as n from judged group by entity_id))
"""


@contextmanager
def measured():
    figures, wall, cpu = {}, time.perf_counter(), time.process_time()
    yield figures
    # Unlike getrusage, this is not inherited from the parent process.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    figures |= {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "gb": int(peak) / 1e6}


def quality(found, home):
    with duckdb.connect() as db:
        db.register("found", found)
        db.register("truth", pq.read_table(home / "truth.parquet"))
        right, joined, true = db.sql(QUALITY).fetchall()[0]
    return {"precision": right / joined, "recall": right / true, "f1": 2 * right / (joined + true)}


def generate(home, size):
    """Holds some listings back, to arrive later as new hotels."""
    duckdb.execute("set enable_progress_bar = false")
    rows = listings(size + 3 * CHANGES)
    pq.write_table(rows.slice(0, size), home / "truth.parquet")
    pq.write_table(rows.slice(size), home / "later.parquet")
    (home / "feeds").mkdir()
    (home / "nightaudit.toml").write_text('[hotels]\nsource = "feeds"\nbase_provider = "Expedia"\n')
    for provider in PROVIDERS:
        feed = f"select * exclude (entity_id) from '{home}/truth.parquet' where provider = '{provider}'"
        duckdb.sql(feed).write_csv(str(home / "feeds" / f"{provider}.csv"))


def write_changes(home, name, providers):
    """Equal numbers of new, renamed, moved and retired hotels, from all over the world."""
    duckdb.sql(
        f"""
        with old as (
            select *, row_number() over () % 3 as kind from (
                from '{home}/truth.parquet' where provider in $providers
                order by hash(provider_hotel_id, $name) limit {CHANGES * 3 // 4})
        )
        select * exclude (entity_id, kind) replace (
            if(kind = 0, name || ' Collection', name) as name, if(kind = 1, latitude + 0.02, latitude) as latitude
        ), kind <> 2 as is_active from old
        union all by name
        (select * exclude (entity_id) from '{home}/later.parquet' where provider in $providers
         order by hash(provider_hotel_id, $name) limit {CHANGES // 4})
        """,
        params={"providers": providers, "name": name},
    ).write_csv(str(home / "feeds" / f"{name}.csv"))


def ours(home):
    settings = load_settings(home / "nightaudit.toml")
    with measured() as figures:
        lake = Lake.open(settings)
        load = consolidate(settings.hotels, lake, Clock())
    assert not load.problems, load.problems
    return figures | quality(lake.query("select * from hotels.hotel_crossreference"), home)


def splink(home, thorough):
    """Timed with one clustering, and credited with the best F1 of the thresholds."""
    from benchmarks.hotels_splink import THRESHOLDS, Peer

    with measured() as figures:
        peer = Peer(home / "feeds", thorough)
        peer.write_clusters(THRESHOLDS[0], home / "splink.parquet")
    results = [quality(pq.read_table(home / "splink.parquet"), home)]
    for threshold in THRESHOLDS[1:]:
        peer.write_clusters(threshold, home / "splink.parquet")
        results.append(quality(pq.read_table(home / "splink.parquet"), home))
    return figures | max(results, key=lambda each: each["f1"])


def alone(work, *arguments):
    """Each part has a process of its own, and so its own peak of memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def show(label, figures, against=None):
    line = "{wall:6.1f} s {cpu:6.1f} CPU s {gb:4.1f} GB  precision {precision:.4f} recall {recall:.4f} F1 {f1:.4f}"
    share = (
        against
        and f"  {figures['wall'] / against['wall']:.2f} ({figures['cpu'] / against['cpu']:.2f} CPU) of the full run"
    )
    print(f"{label:30}{line.format(**figures)}{share or ''}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--no-splink", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        home = Path(folder)
        alone(generate, home, options.size)
        show("Nightaudit, full run", full := alone(ours, home))
        if not options.no_splink:
            show("Splink, thorough", alone(splink, home, True), full)
            show("Splink, quick", alone(splink, home, False), full)
        for label, providers in (("one provider", ["Sabre"]), ("five providers", list(PROVIDERS))):
            write_changes(home, label, providers)
            show(f"{CHANGES:,} changes, {label}", alone(ours, home), full)


if __name__ == "__main__":
    main()
