"""The [legacy] section."""

from nightaudit.config.base import Location, Section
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
