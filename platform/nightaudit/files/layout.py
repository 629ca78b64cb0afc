"""What a caller expects of a file, and what it gets back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from nightaudit.errors import NightauditError

MEGABYTE = 2**20
MAX_COLUMNS = 1_000
LINE = "file_line"
SET_ASIDE = pa.schema({LINE: pa.int64(), "reason": pa.string(), "text": pa.string()})


class FileError(NightauditError):
    """A whole file cannot be read. The message never quotes a row: rows hold guests' details."""


@dataclass(frozen=True)
class Sheet:
    """A file's rows as text, and those that could not be split into its columns."""

    name: str
    header: Sequence[str]
    found: frozenset[str]
    rows: pa.Table
    set_aside: pa.Table


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The columns to look for. `headers` maps our name for a column to the one that the file uses.

    `ids` names the columns by which rows are matched with those of other files.
    """

    required: Sequence[str]
    optional: Sequence[str] = ()
    ids: Sequence[str] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    setting: str = ""
    encoding: str = "utf-8"
    encoding_setting: str = ""
    keep_others: bool = False
    max_bytes: int = 512 * MEGABYTE
    max_field: int = 10_000

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.required, *self.optional]))

    def column_for(self, heading: str) -> str | None:
        return self._by_heading.get(plain(heading))

    def name_columns(self, header: Sequence[str], file: str) -> list[str]:
        """A distinct name for each heading: ours if we know it, else the heading in lower case."""
        if len(header) > MAX_COLUMNS:
            raise FileError(f"{file} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
        known = [self.column_for(heading) for heading in header]
        if missing := [column for column in self.required if column not in known]:
            raise FileError(f"{file} {self._lacks(missing)}")
        if repeated := [column for column in self.columns if known.count(column) > 1]:
            raise FileError(f"{file} has more than one column {self._heading(repeated[0])}. Keep only one.")
        names, taken = [], {LINE, *self.columns}
        for position, (heading, column) in enumerate(zip(header, known, strict=True), start=1):
            name = column or heading.strip().lower() or f"column_{position}"
            while not column and name in taken:
                name += f"_{position}"
            names.append(name)
            taken.add(name)
        return names

    def check_size(self, size: int, file: str) -> None:
        if size > self.max_bytes:
            raise FileError(f"{file} is larger than the limit of {self.max_bytes / MEGABYTE:g} MB a file.")

    @cached_property
    def _by_heading(self) -> dict[str, str]:
        # Mapped columns come last, so that one may take a heading that is another column's own name.
        mapped_last = sorted(self.columns, key=lambda column: self._heading(column) != column)
        return {plain(self._heading(column)): column for column in mapped_last}

    def _heading(self, column: str) -> str:
        return next((theirs for ours, theirs in self.headers.items() if plain(ours) == plain(column)), column)

    def _lacks(self, missing: list[str]) -> str:
        problem = f"has no column {', '.join(map(self._heading, missing))}."
        if not self.setting:
            return problem
        return f'{problem} If it has another name, set {self.setting}.{missing[0]} = "its header".'


def plain(heading: str) -> str:
    """A heading without what people vary freely: case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading.casefold())
