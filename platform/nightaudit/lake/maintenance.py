"""Keeping the number of files, manifests and snapshots bounded."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise

from pyiceberg.table import Table as IcebergTable

from nightaudit.lake import files
from nightaudit.lake.catalog import FORMAT_PROPERTY
from nightaudit.lake.files import File
from nightaudit.lake.slices import Slice
from nightaudit.lake.store import Lake, as_stored, naming_failures

SMALL_FILE_BYTES = 32 * 2**20
SMALL_FILES_IN_A_SLICE = 4
MANIFESTS = 8


def maintain(
    lake: Lake, now: datetime, grace: timedelta = timedelta(hours=24), names: Iterable[str] | None = None
) -> Counter[str]:
    """Compacts, expires snapshots and deletes unreferenced files, and counts what it did.

    Whatever was current within `grace` stays readable. Files are written only in their table's turn, which this
    takes too, so none of a running write is in reach. Tables that Nightaudit did not create are left alone.
    """
    done: Counter[str] = Counter()
    before = now - grace if grace else None
    with lake.turn("build"):
        for name in lake.names() if names is None else names:
            with lake.turn(name), naming_failures(f"Cannot maintain {name}"):
                if (stored := lake.find(name)) and FORMAT_PROPERTY in stored.properties:
                    done["files compacted"] += _compact(lake, stored, name)
                    _merge_manifests(stored)
                    done["snapshots expired"] += _expire(stored, before)
                    done["files deleted"] += files.sweep(stored, _referenced(stored, grace), before)
        _clear_spills(lake, now - grace)
    return done


def _compact(lake: Lake, stored: IcebergTable, name: str) -> int:
    small: dict[Slice, set[File]] = defaultdict(set)
    for file in files.files_of(stored):
        if file.entry.file_size_in_bytes < SMALL_FILE_BYTES:
            small[file.slice].add(file)
    old = {file for crowd in small.values() if len(crowd) > SMALL_FILES_IN_A_SLICE for file in crowd}
    if old:
        table = as_stored(stored, name)
        engine = lake.engine()
        with engine.connection:
            engine.scan("small_files", table, files.paths(old))
            files.commit(stored, files.write(engine, stored, table, "select * from small_files"), old)
    return len(old)


def _merge_manifests(stored: IcebergTable) -> None:
    """pyiceberg merges manifests only when it appends, so append nothing."""
    if (snapshot := stored.current_snapshot()) and len(snapshot.manifests(stored.io)) > MANIFESTS:
        with stored.transaction() as transaction, transaction.update_snapshot().merge_append():
            pass


def _expire(stored: IcebergTable, before: datetime | None) -> int:
    """A snapshot's grace starts when the next one replaces it, however old it was by then."""
    history = sorted(stored.snapshots(), key=lambda snapshot: snapshot.sequence_number or 0)
    named = {ref.snapshot_id for ref in stored.metadata.refs.values()}
    expired = [
        old.snapshot_id
        for old, new in pairwise(history)
        if old.snapshot_id not in named and (not before or new.timestamp_ms < before.timestamp() * 1000)
    ]
    if expired:
        stored.maintenance.expire_snapshots().by_ids(expired).commit()
    return len(expired)


def _referenced(stored: IcebergTable, grace: timedelta) -> set[str]:
    manifests = {each for snapshot in stored.snapshots() for each in snapshot.manifests(stored.io)}
    return {
        stored.metadata_location,
        *(entry.metadata_file for entry in stored.metadata.metadata_log if grace),
        *(snapshot.manifest_list for snapshot in stored.snapshots()),
        *(manifest.manifest_path for manifest in manifests),
        *(entry.data_file.file_path for manifest in manifests for entry in manifest.fetch_manifest_entry(stored.io)),
    }


def _clear_spills(lake: Lake, before: datetime) -> None:
    """A killed query leaves the rows that it had spilled to disk."""
    for folder in (lake.folder / "spill").iterdir():
        if folder.stat().st_mtime < before.timestamp():
            shutil.rmtree(folder, ignore_errors=True)
