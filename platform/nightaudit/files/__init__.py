"""The one reader of users' files: delimited text and Parquet, on disk or S3."""

from nightaudit.files import parsing
from nightaudit.files.conventions import check_date_order, check_decimal_mark
from nightaudit.files.layout import FileError, Layout, Sheet
from nightaudit.files.reader import read_bytes, read_file
from nightaudit.files.storage import StoredFile, fingerprint, list_files

__all__ = [
    "FileError",
    "Layout",
    "Sheet",
    "StoredFile",
    "check_date_order",
    "check_decimal_mark",
    "fingerprint",
    "list_files",
    "parsing",
    "read_bytes",
    "read_file",
]
