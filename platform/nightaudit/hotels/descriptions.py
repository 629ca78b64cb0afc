"""Brings the descriptions up to date with the feeds, and moves retired ones to the archive."""

from datetime import datetime, timedelta

from duckdb import DuckDBPyConnection

from nightaudit.config.hotels import HotelsSettings
from nightaudit.hotels.providers import Roles
from nightaudit.hotels.receipts import Delivery
from nightaudit.hotels.tables import ARCHIVE, DESCRIPTION, FEED_FAULTS, KEY, count, exchange
from nightaudit.lake import Lake
from nightaudit.tables import declared


def connect(lake: Lake) -> DuckDBPyConnection:
    return lake.connect(DESCRIPTION, ARCHIVE, FEED_FAULTS)


def revision_time(lake: Lake, now: datetime) -> datetime:
    """A description's modified_at is its version, so it must rise even if the clock does not."""
    last = lake.properties(DESCRIPTION).get("modified_at")
    return max(now, datetime.fromisoformat(last) + timedelta(microseconds=1)) if last else now


def store(
    settings: HotelsSettings, lake: Lake, db: DuckDBPyConnection, delivery: Delivery, roles: Roles, now: datetime
) -> int:
    """Returns how many descriptions the feeds changed.

    The descriptions are committed last, with the receipts: until then the next run reads the same feeds again.
    """
    _store_faults(lake, db, delivery)
    db.execute(
        f"""
        create table leaving as
        with inactive as (
            select * from revised where not is_active
            union all select * from {DESCRIPTION} anti join revised using ({KEY}) where not is_active
        )
        select *, $now as archived_at from inactive
        where $enabled and (len($selected) = 0 or provider in $selected)
        """,
        {"now": now, "enabled": settings.inactive.enabled, "selected": roles.selected},
    )
    db.execute(
        f"""
        create table unarchived as
        select {KEY} from {ARCHIVE} semi join revised using ({KEY})
        union select {KEY} from {ARCHIVE} where $enabled and archived_at < $now - to_months($months)
        """,
        {"now": now, "enabled": settings.inactive.enabled, "months": settings.archive_months},
    )
    leaving, revised = count(db, "leaving"), count(db, "revised")
    if leaving or count(db, "unarchived"):
        out = f"select {KEY} from leaving union all select {KEY} from unarchived"
        exchange(lake, db, ARCHIVE, out=out, into="select * from leaving")
    if leaving or revised or delivery.properties.items() - lake.properties(DESCRIPTION).items():
        exchange(
            lake,
            db,
            DESCRIPTION,
            out=f"select {KEY} from revised union all select {KEY} from leaving",
            into=f"select * from revised anti join leaving using ({KEY})",
            properties=delivery.properties | {"modified_at": now.isoformat()},
        )
    return revised


def _store_faults(lake: Lake, db: DuckDBPyConnection, delivery: Delivery) -> None:
    """A file's faults stay listed until it is sent again or taken away."""
    unchanged = sorted(delivery.receipts.keys() - delivery.read)
    db.execute(
        f"create table old_faults as select *, file in $unchanged as stands from {FEED_FAULTS}",
        {"unchanged": unchanged},
    )
    if count(db, "faults") or count(db, "old_faults where not stands"):
        rows = db.sql("select * from faults union all select * exclude (stands) from old_faults where stands")
        lake.replace(declared(FEED_FAULTS), rows.to_arrow_table())
