"""Rebuilding only what changed: the one mechanism behind every model's `rebuild` declaration.

Changed files give changed rows, and those give changed keys. The model runs on its inputs' rows for these keys,
and only the slices whose rows come out differently are written again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nightaudit.lake import files
from nightaudit.lake.engine import Engine
from nightaudit.lake.files import File
from nightaudit.lake.slices import is_among, parts_of
from nightaudit.models.project import Model, relation
from nightaudit.models.templates import literal
from nightaudit.tables import Table, quote

KEYS = "changed_keys"
# Past this many rows, comparing most of a table costs more than writing it afresh.
ROWS_WORTH_COMPARING = 1_000_000


@dataclass(frozen=True)
class Input:
    """A table as the last build saw it, and as this one does."""

    table: Table
    before: set[File]
    now: set[File]

    @property
    def is_mostly_new(self) -> bool:
        return files.row_count(self.now - self.before) > max(ROWS_WORTH_COMPARING, files.row_count(self.now) / 2)


@dataclass(frozen=True)
class Patch:
    """The rows that take the place of some files."""

    queries: Iterable[str]
    replaces: set[File]


def _difference(columns: str, one: str, other: str) -> str:
    """Some columns of the rows that are in one relation more often than in the other."""
    sides = (f"(select * from {a} except all select * from {b})" for a, b in ((one, other), (other, one)))
    return " union ".join(f"select distinct {columns} from {side} as differing" for side in sides)


def _matching(rows: str, join: str, values: Sequence[str], keys: str = KEYS) -> str:
    on = " and ".join(f"({value}) is not distinct from wanted._key{index}" for index, value in enumerate(values))
    return f"select given.* from {rows} as given {join} join {keys} as wanted on {on}"


def _as_keys(values: Sequence[str]) -> str:
    return ", ".join(f"{value} as _key{index}" for index, value in enumerate(values))


def _scan_for_keys(engine: Engine, name: str, table: Table, among: set[File], values: Sequence[str]) -> None:
    """Names a table's rows for the changed keys, opening only the slices that can hold some."""
    columns = [value.strip().strip('"') for value in values]
    wanted: list[Collection[Any] | None] = []
    for part in parts_of(table):
        label = part.label_sql(f"_key{columns.index(part.column)}") if part.column in columns else None
        wanted.append({row[0] for row in engine.rows(f"select distinct {label} from {KEYS}")} if label else None)
    engine.scan(f"{name}__slices", table, files.paths(file for file in among if is_among(file.slice, wanted)))
    engine.define(name, _matching(f"{name}__slices", "semi", values))


def patch_by_keys(engine: Engine, model: Model, inputs: dict[str, Input], current: set[File]) -> Patch | None:
    """`inputs` are those that the model's `rebuild` lists; every other input must be unchanged."""
    assert model.declaration.rebuild
    values = {name: [model.render(each) for each in model.declaration.rebuild.inputs[name]] for name in inputs}
    differences = []
    for name, each in inputs.items():
        if each.before != each.now:
            gone, new = f"{relation(name)}__gone", f"{relation(name)}__new"
            engine.scan(gone, each.table, files.paths(each.before - each.now))
            engine.scan(new, each.table, files.paths(each.now - each.before))
            differences.append(_difference(_as_keys(values[name]), gone, new))
    if not differences:
        return None
    engine.define(KEYS, " union ".join(differences), keep=True)
    if not engine.rows(f"select 1 from {KEYS} limit 1"):
        return None

    narrowed = {name: f"{relation(name)}__changed" for name in inputs}
    for name, each in inputs.items():
        _scan_for_keys(engine, narrowed[name], each.table, each.now, values[name])
    by = [quote(name) for name in model.declaration.rebuild.by]
    typed = files.cast_to(model.table, f"({model.sql(narrowed)}) as computed")
    engine.define("fresh", _matching(f"({typed})", "semi", by), keep=True)
    _scan_for_keys(engine, "stale", model.table, current, by)

    if patch := _patch(engine, model.table, current):
        engine.scan("replaced", model.table, files.paths(patch.replaces))
        return Patch([f"{sql} union all {_matching('replaced', 'anti', by)}" for sql in patch.queries], patch.replaces)
    return None


def by_property(engine: Engine, model: Model, inputs: dict[str, Input]) -> Iterator[str]:
    """The whole model, one property at a time: each fits in memory, where all together would spill.

    Its `rebuild` starts with property_id. Each query must be run before the next is asked for.
    """
    assert model.declaration.rebuild
    values = {name: [model.render(model.declaration.rebuild.inputs[name][0])] for name in inputs}
    narrowed = {name: f"{relation(name)}__changed" for name in inputs}
    found = [f"select distinct {value} from {relation(name)}" for name, (value,) in values.items()]
    configured = model.render("select property_id from {{ properties() }} as properties")
    for (property_id,) in engine.rows(" union ".join([*found, configured])):
        engine.define(KEYS, f"select cast({literal(property_id)} as text) as _key0", keep=True)
        for name, each in inputs.items():
            _scan_for_keys(engine, narrowed[name], each.table, each.now, values[name])
        yield _matching(f"({model.sql(narrowed)})", "semi", ["property_id"])


def patch_whole(engine: Engine, table: Table, sql: str, current: set[File]) -> Patch | None:
    """For a model that was computed whole. If nothing differs, the models that read it can be skipped."""
    engine.define("fresh", files.cast_to(table, f"({sql}) as computed"), keep=True)
    engine.scan("stale", table, files.paths(current))
    return _patch(engine, table, current)


def _patch(engine: Engine, table: Table, current: set[File]) -> Patch | None:
    """The fresh rows of the slices in which `fresh` and `stale` differ."""
    labels = [part.label_sql() for part in parts_of(table)]
    engine.define("changed_slices", _difference(_as_keys(labels or ["0"]), "fresh", "stale"), keep=True)
    if not (slices := set(engine.rows("select * from changed_slices"))):
        return None
    if not labels:
        return Patch(["select * from fresh"], current)
    return Patch(
        [_matching("fresh", "semi", labels, "changed_slices")],
        {file for file in current if file.slice in slices},
    )
