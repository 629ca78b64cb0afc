"""Brings the cross-references and the consolidated hotels up to date with the log of changes."""

from duckdb import DuckDBPyConnection

from nightaudit.hotels.tables import (
    CHANGES,
    CONSOLIDATED,
    CROSSREFERENCE,
    DESCRIPTION,
    DETAILS,
    KEY,
    count,
    exchange,
)
from nightaudit.lake import Lake
from nightaudit.tables import declared

_OWN_DETAILS = ", ".join(name for name in DETAILS if name not in ("latitude", "longitude"))

# The geocode is the base hotel's, or failing that the best-matched member's.
GEOCODES = """
    select consolidated_id, unnest(arg_max({latitude: latitude, longitude: longitude},
        (is_base, coalesce(match_score, 1), provider, provider_hotel_id)))
    from members where latitude is not null group by consolidated_id
"""

REFRESHED = f"""
    with touched as materialized (
        select consolidated_id from pending union select previous_id from pending
    ), members as materialized (
        select consolidated_id, is_base, match_score, {KEY}, {", ".join(DETAILS)}
        from {DESCRIPTION} join (from {CROSSREFERENCE} semi join touched using (consolidated_id)) using ({KEY})
    ), live as materialized (
        select consolidated_id, {KEY}, {_OWN_DETAILS}, coalesce(members.latitude, borrowed.latitude) as latitude,
            coalesce(members.longitude, borrowed.longitude) as longitude
        from members left join ({GEOCODES}) as borrowed using (consolidated_id) where is_base
    ), successors as (
        -- An id that was replaced earlier follows its replacement, so that one step always resolves it.
        select consolidated_id as old_id, coalesce(live.consolidated_id, new_id) as new_id
        from touched left join live using (consolidated_id)
        left join (select distinct previous_id, consolidated_id as new_id from pending where replaces_previous)
            on previous_id = touched.consolidated_id
    )
    select * from live
    union all by name
    select hotel.* replace (coalesce(new_id, replaced_with_id) as replaced_with_id)
    from {CONSOLIDATED} as hotel left join successors on old_id = coalesce(replaced_with_id, consolidated_id)
    where old_id is null or new_id <> consolidated_id
"""


def publish(lake: Lake) -> None:
    """Applies the last batch to each table that lacks it. Nothing is logged until the one before is applied."""
    batch = lake.properties(CHANGES).get("batch")
    for name, apply in ((CROSSREFERENCE, _crossreferences), (CONSOLIDATED, _consolidated)):
        if batch and lake.properties(name).get("batch") != batch:
            with lake.connect(CHANGES, DESCRIPTION, CROSSREFERENCE, CONSOLIDATED) as db:
                db.execute(f"create view pending as select * from {CHANGES} where batch = {int(batch)}")
                apply(lake, db, {"batch": batch})


def _crossreferences(lake: Lake, db: DuckDBPyConnection, properties: dict[str, str]) -> None:
    columns = ", ".join(declared(CROSSREFERENCE).column_names)
    staying = f"select {columns} from pending where change <> 'retired'"
    exchange(lake, db, CROSSREFERENCE, out=f"select {KEY} from pending", into=staying, properties=properties)


def _consolidated(lake: Lake, db: DuckDBPyConnection, properties: dict[str, str]) -> None:
    lake.replace(declared(CONSOLIDATED), db.sql(REFRESHED).to_arrow_reader(), properties=properties)


def fill_geocodes(lake: Lake) -> None:
    """Gives consolidated hotels the geocodes of descriptions whose updates have not been processed."""
    with lake.connect(DESCRIPTION, CROSSREFERENCE, CONSOLIDATED) as db:
        db.execute(f"""
            create table found as
            with members as (
                select * from {CROSSREFERENCE} join {DESCRIPTION} using ({KEY})
                semi join (from {CONSOLIDATED} where latitude is null) using (consolidated_id)
            )
            {GEOCODES}
        """)
        if count(db, "found"):
            filled = db.sql(f"""
                select hotel.* replace (coalesce(hotel.latitude, found.latitude) as latitude,
                    coalesce(hotel.longitude, found.longitude) as longitude)
                from {CONSOLIDATED} as hotel left join found using (consolidated_id)
            """)
            lake.replace(declared(CONSOLIDATED), filled.to_arrow_reader())
