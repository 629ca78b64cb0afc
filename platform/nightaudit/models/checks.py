"""A table's declared tests as queries for the rows that break them, and running those."""

import re
from dataclasses import dataclass

from nightaudit.config.declarations import Test
from nightaudit.lake.engine import Engine
from nightaudit.lake.slices import parts_of
from nightaudit.models.templates import literal
from nightaudit.outcome import Finding, Severity
from nightaudit.tables import Table, quote

CANDIDATE = "candidate"
WRITTEN = "written_slices"
KEY_CHECK = "key_is_unique"
EXAMPLES = 5
# A failing row may hold anything. Only these columns of it are shown in Dagit and in logs.
SAFE_TO_SHOW = re.compile(r"property_id|res_id(_og)?|(\w*stay|as_of|business)_date|day|month|\w*currency|source_\w+")


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    severity: Severity
    sql: str


def checks_of(table: Table) -> list[Check]:
    found = [Check(name, test.description, test.severity, _failing(test)) for name, test in table.tests.items()]
    if table.key:
        key = ", ".join(map(quote, table.key))
        # If the key fixes the slice, a duplicate lies within one, and the slices that were kept have passed already.
        rows = WRITTEN if all(part.column in table.key for part in parts_of(table)) else CANDIDATE
        sql = f"select {key} from {rows} group by {key} having count(*) > 1 or {_any_null(table.key)}"
        found.insert(0, Check(KEY_CHECK, f"One row per {', '.join(table.key)}, none of them null.", "error", sql))
    return found


def _any_null(columns: tuple[str, ...]) -> str:
    return " or ".join(f"{quote(name)} is null" for name in columns)


def _failing(test: Test) -> str:
    if accepted := test.accepted_values:
        return f"select * from {CANDIDATE} where {quote(accepted.column)} not in ({literal(accepted.values)})"
    if link := test.references:
        pairs = zip(link.columns, link.to or link.columns, strict=True)
        match = " and ".join(f"child.{quote(ours)} = parent.{quote(theirs)}" for ours, theirs in pairs)
        given = f"(select * from {CANDIDATE} where not ({_any_null(link.columns)}))"
        return f"select child.* from {given} as child anti join {{{{ ref('{link.table}') }}}} as parent on {match}"
    return test.failing or f"select * from {CANDIDATE} where {_any_null(test.not_null or ())}"


def run(engine: Engine, table: str, checks: tuple[Check, ...]) -> list[Finding]:
    if not checks:
        return []
    counts = (f"select {index}, count(*) from ({each.sql}) as failing" for index, each in enumerate(checks))
    failures = dict(engine.rows(" union all ".join(counts)))
    return [
        Finding(each.name, table, failures[index], _detail(engine, each) if failures[index] else "", each.severity)
        for index, each in enumerate(checks)
    ]


def _detail(engine: Engine, check: Check) -> str:
    shown = [name for name in engine.columns(check.sql) if SAFE_TO_SHOW.fullmatch(name)]
    if not shown:
        return check.description
    columns = ", ".join(shown)
    rows = engine.rows(f"select distinct {columns} from ({check.sql}) as failing order by {columns} limit {EXAMPLES}")
    examples = "; ".join(" ".join(map(str, row)) for row in rows)
    return f"{check.description} First failures ({columns}): {examples}".strip()
