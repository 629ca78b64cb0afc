"""Loads the legacy export, when its files have changed and only if all that changed can be read."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from typing import Any, Self

import duckdb
import pyarrow as pa

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.files import FileError
from nightaudit.lake import Lake
from nightaudit.lake.erased import without_erased
from nightaudit.lake.store import naming_failures
from nightaudit.legacy.align import align, good_rows, rows_set_aside
from nightaudit.legacy.export import Dataset, datasets
from nightaudit.outcome import Finding, Load
from nightaudit.tables import declared

PROPERTY = "nightaudit.legacy"
NAMES_SHOWN = 10


@dataclass(frozen=True)
class Receipt:
    """What a table was loaded from. It is committed with the table's rows."""

    fingerprint: str = ""
    location: str | None = None
    files: list[str] = field(default_factory=list)
    unknown_headers: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, lake: Lake, dataset: Dataset) -> Self:
        return cls(**json.loads(lake.properties(dataset.table.name).get(PROPERTY, "{}")))


def load(settings: Settings, lake: Lake, clock: Clock, progress: Callable[[str], None], s3: Any = None) -> Load:
    """`s3` is the boto3 client for locations on S3."""
    export, result = datasets(settings, s3), Load()
    with lake.turn("legacy"), lake.engine().connection as connection, naming_failures("Cannot load legacy files"):
        try:
            receipts = {}
            for dataset in _changed(lake, export):
                progress(f"Reading legacy {dataset.name}")
                unknown_headers = align(connection, dataset)
                _refuse_lost_files(connection, lake, dataset)
                names = [file.name for file in dataset.files]
                receipts[dataset.name] = Receipt(dataset.fingerprint, dataset.location, names, unknown_headers)
        except FileError as error:
            result.problems.append(f"{error} The legacy tables stay as they were.")
        else:
            # Reservations go last: while their receipt is old, the next run reads their rooms again too.
            for dataset in reversed(export):
                if receipt := receipts.get(dataset.name):
                    result.rows[dataset.table.name] = _store(connection, lake, dataset, receipt, clock)
            result.facts["files read"] = sum(len(receipt.files) for receipt in receipts.values())
        result.findings = [_columns_finding(dataset, Receipt.of(lake, dataset)) for dataset in export]
    return result


def _changed(lake: Lake, export: list[Dataset]) -> list[Dataset]:
    changed = {each.name for each in export if each.fingerprint != Receipt.of(lake, each).fingerprint}
    if changed & (judged_together := {"reservations", "rooms"}):
        changed |= judged_together
    return [each for each in export if each.name in changed]


def _refuse_lost_files(connection: duckdb.DuckDBPyConnection, lake: Lake, dataset: Dataset) -> None:
    """History must not vanish with a file. An export written again under new names loses nothing."""
    before = Receipt.of(lake, dataset)
    missing = set(before.files) - {file.name for file in dataset.files}
    lost = sorted(name for name in missing if not any(fnmatch(name, each) for each in dataset.legacy.removed_files))
    if not lost or before.location != dataset.location:
        return
    key = ", ".join(dataset.table.key)
    connection.register("loaded", lake.query(f"select {key} from {dataset.table.name}"))
    [(rows,)] = connection.execute(f"select count(*) from loaded anti join {dataset.name} using ({key})").fetchall()
    if rows:
        raise FileError(
            f"{dataset.location} no longer holds {', '.join(lost[:NAMES_SHOWN])}, and {rows:,} loaded rows would "
            "be lost. Put the files back, or name them in legacy.removed_files."
        )


def _store(connection: duckdb.DuckDBPyConnection, lake: Lake, dataset: Dataset, receipt: Receipt, clock: Clock) -> int:
    settings, table = dataset.settings, dataset.table
    set_aside = rows_set_aside(connection, dataset)
    today = pa.repeat(clock.today(settings.timezone), len(set_aside))
    if len(set_aside) or lake.version("legacy.rejected"):
        lake.replace(
            declared("legacy.rejected"), set_aside.append_column("synced_date", today), "source_table = ?", [table.name]
        )
    rows = without_erased(settings, lake, table, good_rows(connection, dataset))
    connection.execute(f"drop table {dataset.name}")
    lake.replace(table, rows, properties={PROPERTY: json.dumps(asdict(receipt))})
    return len(rows)


def _columns_finding(dataset: Dataset, receipt: Receipt) -> Finding:
    unknown = receipt.unknown_headers
    detail = (
        f"These columns are not loaded: {', '.join(unknown[:NAMES_SHOWN])}. "
        f"If one is ours under another name, say so in legacy.columns.{dataset.name}."
    )
    return Finding(f"{dataset.name}_columns_are_known", dataset.table.name, len(unknown), detail if unknown else "")
