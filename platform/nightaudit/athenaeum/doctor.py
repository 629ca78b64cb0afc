"""Tries the source as a sync would, and loads nothing."""

from collections.abc import Iterator

from nightaudit.athenaeum.deliveries import Feed, feeds_of, section_of
from nightaudit.athenaeum.reading import download, read_daily_file
from nightaudit.athenaeum.source import Source, open_source
from nightaudit.config.settings import Settings
from nightaudit.errors import NightauditError
from nightaudit.files import FileError


def diagnose(settings: Settings) -> Iterator[tuple[str, str | None]]:
    """What was tried, each with its remedy if it failed."""
    section = section_of(settings)
    tried = f"Athenaeum: open {section.source}"
    try:
        feeds = feeds_of(settings)
        with open_source(section) as source:
            yield tried, None
            for feed in feeds:
                yield f"Athenaeum: read {feed.hotel.id}'s newest {feed.file.section} file", _try(feed, source)
    except NightauditError as error:
        yield tried, str(error)


def _try(feed: Feed, source: Source) -> str | None:
    try:
        if not (delivered := feed.deliveries(source)):
            example = feed.path_of(feed.hotel.start_date)
            return f"No file has a name like {example}. Check athenaeum.{feed.file.section}.path."
        newest = delivered[max(delivered)]
        read_daily_file(download(source, newest, feed), newest.path, feed.file, feed.settings)
    except FileError as error:
        return str(error)
    return None
