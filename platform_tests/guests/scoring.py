"""Clusters profiles outside any lake, and scores the result against the truth."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import comb

import duckdb
import pyarrow as pa

from nightaudit.config.guests import GuestsSettings
from nightaudit.guests.matching import cluster
from nightaudit.sandbox.identities import Profile

SCHEMA = pa.schema(
    dict.fromkeys(Profile._fields, pa.string())
    | dict.fromkeys(("birth_date", "booking_date", "check_in_date"), pa.date32())
    | {"person": pa.int64(), "memberships": pa.list_(pa.string())}
)


def as_table(profiles: Sequence[Profile]) -> pa.Table:
    return pa.table(dict(zip(Profile._fields, zip(*profiles, strict=True), strict=True)), SCHEMA)


def clusters_of(
    profiles: Sequence[Profile], earlier: Mapping[str, str] | None = None, **settings: object
) -> dict[str, str]:
    earlier = earlier or {}
    with duckdb.connect() as db:
        db.register("given", as_table(profiles))
        db.execute(
            "create table earlier as select unnest(?::text[]) guest_id, unnest(?::text[]) guest_cluster_id",
            [list(earlier), list(earlier.values())],
        )
        db.execute("""
            create view given_guests as select * exclude (person), false as is_anonymized from given;
            create table given_migrations (res_id text, guest_id text);
            create view given_stays as
                select guest_id, property_id, booking_date, check_in_date, true as is_live from given;
        """)
        return dict(zip(*cluster(db, GuestsSettings(**settings)).to_pydict().values(), strict=True))


def precision_and_recall(people: Sequence[int], clusters: Sequence[str]) -> tuple[float, float]:
    """Over pairs of profiles."""

    def pairs(labels: Iterable[object]) -> int:
        return sum(comb(size, 2) for size in Counter(labels).values())

    right = pairs(zip(people, clusters, strict=True))
    return right / pairs(clusters), right / pairs(people)
