"""Loads new, late and re-sent files over one connection. A bad file costs only its own day."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager

from nightaudit.athenaeum.deliveries import feeds_of, section_of
from nightaudit.athenaeum.loader import SOURCE, FeedLoader
from nightaudit.athenaeum.source import Source, open_source
from nightaudit.clock import Clock, DateRange
from nightaudit.config.settings import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake
from nightaudit.lake.progress import DATASETS
from nightaudit.outcome import Finding, Load


def field_count_check(dataset: str) -> str:
    return f"{dataset}_files_have_the_usual_fields"


def sync(
    settings: Settings,
    lake: Lake,
    days: DateRange | None = None,
    clock: Clock | None = None,
    progress: Callable[[str], None] = lambda _: None,
    *,
    datasets: Collection[str] = DATASETS[SOURCE],
    connect: Callable[[], AbstractContextManager[Source]] | None = None,
) -> Load:
    """Loads what is missing or changed. The files of `days`, if given, are read again in any case."""
    clock = clock or Clock()
    feeds = [feed for feed in feeds_of(settings) if feed.dataset in datasets]
    load = Load(rows={feed.table: 0 for feed in feeds})
    with lake.turn(SOURCE):
        loaders = [FeedLoader(feed, settings, lake, clock, load, progress) for feed in feeds]
        try:
            with connect() if connect else open_source(section_of(settings)) as source:
                for loader in loaders:
                    loader.survey(source, days)
                _let_uploads_settle(loaders, section_of(settings).settle_seconds, clock)
                for loader in loaders:
                    loader.load(source)
        except NightauditError as error:
            load.problems.append(str(error))
    load.findings += _field_counts(loaders)
    load.facts["files loaded"] = sum(len(loader.loaded) for loader in loaders)
    return load


def _let_uploads_settle(loaders: list[FeedLoader], seconds: float, clock: Clock) -> None:
    """Gives a file that was only just written the time to show that it is still growing."""
    written = [delivery.stamp.modified for loader in loaders for delivery in loader.wanted]
    if written:
        clock.sleep(min(seconds, max(written) + seconds - clock.now().timestamp()))


def _field_counts(loaders: list[FeedLoader]) -> Iterator[Finding]:
    for dataset, feed in {loader.feed.dataset: loader.feed for loader in loaders}.items():
        odd = [
            f"{receipt.file_name} has {receipt.field_count}"
            for loader in loaders
            if loader.feed.dataset == dataset
            for receipt in loader.recent()
            if receipt.field_count != feed.file.fields
        ]
        expected = f"Expected {feed.file.fields} fields (athenaeum.{feed.file.section}.fields)"
        detail = f"{expected}, but {', '.join(odd[:3])}." if odd else ""
        yield Finding(field_count_check(dataset), feed.table, len(odd), detail)
