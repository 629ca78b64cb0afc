"""What is held on a person."""

from typing import Any

import pyarrow as pa

from nightaudit.config import Settings
from nightaudit.flows.privacy.search import Subject
from nightaudit.lake import Lake
from nightaudit.lake.erased import find_rows, fingerprint, personal_tables
from nightaudit.models.project import load_project
from nightaudit.tables import Table

QUEUE = "queued events"
WITHHELD = "(withheld: this row names other guests too)"
# These hold steps on the way from the raw tables to the processed ones, and nothing of their own.
STEPS = ("staging", "legacy_merge", "clean", "identity")

Rows = list[dict[str, Any]]


def export(settings: Settings, lake: Lake, subject: Subject) -> dict[str, Rows]:
    """Their rows by table: what was made of the sources, the user's own models too, then what the sources gave."""
    held = _model_rows(settings, lake, subject)
    held |= {table.name: _raw_rows(settings, lake, table, subject) for table in personal_tables()}
    held[QUEUE] = _events(settings, subject)
    return {name: rows for name, rows in held.items() if rows}


def to_erase(settings: Settings, lake: Lake, subject: Subject) -> dict[str, int]:
    """The number of raw rows and events that an erasure would blank, by table."""
    counts = {}
    for table in personal_tables():
        if (found := find_rows(settings, lake, table, subject.keys)).num_rows:
            query = f"select count(*) from {table.name} where {fingerprint(table)} in (select fingerprint from found)"
            counts[table.name] = lake.query(query, found=found)[0][0].as_py()
    return counts | ({QUEUE: len(events)} if (events := _events(settings, subject)) else {})


def _model_rows(settings: Settings, lake: Lake, subject: Subject) -> dict[str, Rows]:
    guests = pa.table(
        {
            name: pa.array([getattr(each, name) for each in subject.profiles], pa.string())
            for name in ("guest_id", "guest_cluster_id")
        }
    )
    stays = lake.query("select res_id from processed.reservations semi join given using (guest_id)", given=guests)
    ids = {"guest_id": guests, "guest_cluster_id": guests, "res_id": stays}
    held = {}
    for name, model in sorted(load_project(settings).models.items()):
        column = next((each for each in ids if each in model.table.column_names), None)
        if column and name.partition(".")[0] not in STEPS and lake.version(name):
            query = f"from {name} where {column}::text in (select {column} from given) order by all"
            held[name] = lake.query(query, given=ids[column]).to_pylist()
    return held


def _raw_rows(settings: Settings, lake: Lake, table: Table, subject: Subject) -> Rows:
    """A row of another guest that merely mentions them is that guest's, and is not handed out."""
    found = find_rows(settings, lake, table, subject.keys)
    about = {"guest": "null", "mentions": "[]"} | dict(table.about)
    others = f"list_filter({about['mentions']}, lambda id: id <> {about['guest']})"
    rows = lake.query(
        f"""
        select *, len({others}) > 0 as names_others from {table.name}
        where {fingerprint(table)} in (
            select fingerprint from found
            where part = 'guest' or part <> 'mentions' and not exists (
                from processed.guests where source_system = $1 and guest_id_og = found.guest
            )
        )
        order by all
        """,
        [about["source"]],
        found=found,
    )
    withheld = {column.name: WITHHELD for column in table.columns if column.personal}
    return [row | withheld if row.pop("names_others") else row for row in rows.to_pylist()]


def _events(settings: Settings, subject: Subject) -> Rows:
    if not settings.events:
        return []
    from nightaudit.resequencer.erasure import held

    return held(settings, *subject.in_opera)
