"""What the .yml file of a table may say."""

from typing import Annotated, Any, Self

from pydantic import StringConstraints, model_validator

from nightaudit.config.base import Section
from nightaudit.outcome import Severity

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class ColumnEntry(Section):
    type: str = "text"
    description: str = ""
    personal: bool = False


class AcceptedValues(Section):
    column: str
    values: tuple[Any, ...]


class References(Section):
    columns: tuple[str, ...]
    table: str
    to: tuple[str, ...] = ()


class Test(Section):
    """A claim about a table's rows. An error keeps the table from being published."""

    failing: str | None = None
    accepted_values: AcceptedValues | None = None
    references: References | None = None
    not_null: tuple[str, ...] | None = None
    severity: Severity = "error"
    description: str = ""

    @model_validator(mode="after")
    def _is_one_claim(self) -> Self:
        if sum(map(bool, (self.failing, self.accepted_values, self.references, self.not_null))) != 1:
            raise ValueError("a test needs exactly one of failing, accepted_values, references and not_null")
        return self


class Rebuild(Section):
    """A promise: output rows with a value of `by` depend only on those rows of `inputs` that share it."""

    by: tuple[str, ...]
    inputs: dict[str, tuple[str, ...]]

    @model_validator(mode="after")
    def _inputs_match(self) -> Self:
        if unequal := [name for name, columns in self.inputs.items() if len(columns) != len(self.by)]:
            raise ValueError(f"{', '.join(unequal)} must list one column for each column of `by`")
        return self


class Declaration(Section):
    description: str = ""
    key: tuple[str, ...] = ()
    slice: tuple[str, ...] = ()
    requires: str | None = None
    group: Name | None = None
    columns_from: str | None = None
    columns: dict[str, ColumnEntry | None] = {}
    rebuild: Rebuild | None = None
    tests: dict[Name, Test] = {}
    about: dict[str, str] = {}
    python: str | None = None
    inputs: tuple[str, ...] = ()
    always: bool = False
