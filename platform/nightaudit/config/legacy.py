"""The [legacy] section."""

from typing import Self

from pydantic import model_validator

from nightaudit.config.base import Location, Section, nearest
from nightaudit.config.spelling import Spelling

DATASETS = ("reservations", "rooms", "guests", "id_mapping")


class Headers(Section):
    """For each kind of file, our name of a column and the header that the export gives it."""

    reservations: dict[str, str] = {}
    rooms: dict[str, str] = {}
    guests: dict[str, str] = {}
    id_mapping: dict[str, str] = {}


class LegacySettings(Spelling):
    reservations: Location
    rooms: Location
    guests: Location | None = None
    id_mapping: Location | None = None
    columns: Headers = Headers()
    values: dict[str, dict[str, str]] = {}
    removed_files: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _columns_exist(self) -> Self:
        if self.values or self.columns != Headers():
            from nightaudit.tables import declared

            known = {dataset: declared(f"legacy.{dataset}").column_names for dataset in DATASETS}
            for dataset, names in known.items():
                _refuse_unknown(f"columns.{dataset}", getattr(self.columns, dataset), names)
            _refuse_unknown("values", self.values, [name for names in known.values() for name in names])
        return self


def _refuse_unknown(setting: str, given: dict, known: list[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"{setting}: there is no column {name!r}{nearest(name, known)}")
