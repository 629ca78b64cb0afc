"""Checks that the feeds can be reached and read."""

from collections.abc import Iterator

from nightaudit.config import Settings
from nightaudit.files import FileError, list_files, read_file
from nightaudit.hotels.feeds import layout_of


def diagnose(settings: Settings) -> Iterator[tuple[str, str | None]]:
    assert settings.hotels
    tried = f"Hotel feeds in {settings.hotels.source}"
    try:
        files = list_files(settings.hotels.source)
        if files:
            read_file(max(files, key=lambda file: file.modified), layout_of(settings.hotels))
    except FileError as error:
        yield tried, str(error)
    else:
        yield tried, None if files else "Put the providers' CSV or Parquet files there, or correct hotels.source."
