"""The tables of the `hotels` namespace, and how their rows are exchanged."""

from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from nightaudit.lake import Lake
from nightaudit.tables import declared

DESCRIPTION = "hotels.hotel_description"
ARCHIVE = "hotels.hotel_description_inactive"
CONSOLIDATED = "hotels.hotel_consolidated"
CROSSREFERENCE = "hotels.hotel_crossreference"
CHANGES = "hotels.changes"
REVIEW = "hotels.review_queue"
DECISIONS = "hotels.decisions"
FEED_FAULTS = "hotels.feed_faults"

KEY = "provider, provider_hotel_id"
PAIR = "provider_a, provider_hotel_id_a, provider_b, provider_hotel_id_b"
PLACE = ("address", "city", "postal_code", "country_code", "latitude", "longitude")
DETAILS = ("name", *PLACE, "phone", "chain")


def count(db: DuckDBPyConnection, rows: str) -> int:
    """`rows` is what follows `from`."""
    return db.execute(f"select count(*) from {rows}").fetchall()[0][0]


def exchange(
    lake: Lake,
    db: DuckDBPyConnection,
    name: str,
    *,
    out: str,
    into: str,
    properties: Mapping[str, str] | None = None,
) -> None:
    """Takes the hotels of one query out of a table that is sliced by provider, and puts another's rows in.

    Only the slices of the providers in `out` are rewritten, so it must name every provider that `into` does.
    """
    providers = [row[0] for row in db.execute(f"select distinct provider from ({out})").fetchall()]
    rows = db.sql(
        f"""
        select * from {name} anti join ({out}) using ({KEY}) where provider in (select unnest($providers))
        union all by name {into}
        """,
        params={"providers": providers},
    )
    lake.replace(declared(name), rows.to_arrow_reader(), within={"provider": providers}, properties=properties)
