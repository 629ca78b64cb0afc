"""nightaudit.toml as a whole."""

import os
import re
import tomllib
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationError, ValidationInfo, field_validator, model_validator

from nightaudit.config.analysis import AnalysisSettings
from nightaudit.config.athenaeum import AthenaeumSettings
from nightaudit.config.base import LocalPath, Section, Timezone, home_of
from nightaudit.config.events import EventsSettings, MailSettings
from nightaudit.config.guests import GuestsSettings
from nightaudit.config.hotels import HotelsSettings
from nightaudit.config.legacy import LegacySettings
from nightaudit.config.opera import OperaSettings
from nightaudit.config.properties import Property
from nightaudit.errors import SettingsError

FILE_NAME = "nightaudit.toml"
VARIABLE = "NIGHTAUDIT_CONFIG"
MAX_BYTES = 1_000_000
# The numbers and the words that each field of a cron expression may hold.
CRON_FIELDS = (
    (range(60), ""),
    (range(24), ""),
    (range(1, 32), "l"),
    (range(1, 13), "jan feb mar apr may jun jul aug sep oct nov dec"),
    (range(8), "sun mon tue wed thu fri sat"),
)


class LakeSettings(Section):
    path: LocalPath = Path("lake")
    catalog: dict[str, Any] = Field(default={}, repr=False)
    memory_limit_mb: int = Field(1500, ge=200)
    grace_hours: float = Field(24, ge=0)


class ModelsSettings(Section):
    path: LocalPath | None = None


class Settings(Section):
    start_date: date = Field(date(2025, 1, 1), ge=date(1990, 1, 1))
    timezone: Timezone = "UTC"
    schedule: str | None = None
    engine: Literal["duckdb", "spark"] = "duckdb"
    spark: dict[str, Any] = Field(default={}, repr=False)
    lake: LakeSettings
    models: ModelsSettings
    analysis: AnalysisSettings
    guests: GuestsSettings
    properties: tuple[Property, ...] = ()
    opera: OperaSettings | None = None
    athenaeum: AthenaeumSettings | None = None
    legacy: LegacySettings | None = None
    events: EventsSettings | None = None
    hotels: HotelsSettings | None = None
    mail: MailSettings | None = None

    _file: Path = PrivateAttr()

    @field_validator("schedule")
    @classmethod
    def _is_cron(cls, given: str | None) -> str | None:
        if given is not None and not (len(given.split()) == 5 and all(map(_fits, given.split(), CRON_FIELDS))):
            raise ValueError('must be a cron expression: minute, hour, day, month and weekday, like "30 5 * * *"')
        return given

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Sections with a default for every key may be left out, and a property inherits from the group."""
        given = {"lake": {}, "models": {}, "analysis": {}, "guests": {}} | given
        group = {key: given.get(key, cls.model_fields[key].default) for key in ("start_date", "timezone")}
        if isinstance(given.get("properties"), dict):
            raise ValueError("write [[properties]], with double brackets, above each hotel")
        if isinstance(listed := given.get("properties"), list):
            given["properties"] = [group | each if isinstance(each, dict) else each for each in listed]
        return given

    @model_validator(mode="after")
    def _properties_fit(self, info: ValidationInfo) -> Self:
        self._file = (info.context or {}).get("file", home_of(info) / FILE_NAME)
        if twice := [name for name, count in Counter(each.id for each in self.properties).items() if count > 1]:
            raise ValueError(f"more than one property has the id {', '.join(twice)}")
        return self

    @property
    def file(self) -> Path:
        return self._file

    @property
    def home(self) -> Path:
        return self._file.parent

    @property
    def first_day(self) -> date:
        return min([self.start_date, *(each.start_date for each in self.properties)])

    def properties_of(self, source: str) -> list[Property]:
        return [each for each in self.properties if each.source == source]


def _fits(field: str, allowed: tuple[range, str]) -> bool:
    numbers, words = allowed
    value = "|".join([*(f"0?{number}" for number in numbers), *words.split()])
    part = rf"(\*|({value})(-({value}))?)(/[1-9]\d?|#[1-5])?"
    return all(re.fullmatch(part, each) for each in field.lower().split(","))


def settings_file() -> Path:
    return Path(os.environ.get(VARIABLE) or FILE_NAME).absolute()


def load_settings(path: Path | None = None) -> Settings:
    path = (path or settings_file()).absolute()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SettingsError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise SettingsError(f"There is no {path}. Run `nightaudit init`, or set {VARIABLE}.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise SettingsError(f"Cannot read {path} as UTF-8 TOML: {error}") from None
    try:
        return Settings.model_validate(written, context={"home": path.parent, "file": path})
    except ValidationError as error:
        raise SettingsError(explain(path, error)) from None


def explain(path: Path, error: ValidationError) -> str:
    """Everything that is wrong with a file, one place to a line, without the values."""
    lines = [
        f"  {'.'.join(map(str, each['loc'])) or 'top level'}: {each['msg'].removeprefix('Value error, ')}"
        for each in error.errors()
    ]
    return "\n".join([f"{path} is not valid:", *lines])
