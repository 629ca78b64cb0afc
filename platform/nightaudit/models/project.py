"""Finds the product's models and the user's own, and puts them in order."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from nightaudit.config import Settings
from nightaudit.config.base import nearest
from nightaudit.config.declarations import Declaration
from nightaudit.errors import SettingsError
from nightaudit.models import checks, templates
from nightaudit.models.checks import Check
from nightaudit.tables import Table, declaration_files, declaration_of, declared, read_declaration, table_of

OWN_NAMESPACE = "custom"


def relation(name: str) -> str:
    """What the engine calls a table."""
    return name.replace(".", "__")


@dataclass(frozen=True)
class Model:
    table: Table
    declaration: Declaration
    path: Path
    source: str
    context: Mapping[str, Any] = field(repr=False)
    inputs: frozenset[str] = frozenset()
    checks: tuple[Check, ...] = ()
    check_inputs: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def upstream(self) -> frozenset[str]:
        return self.inputs | self.check_inputs

    def render(self, source: str, instead: Mapping[str, str] = {}, used: set[str] | None = None) -> str:
        """SQL for the engine. It reads the relations in `instead` for the tables named there."""

        def ref(*parts: str) -> str:
            name = ".".join(parts)
            if used is not None:
                used.add(name)
            return instead.get(name, relation(name))

        rendered = templates.compiled(source).render(self.context, ref=ref, source=ref, this=checks.CANDIDATE)
        # The line break keeps a closing comment from swallowing what the runner puts after the query.
        return rendered.strip().removesuffix(";") + "\n"

    def sql(self, instead: Mapping[str, str] = {}) -> str:
        return self.render(self.source, instead)


@dataclass(frozen=True)
class Project:
    """The models that the settings call for, each after those it reads."""

    models: dict[str, Model]

    def table(self, name: str) -> Table:
        return self.models[name].table if name in self.models else declared(name)

    def is_left_out(self, name: str) -> bool:
        return name not in self.models and is_model(name)

    def with_ancestors(self, names: set[str]) -> set[str]:
        wanted = set(names)
        for model in reversed(self.models.values()):
            if model.name in wanted:
                wanted |= model.upstream
        return wanted


def is_model(name: str) -> bool:
    return declaration_files()[name].parent.parent.name != "sources"


def load_project(settings: Settings) -> Project:
    context = templates.context(settings)
    found = {model.name: model for model in _product_models(settings, context)}
    for model in _own_models(settings, context):
        if model.name in found or model.name in declaration_files():
            raise SettingsError(f"{model.path}: there is a table {model.name} already. Rename the file.")
        found[model.name] = model
    known = [*found, *declaration_files()]
    found = {name: _with_inputs(model, known) for name, model in found.items()}

    project = Project({})
    for name in _in_order(found):
        model = found[name]
        if name not in declaration_files():
            from nightaudit.models.inference import with_columns

            with naming(model.path):
                inputs = {relation(each): project.table(each) for each in model.inputs}
                model = replace(model, table=with_columns(model.table, model.declaration, model.sql(), inputs))
        project.models[name] = model
    return project


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (TemplateError, ValueError, TypeError, ArithmeticError) as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise SettingsError(f"{path}{line}: {error}") from None


def _product_models(settings: Settings, context: Mapping[str, Any]) -> Iterator[Model]:
    for name, path in declaration_files().items():
        if is_model(name):
            declaration = declaration_of(name)
            if not declaration.requires or getattr(settings, declaration.requires):
                path = path if declaration.python else path.with_suffix(".sql")
                source = "" if declaration.python else path.read_text(encoding="utf-8")
                yield Model(declared(name), declaration, path, source, context)


def _own_models(settings: Settings, context: Mapping[str, Any]) -> Iterator[Model]:
    """`x.sql` becomes custom.x, and `finance/x.sql` becomes finance.x."""
    if not (folder := settings.models.path):
        return
    if not folder.is_dir():
        raise SettingsError(f"models.path: there is no folder {folder}.")
    for path in sorted(folder.rglob("*.sql")):
        parts = path.relative_to(folder).with_suffix("").parts
        if any(part.startswith(".") for part in parts):
            continue
        name = ".".join(parts if len(parts) > 1 else (OWN_NAMESPACE, *parts)).lower()
        if not re.fullmatch(r"[a-z]\w*\.[a-z]\w*", name, re.ASCII) or "__" in name:
            raise SettingsError(
                f"{path}: a model's file and folder are named with letters, digits and single underscores, "
                "and it lies at most one folder deep."
            )
        beside = [each for each in (path.with_suffix(".yml"), path.with_suffix(".yaml")) if each.exists()]
        declaration = read_declaration(beside[0]) if beside else Declaration()
        with naming(path):
            yield Model(table_of(name, declaration), declaration, path, path.read_text(encoding="utf-8-sig"), context)


def _with_inputs(model: Model, known: list[str]) -> Model:
    inputs: set[str] = set(model.declaration.inputs)
    check_inputs: set[str] = set()
    with naming(model.path):
        model.render(model.source, used=inputs)
        claims = checks.checks_of(model.table)
        itself = {model.name: checks.CANDIDATE}
        rendered = tuple(replace(each, sql=model.render(each.sql, itself, check_inputs)) for each in claims)
        listed = model.declaration.rebuild.inputs if model.declaration.rebuild else {}
        for name in sorted({*inputs, *check_inputs, *listed}.difference(known)):
            raise ValueError(f"there is no table {name!r}{nearest(name, known)}")
    return replace(
        model, inputs=frozenset(inputs), checks=rendered, check_inputs=frozenset(check_inputs - {model.name})
    )


def _in_order(models: Mapping[str, Model]) -> list[str]:
    graph = {name: sorted(model.upstream & models.keys()) for name, model in models.items()}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " -> ".join(str(models[name].path) for name in error.args[1])
        raise SettingsError(f"These models read each other in a circle: {cycle}") from None
