"""Reads every file in a folder as its own format, to see what it really holds."""

import gzip
import sqlite3
from contextlib import closing

import pyarrow.parquet as pq
from pyiceberg.avro.file import AvroFile
from pyiceberg.io.pyarrow import PyArrowFileIO


def decoded(path):
    """The bytes as they lie, which shows freed database pages too, and then the content unpacked."""
    data = path.read_bytes()
    content = None
    if data.startswith(b"PAR1"):
        content = pq.ParquetFile(path).read().to_pylist(), pq.read_metadata(path).to_dict()
    elif data.startswith(b"Obj\x01"):
        with AvroFile(PyArrowFileIO().new_input(str(path))) as records:
            content = list(records)
    elif data.startswith(b"SQLite format 3"):
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute("select name from sqlite_master where type = 'table'").fetchall()
            content = [database.execute(f'select * from "{name}"').fetchall() for (name,) in tables]
    elif data.startswith(b"\x1f\x8b"):
        content = gzip.decompress(data)
    return f"{data.decode(errors='replace')}\n{content!r}".lower()


def holding(folder, details):
    """For each detail that is anywhere below the folder, the files that have it."""
    found = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            content = decoded(path)
            for detail in details:
                if detail.lower() in content:
                    found.setdefault(detail, []).append(str(path.relative_to(folder)))
    return found
