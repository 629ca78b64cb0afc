"""What must be true of the tables after every run."""

from nightaudit.config.hotels import HotelsSettings
from nightaudit.hotels.consolidation import TURN
from nightaudit.hotels.providers import Providers, Roles
from nightaudit.hotels.tables import CONSOLIDATED, CROSSREFERENCE, DESCRIPTION, KEY, count
from nightaudit.lake import Lake
from nightaudit.outcome import Finding

# Each check's table, and a query for what fails it.
INVARIANTS = {
    "each_active_hotel_has_one_crossreference": (
        CROSSREFERENCE,
        f"""
        select {KEY} from {DESCRIPTION} full join {CROSSREFERENCE} using ({KEY}) group by all
        having count(*) > 1 or count(is_active) = 0
            or count(consolidated_id) = 0 and bool_or(is_active and provider in (from processed))
        """,
    ),
    "each_consolidated_hotel_has_one_base": (
        CONSOLIDATED,
        f"""
        select consolidated_id
        from (from {CONSOLIDATED} where replaced_with_id is null) as hotel
        full join {CROSSREFERENCE} as member using (consolidated_id) group by all
        having count(*) filter (is_base) <> 1
            or count(*) filter (is_base and member.provider = hotel.provider
                and member.provider_hotel_id = hotel.provider_hotel_id) <> 1
        """,
    ),
    "base_provider_is_base_wherever_present": (
        CROSSREFERENCE,
        f"""
        select consolidated_id from {CROSSREFERENCE} where provider = getvariable('base')
        group by all having not bool_or(is_base)
        """,
    ),
    "replaced_ids_resolve": (
        CONSOLIDATED,
        f"""
        select consolidated_id from {CONSOLIDATED} where replaced_with_id is not null
        and replaced_with_id not in (select consolidated_id from {CONSOLIDATED} where replaced_with_id is null)
        """,
    ),
}


def check(settings: HotelsSettings, lake: Lake) -> list[Finding]:
    """A new hotel may lack a cross-reference only while its processor is off or its provider is left out."""
    with lake.turn(TURN), lake.connect(DESCRIPTION, CROSSREFERENCE, CONSOLIDATED) as db:
        roles = Roles.of(settings, Providers(settings, lake))
        db.execute("set variable base = ?::text", [roles.base])
        db.execute(
            f"""
            create table processed as select distinct provider from {DESCRIPTION}
            where $enabled and (len($selected) = 0 or provider in $selected)
            """,
            {"enabled": settings.new.enabled, "selected": roles.selected},
        )
        return [
            Finding(name, table, count(db, f"({failing})"), f"{table} fails the check {name}.", "error")
            for name, (table, failing) in INVARIANTS.items()
        ]
