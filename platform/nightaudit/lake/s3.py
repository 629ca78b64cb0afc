"""S3 for DuckDB, through pyarrow: it needs no downloaded extension, and uses the catalog's credentials."""

from typing import Any, Self

from fsspec.implementations.arrow import ArrowFSWrapper
from pyiceberg.catalog import Catalog
from pyiceberg.io.pyarrow import PyArrowFileIO


class TableFiles(ArrowFSWrapper):
    protocol = "s3"
    root_marker = ""

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        return cls(PyArrowFileIO(catalog.properties).fs_by_scheme("s3", None), skip_instance_cache=True)

    def mkdir(self, path: str, create_parents: bool = True, **kwargs: Any) -> None:
        """S3 has no folders, and markers for them would never be swept."""

    def ls(self, path: str, detail: bool = False, **kwargs: Any) -> list[Any]:
        """DuckDB lists a folder before it writes there."""
        return super().ls(path, detail, **kwargs) if self.exists(path) else []
