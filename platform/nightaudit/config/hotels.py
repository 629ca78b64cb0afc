"""The [hotels] section."""

from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PositiveInt, StringConstraints, field_validator, model_validator

from nightaudit.config.base import Location, Section, nearest
from nightaudit.config.spelling import Encoding

REQUIRED_COLUMNS = ("provider", "provider_hotel_id", "name")
OPTIONAL_COLUMNS = (
    "address", "city", "postal_code", "country_code", "latitude", "longitude", "phone", "chain", "is_active",
)  # fmt: skip

Provider = str | int  # a name, or a number from provider_ids
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
TimeOfDay = Annotated[str, StringConstraints(pattern=r"^(([01]\d|2[0-3]):[0-5]\d|24:00)$")]


class Processor(Section):
    enabled: bool = True
    batch_size: PositiveInt | None = None  # hotels to a commit; by default all of them


class Slot(Section):
    """From `start` until just before `end`, on each of the days."""

    days: tuple[Day, ...] = DAYS[:5]
    start: TimeOfDay = "00:00"
    end: TimeOfDay = "24:00"

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end <= self.start:
            raise ValueError("end must be after start; write a slot that passes midnight as two")
        return self

    def __contains__(self, local: datetime) -> bool:
        return DAYS[local.weekday()] in self.days and self.start <= f"{local:%H:%M}" < self.end


class HotelsSettings(Section):
    source: Location
    columns: dict[str, str] = Field(default_factory=dict)
    encoding: Encoding = "utf-8"
    complete_feeds: tuple[str, ...] = ()
    max_retired_share: float = Field(0.2, ge=0, le=1)

    provider_ids: dict[str, int] = Field(default_factory=dict)
    base_provider: Provider | None = None
    never_match: tuple[Provider, ...] = ()
    only_providers: tuple[Provider, ...] = ()
    any_chain_code: str | int = "1034"

    new: Processor = Processor()
    updated: Processor = Processor()
    inactive: Processor = Processor()
    archive_months: PositiveInt = 12

    interval_hours: Literal[1, 2, 3, 4, 6, 8, 12, 24] = 4
    slots: tuple[Slot, ...] = (Slot(end="03:00"), Slot(start="05:00"))

    @field_validator("columns")
    @classmethod
    def _maps_feed_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        known = [*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS]
        if unknown := [name for name in columns if name not in known]:
            raise ValueError(f"a feed has no column {unknown[0]!r}{nearest(unknown[0], known)}")
        return columns

    @field_validator("provider_ids")
    @classmethod
    def _numbers_are_distinct(cls, numbers: dict[str, int]) -> dict[str, int]:
        if len(set(numbers.values())) < len(numbers):
            raise ValueError("two providers have the same number")
        return numbers
