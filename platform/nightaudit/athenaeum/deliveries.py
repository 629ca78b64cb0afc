"""Which files the source holds, and which of them the lake already has."""

import hashlib
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime
from functools import cached_property

import pyarrow as pa

from nightaudit.athenaeum.source import Source, Stamp
from nightaudit.clock import Clock, DateRange
from nightaudit.config.athenaeum import AthenaeumSettings, DailyFile
from nightaudit.config.properties import Property
from nightaudit.config.settings import Settings
from nightaudit.errors import SettingsError
from nightaudit.files import FileError
from nightaudit.lake import Lake
from nightaudit.tables import declared

NAMESPACE = "etl_gp_raw_athenaeum"
RECEIPTS = f"{NAMESPACE}.files"


@dataclass(frozen=True)
class Delivery:
    """A day's file, as the source lists it."""

    day: date
    path: str
    stamp: Stamp


@dataclass(frozen=True)
class Receipt:
    """A day's file, as it was loaded: a row of the files table."""

    dataset: str
    property_id: str
    synced_date: date
    synced_timestamp: datetime
    file_name: str
    file_hash: str
    file_size: int
    file_modified: float
    read_as: str
    field_count: int
    row_count: int
    ends_in_line_break: bool


@dataclass(frozen=True)
class Feed:
    """One of a property's two series of daily files."""

    settings: AthenaeumSettings
    hotel: Property
    dataset: str

    @property
    def file(self) -> DailyFile:
        return self.settings.files[self.dataset]

    @property
    def table(self) -> str:
        return f"{NAMESPACE}.{self.dataset}"

    @cached_property
    def read_as(self) -> str:
        """Changes with the settings that shape the raw rows, so that a new mapping reads the files again."""
        shape = (self.settings.encoding, sorted(self.file.columns.items()))
        return hashlib.sha256(repr(shape).encode()).hexdigest()[:16]

    def days(self, clock: Clock) -> DateRange:
        """The days whose files are wanted. Today's is loaded if it is there, but is never missed."""
        return DateRange(self.hotel.start_date, clock.today(self.hotel.timezone))

    def path_of(self, day: date) -> str:
        return self._template.replace("{date}", f"{day:%Y%m%d}")

    def deliveries(self, source: Source) -> dict[date, Delivery]:
        """The files that bear a day's name. An upload under a temporary name is none of them."""
        folder, slash, name = self._template.rpartition("/")
        pattern = re.compile(r"(\d{8})".join(map(re.escape, name.split("{date}"))), re.IGNORECASE)
        try:
            listing = source.listing(folder)
        except OSError as error:
            raise FileError(
                f"Cannot list {folder} below {self.settings.source}: {error.strerror or error}. "
                f"Check athenaeum.source and athenaeum.{self.file.section}.path."
            ) from None
        oldest_first = sorted(listing.items(), key=lambda entry: entry[1].modified)
        return {
            day: Delivery(day, folder + slash + name, stamp)
            for name, stamp in oldest_first
            if (match := pattern.fullmatch(name)) and (day := _day(match[1]))
        }

    def is_news(self, delivery: Delivery, receipt: Receipt | None) -> bool:
        loaded = receipt and (Stamp(receipt.file_size, receipt.file_modified), receipt.read_as)
        return loaded != (delivery.stamp, self.read_as)

    def receipts(self, lake: Lake) -> dict[date, Receipt]:
        query = f"select * from {RECEIPTS} where dataset = ? and property_id = ?"
        rows = lake.query(query, [self.dataset, self.hotel.id]).to_pylist()
        return {row["synced_date"]: Receipt(**row) for row in rows}

    def keep_receipts(self, lake: Lake, receipts: dict[date, Receipt]) -> None:
        rows = pa.Table.from_pylist([asdict(receipt) for receipt in receipts.values()])
        lake.replace(
            declared(RECEIPTS), rows, where="dataset = ? and property_id = ?", params=[self.dataset, self.hotel.id]
        )

    @property
    def _template(self) -> str:
        return self.file.path.replace("{property}", self.hotel.id)


def section_of(settings: Settings) -> AthenaeumSettings:
    if settings.athenaeum is None:
        raise SettingsError("The settings have no [athenaeum] section.")
    return settings.athenaeum


def feeds_of(settings: Settings) -> list[Feed]:
    section, hotels = section_of(settings), settings.properties_of("athenaeum")
    if not hotels:
        raise SettingsError('[athenaeum] is set, but none of the [[properties]] has source = "athenaeum".')
    for file in section.files.values():
        if len(hotels) > 1 and "{property}" not in file.path:
            raise SettingsError(f"With several hotels, athenaeum.{file.section}.path must hold {{property}}.")
    return [Feed(section, hotel, dataset) for hotel in hotels for dataset in section.files]


def waiting(settings: Settings, lake: Lake, source: Source, clock: Clock) -> list[Delivery]:
    """The new, late and re-sent files, from listings alone."""
    found = []
    for feed in feeds_of(settings):
        days, receipts = feed.days(clock), feed.receipts(lake)
        # A sync reports a missing folder. It must not hide the files in the others.
        with suppress(FileError):
            delivered = sorted(feed.deliveries(source).items())
            found += [each for day, each in delivered if day in days and feed.is_news(each, receipts.get(day))]
    return found


def _day(digits: str) -> date | None:
    try:
        return date.fromisoformat(digits)
    except ValueError:
        return None
