"""The raw tables as one hotel's sync reads and writes them. They only grow, by versions that differ."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import duckdb
import orjson
import pyarrow as pa

from nightaudit.clock import DateRange
from nightaudit.config import Property, Settings
from nightaudit.lake import Lake
from nightaudit.lake.erased import without_erased
from nightaudit.opera.documents import fitter, unread_fields
from nightaudit.opera.names import PROFILES, RESERVATIONS
from nightaudit.opera.rates import is_plausible, nights_of
from nightaudit.opera.reservations import NOT_LIVE
from nightaudit.opera.transport import Json
from nightaudit.opera.versions import Version
from nightaudit.tables import declared

_ARRIVAL = "try_cast(left(roomStay.arrivalDate, 10) as date)"
_DEPARTURE = "try_cast(left(roomStay.departureDate, 10) as date)"
_MODIFIED = "coalesce(replace(left(lastModifyDateTime, 19), 'T', ' '), '9999')"
_TAKES_A_ROOM = f"""coalesce(lower(reservationStatus), '') not in {NOT_LIVE}
                    and lower(roomStay.pseudoRoom) is distinct from 'true'"""


@dataclass(frozen=True)
class Stay:
    """The newest version of a stored reservation, as far as a sync needs it."""

    dates: DateRange | None
    terms_digest: str
    fetched_at: datetime
    modified: str  # the hotel's time, as yyyy-mm-dd hh:mm:ss
    takes_a_room: bool

    @property
    def nights(self) -> list[date]:
        return list(nights_of(self.dates)) if self.dates and is_plausible(self.dates) else []


class RawSession:
    """One run's use of the raw tables, for all hotels. It has their turn, so it can keep what it knows of them."""

    def __init__(self, settings: Settings, lake: Lake) -> None:
        self._settings, self._lake = settings, lake
        self.rows_written: Counter[str] = Counter()
        self.drift: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.without_errors: set[tuple[str, str]] = set()
        self._readers: dict[str, tuple[Property, duckdb.DuckDBPyConnection]] = {}

    def reader(self, table: str, hotel: Property) -> duckdb.DuckDBPyConnection:
        if table in self._readers and self._readers[table][0] is not hotel:
            self._forget(table)
        if table not in self._readers:
            self._readers[table] = hotel, self._lake.connect(table, within={"property_id": [hotel.id]})
        return self._readers[table][1]

    def append(self, table: str, rows: pa.Table) -> None:
        self._forget(table)
        self._lake.append(declared(table), without_erased(self._settings, self._lake, declared(table), rows))
        self.rows_written[table] += rows.num_rows

    def close(self) -> None:
        for table in list(self._readers):
            self._forget(table)

    def _forget(self, table: str) -> None:
        if table in self._readers:
            self._readers.pop(table)[1].close()


