"""The Iceberg lake. pyiceberg plans and commits files; an engine reads and writes them."""

from nightaudit.lake.store import Lake

__all__ = ["Lake"]
