"""A table's data files: listing them, having an engine write new ones, committing and sweeping."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

import pyarrow.parquet as pq
from pyarrow.fs import FileSelector, FileSystem, FileType
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import Table as IcebergTable
from pyiceberg.typedef import Record

from nightaudit.errors import NightauditError
from nightaudit.lake.engine import Engine
from nightaudit.lake.slices import Slice, folder_columns, slice_of
from nightaudit.tables import Table, quote


@dataclass(frozen=True)
class File:
    path: str
    slice: Slice = field(compare=False)
    entry: DataFile = field(compare=False, repr=False)

    @property
    def rows(self) -> int:
        return self.entry.record_count


def paths(files: Iterable[File]) -> list[str]:
    return sorted(file.path.removeprefix("file://") for file in files)


def row_count(files: Iterable[File]) -> int:
    return sum(file.rows for file in files)


def files_of(stored: IcebergTable | None, version: int | None = None) -> set[File]:
    """The files of a snapshot, by default the current one."""
    snapshot = stored and (stored.snapshot_by_id(version) if version else stored.current_snapshot())
    if not stored or not snapshot:
        return set()
    entries = [
        entry.data_file
        for manifest in snapshot.manifests(stored.io)
        if manifest.has_added_files() or manifest.has_existing_files()
        for entry in manifest.fetch_manifest_entry(stored.io)
    ]
    if any(entry.content != DataFileContent.DATA for entry in entries):
        raise NightauditError(
            f"Another tool left delete files in {'.'.join(stored.name())}. Have it compact the table, or roll back."
        )
    return {File(entry.file_path, _labels(entry.partition), entry) for entry in entries}


def _labels(partition: Record) -> Slice:
    return tuple(partition[index] for index in range(len(partition)))


def locate(stored: IcebergTable, location: str) -> tuple[FileSystem, str]:
    """The file system that holds a location, with the catalog's credentials, and the path on it."""
    io: Any = stored.io
    scheme, netloc, path = PyArrowFileIO.parse_location(location, io.properties)
    return io.fs_by_scheme(scheme, netloc), path


def cast_to(table: Table, relation: str) -> str:
    casts = (f"cast({quote(each.name)} as {each.sql_type}) as {quote(each.name)}" for each in table.columns)
    return f"select {', '.join(casts)} from {relation}"


def write(engine: Engine, stored: IcebergTable, table: Table, sql: str) -> set[File]:
    """Writes a query's rows beside the table's files. Nobody sees them until they are committed."""
    folder = f"{stored.location()}/data/{uuid4().hex}"
    filesystem, root = locate(stored, folder)
    if filesystem.type_name == "local":
        filesystem.create_dir(root.rpartition("/")[0])
    by = folder_columns(table)
    columns = ", ".join(["*", *(f"{value} as {name}" for name, value in by.items())])
    typed = cast_to(table, f"({sql}) as given")
    engine.write(f"select {columns} from ({typed}) as typed", folder.removeprefix("file://"), list(by))

    written = set()
    for found in filesystem.get_file_info(FileSelector(root, recursive=True, allow_not_found=True)):
        if found.type == FileType.File and found.extension == "parquet":
            below = found.path.removeprefix(root)
            rows = pq.read_metadata(found.path, filesystem=filesystem).num_rows
            written.add(_describe(stored, folder + below, slice_of(below), rows, found.size))
    return {file for file in written if file.rows}


def _describe(stored: IcebergTable, path: str, labels: Sequence[Any], rows: int, size: int) -> File:
    entry = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=path,
        file_format=FileFormat.PARQUET,
        partition=Record(*labels),
        record_count=rows,
        file_size_in_bytes=size,
    )
    entry.spec_id = stored.metadata.default_spec_id
    return File(path, tuple(labels), entry)


def commit(
    stored: IcebergTable,
    add: Collection[File],
    remove: Collection[File],
    properties: Mapping[str, str] | None = None,
) -> None:
    """One snapshot, so that no reader sees the removal without the addition. No change makes no snapshot."""
    with stored.transaction() as transaction:
        if add or remove:
            update = transaction.update_snapshot()
            with update.overwrite() if remove else update.merge_append() as snapshot:
                for file in remove:
                    snapshot.delete_data_file(file.entry)
                for file in add:
                    snapshot.append_data_file(file.entry)
        if changed := dict((properties or {}).items() - stored.properties.items()):
            transaction.set_properties(changed)


def sweep(stored: IcebergTable, keep: set[str], before: datetime | None) -> int:
    """Deletes the other files in the table's folders, if they were written before the time given."""
    filesystem, root = locate(stored, stored.location())
    kept = {root + path.removeprefix(stored.location()) for path in keep}
    found = [
        each
        for folder in ("data", "metadata")
        for each in filesystem.get_file_info(FileSelector(f"{root}/{folder}", recursive=True, allow_not_found=True))
    ]
    present = {each.path for each in found if each.type == FileType.File}
    unused = {each.path for each in found if not before or each.mtime < before} & (present - kept)
    for path in unused:
        filesystem.delete_file(path)
    in_use = {path[:end] for path in present - unused for end, letter in enumerate(path) if letter == "/"}
    for folder in sorted({each.path for each in found} - present - in_use, reverse=True):
        filesystem.delete_dir(folder)
    return len(unused)