class RawTables:
    """Reads name only narrow columns and the keys in hand, so that they cost little however long the history."""

    def __init__(self, session: RawSession, hotel: Property) -> None:
        self._session, self._hotel = session, hotel

    def newest(self, table: str, ids: Collection[str], *columns: str) -> dict[str, Json]:
        if not ids:
            return {}
        return self._newest(table, columns, "select id from asked", asked=ids)

    def add(
        self,
        table: str,
        versions: Mapping[str, Version],
        fetched_at: datetime,
        synced_date: date,
        held: Mapping[str, Json] | None = None,
    ) -> None:
        """Appends those that differ from their key's newest. `held` is `newest` of them, if it is at hand."""
        held = self.newest(table, versions) if held is None else held
        rows: list[Json] = []
        for key, version in versions.items():
            newest = held.get(key, {})
            if newest.get("digest") == version.digest:
                continue
            row = version.columns | {
                _key_of(table): key,
                "synced_date": synced_date,
                "property_id": self._hotel.id,
                "chain_id": self._hotel.chain_id,
                "version": newest.get("version", 0) + 1,
                "fetched_at": fetched_at,
                "digest": version.digest,
                "payload": None if version.document is None else orjson.dumps(version.document).decode(),
            }
            if not rows:
                schema = declared(table).arrow_schema
                fields = pa.struct([each for each in schema if each.name not in row])
                fit = fitter(fields, unread_fields(table), self._session.drift[table])
            rows.append(row | fit(version.for_columns or version.document or {}))
        if any(row.get("error") for row in rows):
            self._session.without_errors.discard((table, self._hotel.id))
        if rows:
            self._session.append(table, pa.Table.from_pylist(rows, schema))

    def stays(self, ids: Collection[str]) -> dict[str, Stay]:
        return self._stays("reservation_id in (select id from asked)", asked=ids) if ids else {}

    def stays_from(self, first_departure: date) -> dict[str, Stay]:
        """The stays that depart on or after a day, and any that is still open though its dates have passed."""
        is_overdue = (
            f"lower(reservationStatus) in ('inhouse', 'dueout', 'pendingcheckout', 'walkin') and {_DEPARTURE} < $2"
        )
        in_the_book = f"roomStay.departureDate >= cast($2 as text) or ({is_overdue})"
        return self._stays(in_the_book, first_departure, still=True)

    def stays_fetched_since(self, moment: datetime) -> dict[str, Stay]:
        return self._stays("fetched_at >= $2", moment)

    def stays_overlapping(self, days: Collection[date]) -> dict[str, Stay]:
        return self._stays(f"{_DEPARTURE} >= $2 and {_ARRIVAL} <= $3", min(days), max(days), still=True) if days else {}

    def stays_naming(self, profile_ids: Collection[str], *, or_mentioning: bool = False) -> dict[str, Stay]:
        naming = "profile_id in (select id from asked)"
        if or_mentioning:
            naming += " or list_has_any(mentioned_profile_ids, (select list(id) from asked))"
        return self._stays(naming, asked=profile_ids, still=True) if profile_ids else {}

    def errors(self, table: str) -> dict[str, str]:
        """The keys whose newest version records a failure."""
        if (table, self._hotel.id) in self._session.without_errors:
            return {}
        failed = f"select {_key_of(table)} from {table} where property_id = $1 and error is not null"
        found = self._newest(table, ["error"], failed)
        errors = {key: row["error"] for key, row in found.items() if row["error"]}
        if not errors:
            self._session.without_errors.add((table, self._hotel.id))
        return errors

    def profiles_due(self, rota_days: Collection[int], cycle: int) -> list[str]:
        found = self._query(
            PROFILES,
            f"""select profile_id from {PROFILES} where property_id = $1 and list_contains($2, rota % $3)
                group by profile_id having not arg_max(is_gone, version)""",
            [list(rota_days), cycle],
        )
        return sorted(row["profile_id"] for row in found)

    def profiles_gone_since(self, moment: datetime) -> list[str]:
        sql = f"select distinct profile_id from {PROFILES} where property_id = $1 and is_gone and fetched_at >= $2"
        return [row["profile_id"] for row in self._query(PROFILES, sql, [moment])]

    def _stays(self, where: str, *params: Any, still: bool = False, asked: Collection[str] = ()) -> dict[str, Stay]:
        """The reservations of which some version matches, or with `still` those whose newest does."""
        columns = [f"{_ARRIVAL} as arrival", f"{_DEPARTURE} as departure", "terms_digest", "fetched_at"]
        columns += [f"{_MODIFIED} as modified", f"{_TAKES_A_ROOM} as takes_a_room"]
        keys = f"select reservation_id from {RESERVATIONS} where property_id = $1 and ({where})"
        found = self._newest(RESERVATIONS, [*columns, f"({where}) as matches"], keys, params, asked)
        return {
            key: Stay(
                DateRange(row["arrival"], row["departure"]) if row["arrival"] and row["departure"] else None,
                row["terms_digest"],
                row["fetched_at"],
                row["modified"],
                row["takes_a_room"],
            )
            for key, row in found.items()
            if (row["matches"] or not still) and not key.startswith("?")
        }

    def _newest(
        self, table: str, columns: Sequence[str], keys: str, params: Sequence[Any] = (), asked: Collection[str] = ()
    ) -> dict[str, Json]:
        key = _key_of(table)
        scope = "chain_id" if table == PROFILES else "property_id"
        sql = f"""select {", ".join([f"{key} as key", "version", "digest", *columns])} from {table}
                  where {scope} = (select {scope} from hotel where property_id = $1) and {key} in ({keys})
                  qualify version = max(version) over (partition by {key})"""
        return {row["key"]: row for row in self._query(table, sql, params, asked)}

    def _query(self, table: str, sql: str, params: Sequence[Any], asked: Collection[str] = ()) -> list[Json]:
        connection = self._session.reader(table, self._hotel)
        connection.register("hotel", pa.table({"property_id": [self._hotel.id], "chain_id": [self._hotel.chain_id]}))
        connection.register("asked", pa.table({"id": pa.array(list(asked), pa.string())}))
        return connection.sql(sql, params=[self._hotel.id, *params]).to_arrow_table().to_pylist()


def _key_of(table: str) -> str:
    return "profile_id" if table == PROFILES else "reservation_id"
