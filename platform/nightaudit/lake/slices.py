"""Slices: the parts of a table that are rewritten as one, which are also its Iceberg partitions."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import Table as IcebergTable
from pyiceberg.transforms import IdentityTransform, MonthTransform

from nightaudit.tables import Table, quote

Label = str | int | None
Slice = tuple[Label, ...]
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Part:
    """One column of a slice. Its label is the value that Iceberg stores for the partition."""

    column: str
    type: str
    monthly: bool

    def label_sql(self, value: str | None = None) -> str:
        value = value or quote(self.column)
        if self.monthly:
            return f"(year({value}) - 1970) * 12 + month({value}) - 1"
        return f"date_diff('day', date '1970-01-01', {value})" if self.type == "date" else value

    def label(self, value: Any) -> Label:
        if self.monthly:
            return (value.year - 1970) * 12 + value.month - 1
        return (value - _EPOCH).days if self.type == "date" else value

    @property
    def folder_sql(self) -> str:
        """Text goes into a folder's name as hex, which every engine and file system spells alike."""
        return f"'x' || hex({quote(self.column)})" if self.type == "text" else self.label_sql()


def parts_of(table: Table) -> list[Part]:
    types = {column.name: column.type for column in table.columns}
    columns = [written.removeprefix("month(").removesuffix(")") for written in table.slice]
    return [Part(name, types[name], name != written) for name, written in zip(columns, table.slice, strict=True)]


def folder_columns(table: Table) -> dict[str, str]:
    """Engines drop the columns they partition by from the files, so they partition by copies."""
    return {f"slice{index}": part.folder_sql for index, part in enumerate(parts_of(table))}


def slice_of(path: str) -> Slice:
    """The slice that an engine wrote a file for, given its path below the folder of that write."""
    return tuple(_label(folder) for folder in re.findall(r"slice\d+=([^/]*)", path))


def _label(folder: str) -> Label:
    if folder in ("NULL", "__HIVE_DEFAULT_PARTITION__"):
        return None
    return bytes.fromhex(folder[1:]).decode() if folder.startswith("x") else int(folder)


def is_among(labels: Slice, wanted: list[Collection[Label] | None]) -> bool:
    """Whether each label is one of those wanted for its part; None wants all."""
    return all(allowed is None or label in allowed for label, allowed in zip(labels, wanted, strict=True))


def partition_spec(table: Table, schema: Schema) -> PartitionSpec:
    return PartitionSpec(
        *(
            PartitionField(
                source_id=schema.find_field(part.column).field_id,
                field_id=1000 + index,
                transform=MonthTransform() if part.monthly else IdentityTransform(),
                name=f"{part.column}_month" if part.monthly else part.column,
            )
            for index, part in enumerate(parts_of(table))
        )
    )


def slices_of(stored: IcebergTable | None) -> tuple[str, ...]:
    """The slice of a table that has no declaration among the product's."""
    if not stored:
        return ()
    named = [(stored.schema().find_column_name(each.source_id), each.transform) for each in stored.spec().fields]
    return tuple(f"month({name})" if transform == MonthTransform() else str(name) for name, transform in named)
