"""What a model was last built from. It is committed with the rows, as a property of the table."""

import hashlib
import inspect
import pkgutil
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from nightaudit.models.project import Model
from nightaudit.outcome import Finding

PROPERTY = "nightaudit.build"


class Record(BaseModel):
    definition: str
    versions: dict[str, int | None]
    findings: list[Finding] = []

    @classmethod
    def of(cls, properties: dict[str, str]) -> Self | None:
        return cls.model_validate_json(properties[PROPERTY]) if PROPERTY in properties else None

    def as_properties(self) -> dict[str, str]:
        return {PROPERTY: self.model_dump_json()}


def definition_of(model: Model) -> str:
    """Changes whenever the same inputs might give other rows or findings. Settings are part of the rendered SQL."""
    parts: list[object] = [
        model.table.no_rows,
        model.table.slice,
        model.declaration.rebuild,
        model.checks,
        model.sql(),
    ]
    if model.declaration.python and not model.declaration.always:
        package = Path(inspect.getfile(pkgutil.resolve_name(model.declaration.python))).parent
        settings = model.context["settings"]
        parts += [settings.guests, settings.analysis, settings.properties]
        parts += [path.read_bytes() for path in sorted(package.glob("*.py"))]
    return hashlib.sha256(repr(parts).encode()).hexdigest()
