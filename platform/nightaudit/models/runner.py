"""Builds the models in order: compute, check, then publish."""

import pkgutil
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import duckdb
from pyiceberg.table import Table as IcebergTable

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake, catalog, files, findings
from nightaudit.lake.engine import Engine, without_values
from nightaudit.lake.files import File
from nightaudit.lake.store import as_stored, naming_failures
from nightaudit.models import changes, checks
from nightaudit.models.changes import Input, Patch
from nightaudit.models.project import Model, Project, load_project, relation
from nightaudit.models.record import PROPERTY, Record, definition_of
from nightaudit.outcome import Finding

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

How = Literal["whole", "changes", "unchanged", "failed"]


@dataclass(frozen=True)
class Built:
    name: str
    how: How
    rows: int = 0
    rows_written: int = 0
    findings: list[Finding] = field(default_factory=list)
    problem: str = ""
    seconds: float = 0


def build(
    settings: Settings, lake: Lake, clock: Clock | None = None, full: bool = False, only: Collection[str] = ()
) -> list[Built]:
    """Builds every model, or `only` some and their ancestors. Raises at the end if any failed."""
    project = load_project(settings)
    selected = project.with_ancestors(set(only)) if only else project.models.keys()
    built = list(Build(settings, lake, project, clock or Clock()).run(selected, full))
    raise_problems(built)
    return built


def raise_problems(built: list[Built]) -> None:
    if problems := [each.problem for each in built if each.problem]:
        raise NightauditError("\n".join(problems))


