"""Runs the matcher on a batch: among all hotels if much has changed, else among the batch's neighbours."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from nightaudit.hotels.index import Index
from nightaudit.hotels.matching import blocking
from nightaudit.hotels.matching.arrays import Array, Lookup
from nightaudit.hotels.matching.blocking import ROW_BITS, ROW_MASK
from nightaudit.hotels.matching.listings import Listings, prepare
from nightaudit.hotels.matching.matcher import Situation, match
from nightaudit.hotels.tables import DESCRIPTION, DETAILS, KEY, count
from nightaudit.lake import Lake

# Once this share of the hotels is missing from the index, it is made again.
STALE_SHARE = 0.05

# A hotel is never looked at without the rest of its group.
AROUND = """
    with wanted as (
        select version, consolidated_id from tasks
        union select version, consolidated_id from hotels semi join neighbours using (version)
        union select version_a, id_a from rulings union select version_b, id_b from rulings
    )
    select * from hotels
    where version in (select version from wanted) or consolidated_id in (select consolidated_id from wanted)
"""


def place(db: DuckDBPyConnection, lake: Lake, any_chain: str, providers: int) -> None:
    """Makes the tables `working`, of the hotels looked at, `placed`, with their groups, and `doubts`."""
    largest_block = blocking.largest_block(providers)
    index = Index.load(lake)
    if index and (keys := _find_neighbours(db, index, any_chain, largest_block)) is not None:
        rows = _working_rows(db, AROUND)
        listings = prepare(rows, any_chain, index.census)
        entries = blocking.entries(listings)
        entries = entries[np.isin(entries >> ROW_BITS, keys)]
    else:
        rows = _working_rows(db, "select * from hotels")
        listings = prepare(rows, any_chain)
        entries = blocking.entries(listings)
        Index(rows["version"].to_numpy(), entries, listings.census).save(lake)
    rows = rows.drop_columns(list(DETAILS))
    if not (is_matchable := rows["is_matchable"].to_numpy()).all():
        entries = entries[is_matchable[entries & ROW_MASK]]
    _match(db, rows, listings, entries, largest_block)


def _find_neighbours(db: DuckDBPyConnection, index: Index, any_chain: str, largest_block: int) -> Array | None:
    """Registers `neighbours` and returns the keys that led to them, or None if the index would save little."""
    db.register("indexed", pa.table({"version": index.versions}))
    db.execute("""
        create table unindexed as
        select version from hotels anti join indexed using (version) where not is_gone
        union select version from tasks where is_unplaced
    """)
    if count(db, "unindexed") > STALE_SHARE * len(index.versions):
        return None
    rows = db.sql(f"""
        select described.*, coalesce(is_unplaced, false) as is_unplaced
        from (select *, hash({KEY}, modified_at) as version from {DESCRIPTION}) as described
        semi join unindexed using (version) left join tasks using (version)
    """).to_arrow_table()
    entries = blocking.entries(prepare(rows, any_chain, index.census))
    key, row = entries >> ROW_BITS, entries & ROW_MASK
    keys, indexed = index.neighbours(np.unique(key[rows["is_unplaced"].to_numpy()[row]]), largest_block)
    recent = rows["version"].to_numpy()[row[np.isin(key, keys)]]
    db.register("neighbours", pa.table({"version": np.concatenate([indexed, recent])}))
    return keys


def _working_rows(db: DuckDBPyConnection, hotels: str) -> pa.Table:
    db.execute(f"""
        create view working as
        select hotels.*, coalesce(is_due, false) as is_due, coalesce(is_unplaced, false) as is_unplaced
        from ({hotels}) as hotels left join tasks using (version)
    """)
    # A fixed order makes runs repeatable, and one by town keeps what is compared close together in memory.
    return db.sql(f"""
        select provider, {", ".join(DETAILS)}, version, is_matchable, is_unplaced, is_renamed,
            {" + ".join(f"({name} is not null)::tinyint" for name in DETAILS)} as filled,
            coalesce(consolidated_id, 0) as consolidated_id
        from working join {DESCRIPTION} using ({KEY})
        order by hash(city), hash({KEY})
    """).to_arrow_table()


def _match(db: DuckDBPyConnection, rows: pa.Table, listings: Listings, entries: Array, largest_block: int) -> None:
    version, old_id, unplaced = (rows[name].to_numpy() for name in ("version", "consolidated_id", "is_unplaced"))
    joinable = unplaced | (old_id != 0)
    groups = np.arange(len(rows))
    settled = np.flatnonzero(joinable & ~unplaced)
    _, first, group_of = np.unique(old_id[settled], return_index=True, return_inverse=True)
    groups[settled] = settled[first][group_of]

    order = np.argsort(version)
    row_of = Lookup(version[order], order)
    rulings = db.sql("select * from rulings order by version_a, version_b").to_arrow_table()
    pairs = np.stack([row_of.get(rulings[side].to_numpy(), -1) for side in ("version_a", "version_b")], axis=1)
    is_link = rulings["is_link"].to_numpy()
    linked = pairs[is_link & joinable[pairs].all(axis=1)]

    incumbent_of = old_id * ~rows["is_renamed"].to_numpy()
    situation = Situation(unplaced, groups, joinable, incumbent_of, linked, pairs[~is_link])
    matches = match(listings, entries, largest_block, situation)

    is_linked = np.zeros(len(rows), bool)
    is_linked[linked.ravel()] = True
    placed = {
        "version": version,
        "row": np.arange(len(rows)),
        "grouped_with": matches.groups,
        "group_size": np.bincount(matches.groups, minlength=len(rows))[matches.groups],
        "points": pa.array(matches.score, mask=np.isinf(matches.score)),
        "is_linked": is_linked,
        "filled": rows["filled"],
    }
    db.register("placed", pa.table(placed).filter(joinable))
    doubts = matches.doubts
    db.register(
        "doubts",
        pa.table(
            {
                "version_a": version[doubts.a],
                "version_b": version[doubts.b],
                "points": doubts.score,
                "reason": doubts.reason,
            }
        ),
    )
