"""Tries the legacy export without loading it."""

from collections.abc import Iterator

from nightaudit.config import Settings
from nightaudit.files import FileError, read_file
from nightaudit.legacy.export import datasets


def diagnose(settings: Settings) -> Iterator[tuple[str, str | None]]:
    has_cutoff = any(each.cutoff_date for each in settings.properties)
    yield "Legacy cutoff", None if has_cutoff else "Give each property that changed systems its cutoff_date."
    for dataset in datasets(settings):
        if dataset.location:
            try:
                read_file(min(dataset.files, key=lambda file: file.size), dataset.layout)
                remedy = None
            except FileError as error:
                remedy = str(error)
            yield f"Legacy {dataset.name} at {dataset.location}", remedy