class Build:
    """One run over the models. It sees each input as it was when first read, whatever is loaded meanwhile."""

    def __init__(
        self,
        settings: Settings,
        lake: Lake,
        project: Project,
        clock: Clock,
        spark: "Callable[[], SparkSession] | None" = None,
    ) -> None:
        self._settings, self._lake, self._project, self._clock = settings, lake, project, clock
        self._duckdb = lake.engine()
        self._engine: Engine = self._duckdb
        if settings.engine == "spark":
            from nightaudit.models.spark import Spark, session

            self._engine = Spark(spark or (lambda: session(settings)))
        self._seen: dict[str, IcebergTable | None] = {}
        self._files: dict[str, set[File]] = {}
        self._scanned: set[tuple[Engine, str]] = set()

    def run(self, selected: Collection[str], full: bool = False) -> Iterator[Built]:
        """A model that fails keeps its last good rows, and so do the models that read it. The others go on."""
        built: list[Built] = []
        failed: set[str] = set()
        # Builds take turns from before their first read, so an older one never publishes over a newer one.
        with self._lake.turn("build"), self._duckdb.connection:
            dropped = self._drop_former_models()
            for model in self._project.models.values():
                if model.name in selected and model.upstream & failed:
                    failed.add(model.name)
                elif model.name in selected:
                    built.append(self._attempt(model, full))
                    failed |= {model.name} if built[-1].problem else set()
                    yield built[-1]
            found = [finding for each in built for finding in each.findings]
            found += [Finding("builds", each.name, 1, each.problem, "error") for each in built if each.problem]
            findings.record(self._lake, found, forget=[*dropped, *(each.name for each in built)])

    def _drop_former_models(self) -> list[str]:
        """A table that is no longer rebuilt would go stale unseen, and keep guests who have been erased."""
        others = set(self._lake.names()) - self._project.models.keys()
        dropped = [name for name in others if PROPERTY in self._lake.properties(name)]
        for name in dropped:
            self._lake.drop(name)
        return dropped

    def _attempt(self, model: Model, full: bool) -> Built:
        started = time.perf_counter()
        engine = self._duckdb if model.declaration.python else self._engine
        try:
            with self._lake.turn(model.name), naming_failures("cannot write it"):
                built = self._build(engine, model, full)
        except (NightauditError, duckdb.Error) as error:
            problem = f"{model.name} ({model.path.name}) was not built: {without_values(error)}"
            built = Built(model.name, "failed", problem=problem)
        engine.release()
        return replace(built, seconds=time.perf_counter() - started)

    def _build(self, engine: Engine, model: Model, full: bool) -> Built:
        stored = self._lake.find(model.name) or self._lake.create(model.table)
        record = Record(
            definition=definition_of(model), versions={each: self._version(each) for each in model.upstream}
        )
        last = Record.of(stored.properties)
        if full or not last or last.definition != record.definition:
            last = None
        elif last.versions == record.versions and not model.declaration.always:
            return Built(model.name, "unchanged", _row_count(stored), findings=last.findings)

        current = files.files_of(stored)
        how, patch = self._compute(engine, model, last, current)
        queries = patch.queries if patch else ()
        added = {file for sql in queries for file in files.write(engine, stored, model.table, sql)}
        removed = patch.replaces if patch else set()
        candidate = (current - removed) | added

        engine.scan(checks.CANDIDATE, model.table, files.paths(candidate))
        engine.scan(checks.WRITTEN, model.table, files.paths(added))
        self._scan(engine, model.check_inputs)
        record.findings = checks.run(engine, model.name, model.checks)
        if blocking := [each for each in record.findings if each.failures and each.severity == "error"]:
            reasons = "; ".join(f"{each.check} failed for {each.failures:,} rows. {each.detail}" for each in blocking)
            problem = f"{model.name} was not published, and keeps its last good rows: {reasons}"
            return Built(model.name, "failed", findings=record.findings, problem=problem)

        if not last and not catalog.has_shape(stored, model.table):
            self._lake.catalog.drop_table(model.name)
            stored, removed = self._lake.create(model.table, stored.location()), set()
        files.commit(stored, added, removed, record.as_properties())
        self._seen[model.name], self._files[model.name] = stored, candidate
        rows = files.row_count(candidate), files.row_count(added)
        return Built(model.name, how if patch else "unchanged", *rows, record.findings)

    def _compute(
        self, engine: Engine, model: Model, last: Record | None, current: set[File]
    ) -> tuple[How, Patch | None]:
        if last and (inputs := self._inputs_by_key(model, last)) is not None:
            self._scan(engine, model.inputs - inputs.keys())
            return "changes", changes.patch_by_keys(engine, model, inputs, current) if inputs else None
        if model.declaration.python:
            compute = pkgutil.resolve_name(model.declaration.python)
            self._duckdb.connection.register("computed_rows", compute(self._settings, self._lake, self._clock))
            sql = "select * from computed_rows"
        else:
            self._scan(engine, model.inputs)
            sql = model.sql()
        if last and (model.declaration.python or files.row_count(current) < changes.ROWS_WORTH_COMPARING):
            return "whole", changes.patch_whole(engine, model.table, sql, current)
        if engine is self._duckdb and (large := self._large_inputs_by_property(model)):
            return "whole", Patch(changes.by_property(engine, model, large), current)
        return "whole", Patch([sql], current)

    def _large_inputs_by_property(self, model: Model) -> dict[str, Input]:
        rebuild = model.declaration.rebuild
        listed = model.inputs & rebuild.inputs.keys() if rebuild and rebuild.by[0] == "property_id" else set()
        inputs = {
            name: Input(as_stored(self._stored(name), self._project.table(name)), set(), self._files_of(name))
            for name in listed
        }
        return inputs if any(each.is_mostly_new for each in inputs.values()) else {}

    def _inputs_by_key(self, model: Model, last: Record) -> dict[str, Input] | None:
        """The inputs that can be narrowed to the keys that changed, or None if the model must be computed whole."""
        listed = model.inputs & model.declaration.rebuild.inputs.keys() if model.declaration.rebuild else set()
        changed = {name for name in model.inputs if last.versions.get(name) != self._version(name)}
        if model.declaration.always or changed - listed:
            return None
        inputs = {}
        for name in sorted(listed):
            stored, version, now = self._stored(name), last.versions.get(name), self._files_of(name)
            if version and not (stored and stored.snapshot_by_id(version)):
                return None
            before = now if name not in changed else files.files_of(stored, version) if version else set()
            inputs[name] = Input(as_stored(stored, self._project.table(name)), before, now)
        return None if any(each.is_mostly_new for each in inputs.values()) else inputs

    def _stored(self, name: str) -> IcebergTable | None:
        if name not in self._seen:
            self._seen[name] = None if self._project.is_left_out(name) else self._lake.find(name)
        return self._seen[name]

    def _version(self, name: str) -> int | None:
        stored = self._stored(name)
        return stored.metadata.current_snapshot_id if stored else None

    def _files_of(self, name: str) -> set[File]:
        if name not in self._files:
            self._files[name] = files.files_of(self._stored(name))
        return self._files[name]

    def _scan(self, engine: Engine, names: Collection[str]) -> None:
        for name in names:
            if (engine, name) not in self._scanned:
                table = as_stored(self._stored(name), self._project.table(name))
                engine.scan(relation(name), table, files.paths(self._files_of(name)))
                self._scanned.add((engine, name))


def _row_count(stored: IcebergTable) -> int:
    snapshot = stored.current_snapshot()
    return int(snapshot.summary["total-records"] or 0) if snapshot and snapshot.summary else 0
