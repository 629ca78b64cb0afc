"""Finds and fetches files, on disk or on S3."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from botocore.exceptions import BotoCoreError, ClientError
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
    fetch: Callable[[], bytes] = field(compare=False, repr=False)

    @property
    def partition(self) -> dict[str, str]:
        """The columns that Spark and Hive write as folders: property_id=CTQ/part-0.parquet."""
        folders = (folder.partition("=") for folder in PurePosixPath(self.name).parent.parts)
        return {key: unquote(value) for key, _, value in folders if value not in ("", SPARK_NULL)}

    def read(self) -> bytes:
        with _naming(f"Cannot read {self.location}"):
            return self.fetch()


def list_files(location: str | Path, s3: Any = None) -> list[StoredFile]:
    """The file itself, or the data files anywhere below a folder, by name. `s3` is a boto3 client to use."""
    location = str(location)
    with _naming(f"Cannot list {location}"):
        found = _on_s3(location.rstrip("/"), s3) if location.startswith(S3) else _on_disk(Path(location).absolute())
    if found is None:
        raise FileError(f"There is no file or folder at {location}.")
    itself = [replace(file, name=PurePosixPath(file.location).name) for file in found if not file.name]
    return itself or sorted((file for file in found if _is_data(file.name)), key=lambda file: file.name)


def fingerprint(files: Iterable[StoredFile]) -> str:
    """Changes when a file is added, removed or written again. Nothing is downloaded."""
    listing = sorted((file.location, file.size, file.modified.isoformat()) for file in files)
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def _is_data(name: str) -> bool:
    hidden = any(part.startswith(NOT_DATA) for part in name.split("/"))
    return not hidden and name.lower().removesuffix(".gz").endswith(SUFFIXES)


def _on_disk(path: Path) -> list[StoredFile] | None:
    """Every file at or below a path. The one at it has no name."""
    disk, root = fs.LocalFileSystem(), path.as_posix()
    found = disk.get_file_info(root)
    if found.type == fs.FileType.NotFound:
        return None
    below = [found] if found.is_file else disk.get_file_info(fs.FileSelector(root, recursive=True))
    return [
        StoredFile(each.path, each.path[len(root) + 1 :], each.size, each.mtime, Path(each.path).read_bytes)
        for each in below
        if each.is_file
    ]


def _on_s3(location: str, s3: Any) -> list[StoredFile] | None:
    import boto3

    s3 = s3 or boto3.client("s3")
    bucket, _, prefix = location.removeprefix(S3).partition("/")

    def fetch(key: str) -> bytes:
        return s3.get_object(Bucket=bucket, Key=key)["Body"].read()

    found = []
    for page in s3.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
        for each in page.get("Contents", []):
            url = f"{S3}{bucket}/{each['Key']}"
            # A prefix also matches rooms_old/ for rooms, and the console marks a folder with an empty object.
            if f"{url}/".startswith(f"{location}/") and not url.endswith("/"):
                name = url[len(location) + 1 :]
                found.append(StoredFile(url, name, each["Size"], each["LastModified"], partial(fetch, each["Key"])))
    return found or None


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, BotoCoreError, ClientError) as error:
        raise FileError(f"{what}: {error}") from None
