"""Gives each group its id and its base hotel, and works out how the cross-references change."""

from datetime import datetime

from duckdb import DuckDBPyConnection

from nightaudit.hotels.providers import Roles
from nightaudit.hotels.tables import CHANGES, CONSOLIDATED, KEY, REVIEW, count
from nightaudit.lake import Lake
from nightaudit.tables import declared

SCORE = "round(1 / (1 + exp(-points::double)), 4)"

MEMBERS = """
    create table members as
    select * exclude (consolidated_id), consolidated_id as previous_id,
        provider is not distinct from $base as is_preferred
    from working join placed using (version)
"""

# An id stays with the hotels that did not leave it. A group that inherits several keeps the base provider's,
# else that of the hotels which stayed put; the others are replaced by it.
HEIRS = """
    create table heirs as
    with shares as (
        select previous_id, grouped_with, count(*) as hotels, count(*) filter (not is_unplaced) as settled,
            bool_or(is_base) as has_base, bool_or(is_preferred) as has_preferred
        from members where previous_id is not null group by all
    ), inherited as (
        select * from shares
        qualify row_number() over (
            partition by previous_id order by settled desc, hotels desc, has_base desc, grouped_with) = 1
    )
    select previous_id, grouped_with, first(previous_id) over (
        partition by grouped_with order by has_preferred desc, settled desc, hotels desc, previous_id) as kept_id
    from inherited
"""

# A hotel that comes back from retirement has its id again, if that is free.
GROUPS = f"""
    create table groups as
    with kept as (
        select distinct grouped_with, kept_id from heirs
    ), retired as (
        select {KEY}, arg_max(previous_id, batch) as former_id from {CHANGES} where change = 'retired' group by all
    ), returned as (
        select former_id, min(grouped_with) as grouped_with
        from members join retired using ({KEY})
        anti join {CONSOLIDATED} on former_id = consolidated_id
        where previous_id is null group by all
    ), bases as (
        -- The base provider's hotel, else the one that is base already, else the most complete.
        select grouped_with, any_value(kept_id) as kept_id, arg_max(version,
            (is_preferred::bigint * 32 + if(is_base and previous_id = kept_id, 16, 0) + filled << 32) - row
        ) as base_version
        from members left join kept using (grouped_with) group by all
    ), identified as (
        select grouped_with, base_version, coalesce(kept_id, former_id) as known_id
        from bases left join (select grouped_with, min(former_id) as former_id from returned group by all)
            using (grouped_with)
    )
    select grouped_with, base_version, known_id as consolidated_id from identified where known_id is not null
    union all
    select grouped_with, base_version, $last_id + row_number() over (order by grouped_with)
    from identified where known_id is null
"""

ENTRIES = f"""
    with outcome as (
        select {KEY}, members.previous_id, consolidated_id, group_size,
            version = base_version as now_base, is_base as was_base,
            case
                when if(is_unplaced, provider in $never_matched, matching_algorithm = 'never_matched')
                    then 'never_matched'
                when group_size = 1 then 'unique'
                when is_linked then 'manual'
                else 'evidence'
            end as algorithm,
            matching_algorithm as old_algorithm,
            case when algorithm <> 'evidence' then null
                when is_unplaced then {SCORE} else coalesce(match_score, {SCORE}) end as score,
            if(is_due, modified_at, consolidated_version) as now_version, consolidated_version,
            coalesce(heirs.kept_id <> members.previous_id, false) as replaces_previous
        from members join groups using (grouped_with) left join heirs using (previous_id, grouped_with)
    ), entries as (
        select {KEY}, previous_id, consolidated_id, replaces_previous, now_base as is_base,
            algorithm as matching_algorithm, score as match_score, now_version as consolidated_version,
            case
                when previous_id is null then 'added'
                when previous_id <> consolidated_id then if(group_size = 1, 'unmatched', 'matched')
                when now_base <> was_base then if(now_base, 'nominated', 'demoted')
                when now_version <> outcome.consolidated_version then 'updated'
                when algorithm <> old_algorithm then if(group_size = 1, 'unmatched', 'matched')
            end as change
        from outcome
        union all by name
        select {KEY}, consolidated_id as previous_id, false as replaces_previous, 'retired' as change
        from working where is_gone
    )
    select *, $run as run, $batch as batch, $now as changed_at from entries where change is not null
"""

QUEUE = f"""
    create table queue as
    with unsettled as (
        select {KEY} from working where is_unplaced or is_gone
    ), kept as (
        select * from {REVIEW}
        anti join unsettled on provider_a = provider and provider_hotel_id_a = provider_hotel_id
        anti join unsettled as b on provider_b = b.provider and provider_hotel_id_b = b.provider_hotel_id
    )
    select * from kept
    union all by name
    select a.provider as provider_a, a.provider_hotel_id as provider_hotel_id_a,
        b.provider as provider_b, b.provider_hotel_id as provider_hotel_id_b, chance as match_score, reason
    from (select * exclude (points), {SCORE} as chance from doubts) as doubts
    join members as a on a.version = version_a join members as b on b.version = version_b
"""


def commit_changes(db: DuckDBPyConnection, lake: Lake, roles: Roles, run: int, now: datetime) -> None:
    """Appends the batch to the log. That commit decides it; the other tables follow from the log."""
    properties = lake.properties(CHANGES)
    batch, last_id = int(properties.get("batch", 0)) + 1, int(properties.get("last_id", 0))
    db.execute(MEMBERS, {"base": roles.base})
    db.execute(HEIRS)
    db.execute(GROUPS, {"last_id": last_id})
    _commit_queue(db, lake)
    parameters = {"never_matched": roles.never_matched, "run": run, "batch": batch, "now": now}
    entries = db.sql(ENTRIES, params=parameters).to_arrow_table()
    if len(entries):
        highest = db.execute("select coalesce(max(consolidated_id), 0) from groups").fetchall()[0][0]
        marks = {"run": run, "batch": batch, "last_id": max(last_id, highest)}
        lake.append(declared(CHANGES), entries, {name: str(value) for name, value in marks.items()})


def _commit_queue(db: DuckDBPyConnection, lake: Lake) -> None:
    """Comes before the log, because a batch that is cut short is done again and replaces these rows."""
    db.execute(QUEUE)
    if count(db, "queue") != count(db, REVIEW) or count(db, f"(from queue except from {REVIEW})"):
        lake.replace(declared(REVIEW), db.table("queue").to_arrow_table())
