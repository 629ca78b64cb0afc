"""The record of who is erased, and how it is applied to the tables that loaders write.

It holds the sources' ids and digests of email addresses, and no details. A table's declaration says whom a row is
`about` and which columns are `personal`; a row about an erased person keeps everything but those columns.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from nightaudit.config import Settings
from nightaudit.lake.engine import text
from nightaudit.lake.store import Lake, as_stored
from nightaudit.tables import Table, declaration_files, declared, quote

TABLE = "privacy.erased"
ADDRESS = r"[\pL\pN][\pL\pN._%+'-]*@[\pL\pN][\pL\pN.-]*\pL"

Cause = Literal["request", "anonymised"]


class Key(NamedTuple):
    """One way to know a person's rows. A null system or scope stands for any."""

    kind: str
    source_system: str | None
    scope: str | None
    identifier: str

    @classmethod
    def of_email(cls, address: str) -> "Key":
        return cls("email", None, None, sha256(address.strip().lower().encode()).hexdigest())


def as_rows(keys: Iterable[Key]) -> pa.Table:
    return pa.Table.from_pylist([key._asdict() for key in keys], pa.schema(dict.fromkeys(Key._fields, pa.string())))


def as_keys(rows: pa.Table) -> set[Key]:
    return {Key(*row.values()) for row in rows.to_pylist()}


@dataclass(frozen=True)
class Erased:
    keys: Collection[Key]

    def guest_ids(self, source: str) -> set[str]:
        return {key.identifier for key in self.keys if key[:2] == ("guest", source)}

    def reservations(self, source: str) -> set[tuple[str, str]]:
        return {(key.scope or "", key.identifier) for key in self.keys if key[:2] == ("reservation", source)}


def read_erased(lake: Lake, *, unfinished: bool = False) -> Erased:
    wanted = "not is_finished" if unfinished else "true"
    return Erased(as_keys(lake.query(f"select {', '.join(Key._fields)} from {TABLE} where {wanted}")))


def begin(lake: Lake, keys: Iterable[Key], cause: Cause, now: datetime) -> None:
    """From this commit on, loaders leave the person out, and any later erasure finishes this one."""
    rows = lake.query(
        "select *, $1 as cause, $2 as erased_at, false as is_finished from given", [cause, now], given=as_rows(keys)
    )
    lake.append(declared(TABLE), rows)


def finish(lake: Lake) -> None:
    lake.rewrite(declared(TABLE), "select * replace (true as is_finished) from current_rows", "not is_finished")


def personal_tables() -> list[Table]:
    """The tables that hold details as a source gave them. Models follow from these."""
    sources = [declared(name) for name, path in declaration_files().items() if path.parents[1].name == "sources"]
    return [table for table in sources if _personal(table)]


def _personal(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.personal]


def fingerprint(table: Table) -> str:
    """Raw rows have no key. Those that agree in all of this are erased alike, so it can stand for one."""
    parts = [*map(quote, _personal(table)), *(sql for part, sql in table.about.items() if part != "source")]
    return f"hash({', '.join([*parts, *(sorted({'chain_id', 'property_id'} & set(table.column_names)))])})"


def has_details(table: Table) -> str:
    return f"({' or '.join(f'{quote(name)} is not null' for name in _personal(table))})"


def chain_of(settings: Settings, table: Table) -> str:
    if "chain_id" in table.column_names:
        return "chain_id"
    known = "".join(f" when {text(each.id)} then {text(each.chain_id)}" for each in settings.properties)
    return f"case property_id{known} end" if known and "property_id" in table.column_names else "null::text"


def matching(settings: Settings, table: Table, relation: str, *, emails: bool = True) -> str:
    """A query for the rows that still have details and match one of the keys in `wanted`.

    It gives each row's fingerprint, the ids of its own guest and reservation, and the `part` that matched.
    """
    about = {"guest": "null", "reservation": "null", "mentions": "null"} | dict(table.about)
    addresses = " || ".join(
        f"regexp_extract_all(lower(coalesce({quote(name)}::text, '')), {text(ADDRESS)})" for name in _personal(table)
    )
    # A row without a guest of its own is a line that could not be split, and any of its fields may be a booking.
    unparsed = "if(guest is null, mentions, [])"
    return f"""
        with about as not materialized (
            select
                {fingerprint(table)} as fingerprint,
                {chain_of(settings, table)} as chain,
                {"property_id" if "property_id" in table.column_names else "null::text"} as property,
                ({about["guest"]})::text as guest,
                ({about["reservation"]})::text as reservation,
                coalesce({about["mentions"]}, [])::text[] as mentions,
                {addresses if emails else "[]::text[]"} as addresses
            from {relation}
            where {has_details(table)}
        ),
        claims as (
            select fingerprint, chain, property, guest, reservation, unnest((
                [('guest', 'guest', chain, guest), ('reservation', 'reservation', property, reservation)]
                || [('mentions', 'guest', chain, trim(id, ' "')) for id in mentions]
                || [('mentions', 'reservation', property, trim(id, ' "')) for id in {unparsed}]
                || [('email', 'email', null, sha256(address)) for address in list_distinct(addresses)]
            )::struct(part text, kind text, scope text, identifier text)[]) as claim
            from about
        )
        select fingerprint, chain, property, guest, reservation, claim.part, claim.identifier
        from claims semi join wanted
            on wanted.identifier = claim.identifier and wanted.kind = claim.kind
            and coalesce(wanted.source_system = {text(about.get("source", ""))}, true)
            and coalesce(wanted.scope = claim.scope, true)
    """


def find_rows(settings: Settings, lake: Lake, table: Table, keys: Collection[Key]) -> pa.Table:
    emails = any(key.kind == "email" for key in keys)
    return lake.query(matching(settings, table, table.name, emails=emails), wanted=as_rows(keys))


def blank(settings: Settings, lake: Lake, table: Table, keys: Collection[Key]) -> None:
    """Takes the details out of the stored rows. Old snapshots keep them until the lake is maintained."""
    if (found := find_rows(settings, lake, table, keys)).num_rows:
        theirs = f"{fingerprint(table)} in (select fingerprint from found)"
        # A column that was stored once and is no longer declared may hold anything.
        undeclared = as_stored(lake.find(table.name), table).column_names[len(table.columns) :]
        blanked = ", ".join(
            f"if(is_theirs, null, {name}) as {name}" for name in map(quote, [*_personal(table), *undeclared])
        )
        sql = f"select * replace ({blanked}) from (select *, {theirs} as is_theirs from current_rows)"
        lake.rewrite(table, sql, theirs, found=found)


def without_erased(settings: Settings, lake: Lake, table: Table, rows: pa.Table) -> pa.Table:
    """What a loader may write of these rows. Call it, and write, within the source's turn."""
    if not rows.num_rows or not _personal(table) or lake.version(TABLE) is None:
        return rows
    given = f"(from offered union all by name ({table.no_rows}))"
    found = lake.query(
        f"""with wanted as (from {TABLE})
            select row_index from {given}
            where {fingerprint(table)} in (select fingerprint from ({matching(settings, table, given)}))""",
        offered=rows.append_column("row_index", pa.array(np.arange(rows.num_rows))),
    )
    if found.num_rows:
        positions = np.arange(rows.num_rows)
        kept = pa.array(positions, mask=np.isin(positions, found["row_index"]))
        for name in set(_personal(table)) & set(rows.column_names):
            rows = rows.set_column(rows.column_names.index(name), name, rows[name].take(kept))
    return rows
