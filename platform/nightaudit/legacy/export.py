"""The four kinds of file in a legacy export, and where the settings say they are."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nightaudit.config import Settings
from nightaudit.config.base import nearest
from nightaudit.config.legacy import DATASETS, LegacySettings
from nightaudit.errors import SettingsError
from nightaudit.files import FileError, Layout, StoredFile, fingerprint, list_files
from nightaudit.tables import Table, declared

IDS = ("res_id_og", "opera_res_id", "guest_id_og", "confirmation_number")
REQUIRED = {
    "reservations": ("property_id", "res_id_og", "status", "booking_date", "check_in_date", "check_out_date"),
    "rooms": ("property_id", "res_id_og", "room_stay_date"),
    "guests": ("guest_id_og",),
    "id_mapping": ("property_id", "opera_res_id", "res_id_og"),
}


@dataclass(frozen=True)
class Dataset:
    """The files of one kind. One that the settings leave out has none."""

    name: str
    settings: Settings
    legacy: LegacySettings
    s3: Any = None

    @property
    def table(self) -> Table:
        return declared(f"legacy.{self.name}")

    @property
    def location(self) -> str | None:
        return getattr(self.legacy, self.name)

    @cached_property
    def layout(self) -> Layout:
        return Layout(
            required=REQUIRED[self.name],
            optional=self.table.column_names,
            ids=[name for name in self.table.column_names if name in IDS],
            headers=getattr(self.legacy.columns, self.name),
            setting=f"legacy.columns.{self.name}",
            encoding=self.legacy.encoding,
            encoding_setting="legacy.encoding",
        )

    @cached_property
    def files(self) -> list[StoredFile]:
        if not self.location:
            return []
        if not (found := list_files(self.location, self.s3)):
            raise FileError(f"There is no CSV or Parquet file in {self.location} (legacy.{self.name}).")
        return found

    @property
    def fingerprint(self) -> str:
        """Changes with the files, and with anything that would make us read them differently."""
        legacy = self.legacy
        properties = [
            (each.id, each.timezone, each.currency, bool(each.cutoff_date)) for each in self.settings.properties
        ]
        spelling = legacy.encoding, legacy.day_first, legacy.decimal_mark, self.settings.timezone
        reading = self.table, self.layout.headers, legacy.values, spelling, properties
        return hashlib.sha256(repr((fingerprint(self.files), reading)).encode()).hexdigest()


def datasets(settings: Settings, s3: Any = None) -> list[Dataset]:
    if not settings.legacy:
        raise SettingsError("The settings have no [legacy] section.")
    export = [Dataset(name, settings, settings.legacy, s3) for name in DATASETS]
    for dataset in export:
        _refuse_unknown(f"columns.{dataset.name}", dataset.layout.headers, dataset.table.column_names)
    _refuse_unknown("values", settings.legacy.values, [name for each in export for name in each.table.column_names])
    return export


def _refuse_unknown(setting: str, given: Iterable[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise SettingsError(f"legacy.{setting}: there is no column {name!r}{nearest(name, known)}")
