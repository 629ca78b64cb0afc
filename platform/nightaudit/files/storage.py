"""Finds and fetches files, on disk or on S3."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pyarrow import fs

from nightaudit.files.layout import FileError

S3 = "s3://"
SUFFIXES = (".csv", ".tsv", ".psv", ".txt", ".parquet", ".pq")
# Hidden files, Spark's _SUCCESS and _temporary, and the lock file of a sheet that is open in Excel.
NOT_DATA = (".", "_", "~$")
SPARK_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class StoredFile:
    """`name` is the path below the folder that was listed."""

    location: str
    name: str
    size: int
    modified: datetime
    filesystem: fs.FileSystem = field(compare=False, repr=False)

    @property
    def partition(self) -> dict[str, str]:
        """The columns that Spark and Hive write as folders: property_id=CTQ/part-0.parquet."""
        folders = (folder.partition("=") for folder in PurePosixPath(self.name).parent.parts)
        return {key: unquote(value) for key, _, value in folders if value not in ("", SPARK_NULL)}

    def read(self) -> bytes:
        try:
            with self.filesystem.open_input_file(self.location.removeprefix(S3)) as stream:
                return stream.read()
        except OSError as error:
            raise FileError(f"Cannot read {self.location}: {error}") from None


def list_files(location: str | Path) -> list[StoredFile]:
    """The file itself, or the data files anywhere below a folder, by name."""
    location = str(location)
    scheme = S3 if location.startswith(S3) else ""
    filesystem = _s3() if scheme else fs.LocalFileSystem()
    path = location.removeprefix(S3).rstrip("/") if scheme else Path(location).absolute().as_posix()
    try:
        found = filesystem.get_file_info(path)
        if found.type == fs.FileType.NotFound:
            raise FileError(f"There is no file or folder at {location}.")
        below = [] if found.is_file else filesystem.get_file_info(fs.FileSelector(path, recursive=True))
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot list {location}: {error}") from None
    named = {info.path.removeprefix(path).lstrip("/"): info for info in below if info.is_file}
    wanted = {found.base_name: found} if found.is_file else {k: v for k, v in named.items() if _is_data(k)}
    return [
        StoredFile(scheme + info.path, name, info.size, info.mtime, filesystem) for name, info in sorted(wanted.items())
    ]


def fingerprint(files: Iterable[StoredFile]) -> str:
    """Changes when a file is added, removed or written again. Nothing is downloaded."""
    listing = sorted((file.location, file.size, file.modified.isoformat()) for file in files)
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def _is_data(name: str) -> bool:
    hidden = any(part.startswith(NOT_DATA) for part in name.split("/"))
    return not hidden and name.lower().removesuffix(".gz").endswith(SUFFIXES)


def _s3() -> fs.S3FileSystem:
    # Without a region, Arrow asks the instance metadata service for one.
    return fs.S3FileSystem(
        region=os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1",
        endpoint_override=os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"),
        connect_timeout=10,
        request_timeout=60,
    )
