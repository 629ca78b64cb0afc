"""Finds what the new, updated and inactive processors have to do, and takes a batch of it."""

from duckdb import DuckDBPyConnection

from nightaudit.config.hotels import HotelsSettings
from nightaudit.hotels.providers import Roles
from nightaudit.hotels.tables import CROSSREFERENCE, DECISIONS, DESCRIPTION, KEY, count

HOTELS = f"""
    create table hotels as
    select
        {KEY}, hash({KEY}, modified_at) as version, modified_at, consolidated_id, is_base,
        matching_algorithm, match_score, consolidated_version,
        coalesce(is_active and provider not in $never_matched, false) as is_matchable,
        modified_at is null as is_gone,
        coalesce(renamed_at > consolidated_version, false) as is_renamed,
        coalesce(moved_at > consolidated_version, false) as is_moved,
        (provider in $never_matched) <> (matching_algorithm = 'never_matched') as has_new_role,
        case
            when modified_at is null then 'inactive'
            when not is_active or (len($selected) > 0 and provider not in $selected) then null
            when consolidated_id is null then 'new'
            when modified_at <> consolidated_version or has_new_role then 'updated'
        end::enum('new', 'updated', 'inactive') as processor
    from {DESCRIPTION} full join {CROSSREFERENCE} using ({KEY})
"""

# A decision holds again whenever both of its hotels are there.
RULINGS = f"""
    create table rulings as
    select
        decision = 'link' as is_link, a.version as version_a, b.version as version_b,
        a.consolidated_id as id_a, b.consolidated_id as id_b,
        coalesce(is_link <> (id_a = id_b), false) as is_broken
    from {DECISIONS}
    join hotels as a on a.provider = provider_a and a.provider_hotel_id = provider_hotel_id_a
    join hotels as b on b.provider = provider_b and b.provider_hotel_id = provider_hotel_id_b
    where a.is_matchable and b.is_matchable
"""

TASKS = """
    create table tasks as
    with unlinked_groups as (
        select unnest([id_a, id_b]) as consolidated_id from rulings where not is_link
    ), overruled_groups as (
        select unnest([id_a, id_b]) as consolidated_id from rulings where is_broken
    ), given as (
        select version, consolidated_id, true as is_due,
            not is_gone and (processor = 'new' or is_renamed or is_moved or has_new_role
                or matching_algorithm = 'unique') as is_unplaced
        from batch
        union all
        -- A link joins two whole groups, unless an unlink stands in the way: then they are formed afresh.
        select version, consolidated_id, false, consolidated_id in (from unlinked_groups) and not is_gone
        from hotels semi join overruled_groups using (consolidated_id)
        union all
        select version, consolidated_id, false, false from hotels
        anti join (select consolidated_id from hotels where provider = $base and is_base) using (consolidated_id)
        where provider = $base and not is_base
    )
    select version, consolidated_id, bool_or(is_due) as is_due, coalesce(bool_or(is_unplaced), false) as is_unplaced
    from given group by all
"""


def take_batch(db: DuckDBPyConnection, settings: HotelsSettings, roles: Roles) -> bool:
    """Makes the tables `hotels`, `rulings` and `tasks`. Returns whether work is left for another batch."""
    db.execute(HOTELS, {"never_matched": roles.never_matched, "selected": roles.selected})
    db.execute(RULINGS)
    # A hotel that is already in the archive leaves the cross-references whatever the switch says.
    processors = {"inactive": settings.inactive} | {
        name: processor
        for name, processor in (("updated", settings.updated), ("new", settings.new))
        if processor.enabled
    }
    batches = (
        f"(select * from hotels where processor = '{name}'"
        + (f" order by {KEY} limit {processor.batch_size})" if processor.batch_size else ")")
        for name, processor in processors.items()
    )
    db.execute(f"create view batch as {' union all '.join(batches)}")
    db.execute(TASKS, {"base": roles.base})
    return any(
        count(db, f"hotels where processor = '{name}'") > processor.batch_size
        for name, processor in processors.items()
        if processor.batch_size
    )
