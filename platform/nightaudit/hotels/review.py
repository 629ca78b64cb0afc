"""What a person looks up: the evidence on a pair, the doubtful pairs, an id, and what a run changed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from nightaudit.config.hotels import HotelsSettings
from nightaudit.errors import NightauditError, SettingsError
from nightaudit.hotels.index import Index
from nightaudit.hotels.matching.evidence import MATCH, evidence
from nightaudit.hotels.matching.listings import prepare
from nightaudit.hotels.matching.matcher import DUPLICATE
from nightaudit.hotels.providers import Providers
from nightaudit.hotels.tables import CHANGES, CONSOLIDATED, CROSSREFERENCE, DECISIONS, DESCRIPTION, KEY, PAIR, REVIEW
from nightaudit.lake import Lake

Row = dict[str, Any]
Hotel = tuple[str, str]


@dataclass(frozen=True)
class Explanation:
    hotels: list[Row]  # each with its description and cross-reference
    points: dict[str, float]
    decision: str | None
    review_reason: str | None

    @property
    def total(self) -> float:
        return sum(self.points.values())

    @property
    def verdict(self) -> str:
        one, other = self.hotels
        if None in (one["consolidated_id"], other["consolidated_id"]):
            return "Not decided: one of them has not been consolidated yet."
        if one["consolidated_id"] == other["consolidated_id"]:
            return f"The same hotel: {self._why_together()}."
        return f"Different hotels: {self._why_apart()}."

    def _why_together(self) -> str:
        if self.decision == "link":
            return "a person linked them"
        if self.total >= MATCH:
            return "the evidence is enough"
        return "they were joined through another listing, by elimination, or before their details changed"

    def _why_apart(self) -> str:
        one, other = self.hotels
        if "never_matched" in (one["matching_algorithm"], other["matching_algorithm"]):
            return "the provider of one is in hotels.never_match"
        if self.decision == "unlink":
            return "a person unlinked them"
        if self.review_reason:
            return f"the pair is in the review queue ({self.review_reason})"
        if self.total < MATCH:
            return "the evidence is not enough"
        if one["provider"] == other["provider"]:
            return f"two listings of one provider need the same name and {DUPLICATE:g} points"
        return "one has a better candidate, their groups conflict, or they were not compared"


def pair_named(settings: HotelsSettings, lake: Lake, one: str, other: str) -> tuple[Hotel, Hotel]:
    """Reads two of PROVIDER:ID."""
    providers = Providers(settings, lake)
    hotels = []
    for written in (one, other):
        provider, _, hotel_id = written.partition(":")
        if not hotel_id:
            raise SettingsError(f"Write a hotel as PROVIDER:ID, such as Expedia:1042, not as {written!r}.")
        hotels.append((providers.require(provider), hotel_id))
    if hotels[0] == hotels[1]:
        raise SettingsError("Name two different hotels.")
    return hotels[0], hotels[1]


def described(lake: Lake, *hotels: Hotel) -> pa.Table:
    found = []
    for hotel in hotels:
        rows = lake.query(
            f"""
            select * from {DESCRIPTION} left join {CROSSREFERENCE} using ({KEY})
            where provider = ? and provider_hotel_id = ? and is_active
            """,
            hotel,
        )
        if not len(rows):
            raise NightauditError(f"{hotel[0]} has no active hotel {hotel[1]!r}.")
        found.append(rows)
    return pa.concat_tables(found)


def explain(settings: HotelsSettings, lake: Lake, one: Hotel, other: Hotel) -> Explanation:
    rows = described(lake, one, other)
    index = Index.load(lake)
    census = index.census if index else prepare(lake.query(f"select * from {DESCRIPTION}")).census
    points = evidence(prepare(rows, str(settings.any_chain_code), census), np.array([0]), np.array([1]))

    def noted(column: str, table: str) -> Any:
        sql = f"select max({column}) from {table} where ({PAIR}) in ((?, ?, ?, ?), (?, ?, ?, ?))"
        return lake.query(sql, [*one, *other, *other, *one])[0][0].as_py()

    return Explanation(
        rows.to_pylist(),
        {source: float(each[0]) for source, each in points.items()},
        noted("decision", DECISIONS),
        noted("reason", REVIEW),
    )


def doubtful_pairs(lake: Lake, limit: int) -> pa.Table:
    """The likeliest pair for each two consolidated hotels that may be one, best first."""
    return lake.query(
        f"""
        with hotel as (select * from {DESCRIPTION} join {CROSSREFERENCE} using ({KEY}))
        select
            a.provider || ':' || a.provider_hotel_id as hotel_a,
            concat_ws(', ', a.name, a.address, a.city) as described_a,
            b.provider || ':' || b.provider_hotel_id as hotel_b,
            concat_ws(', ', b.name, b.address, b.city) as described_b,
            queue.match_score, reason
        from {REVIEW} as queue
        join hotel as a on a.provider = provider_a and a.provider_hotel_id = provider_hotel_id_a
        join hotel as b on b.provider = provider_b and b.provider_hotel_id = provider_hotel_id_b
        where a.consolidated_id <> b.consolidated_id
        qualify row_number() over (
            partition by list_sort([a.consolidated_id, b.consolidated_id])
            order by queue.match_score desc, hotel_a, hotel_b) = 1
        order by queue.match_score desc, hotel_a, hotel_b limit ?
        """,
        [limit],
    )


def resolve(lake: Lake, consolidated_id: int) -> pa.Table:
    """The members of the hotel that an id, present or replaced, stands for. The base comes first."""
    members = lake.query(
        f"""
        select consolidated_id, {KEY}, name, is_base, matching_algorithm, match_score
        from {CROSSREFERENCE} left join {DESCRIPTION} using ({KEY})
        where consolidated_id in (
            select coalesce(replaced_with_id, consolidated_id) from {CONSOLIDATED} where consolidated_id = ?)
        order by is_base desc, {KEY}
        """,
        [consolidated_id],
    )
    if not len(members):
        raise NightauditError(f"No hotel has the id {consolidated_id}: it was never given, or its hotel is retired.")
    return members


def changes(lake: Lake, run: int | None, limit: int) -> pa.Table:
    return lake.query(
        f"""
        select run, change, {KEY}, previous_id, consolidated_id, is_base, matching_algorithm, match_score
        from {CHANGES} where run = coalesce(?, (select max(run) from {CHANGES}))
        order by batch, coalesce(consolidated_id, previous_id), {KEY} limit ?
        """,
        [run, limit],
    )
