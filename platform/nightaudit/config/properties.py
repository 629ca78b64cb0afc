"""The hotels of the group."""

from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Discriminator, Field, StringConstraints, Tag, field_validator, model_validator

from nightaudit.config.base import Section, Timezone

Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]
RoomCount = Annotated[int, Field(ge=0, le=1_000_000, strict=True)]


class RoomRange(Section):
    """Rooms for sale from one day to another, both included."""

    rooms: RoomCount
    start: date = Field(date.min, alias="from")
    end: date = Field(date.max, alias="to")


# Told apart first, so that an error is about the form that was written and not about both.
Rooms = Annotated[
    Annotated[RoomCount, Tag("number")] | Annotated[tuple[RoomRange, ...], Tag("ranges")],
    Discriminator(lambda given: "ranges" if isinstance(given, list | tuple) else "number"),
]


class Property(Section):
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
    source: Literal["opera", "athenaeum"]
    chain_id: str = "default"
    timezone: Timezone
    currency: Currency
    rooms: Rooms
    start_date: date = Field(ge=date(1990, 1, 1))
    cutoff_date: date | None = None
    night_audit: time = time(4)
    complimentary_rate_codes: tuple[str, ...] = ()

    @field_validator("night_audit")
    @classmethod
    def _is_a_local_time(cls, given: time) -> time:
        # pydantic reads a bare number as seconds after midnight in UTC.
        if given.tzinfo:
            raise ValueError("must be the hotel's own time without a zone, like 04:00:00")
        return given

    @model_validator(mode="after")
    def _ranges_are_in_order(self) -> Self:
        ranges = [] if isinstance(self.rooms, int) else sorted(self.rooms, key=lambda part: part.start)
        if any(part.end < part.start for part in ranges) or any(a.end >= b.start for a, b in pairwise(ranges)):
            raise ValueError("each range of rooms must end on or after its start, and before the next begins")
        return self

    def rooms_on(self, day: date) -> int:
        """Rooms for sale; none on a day that no range covers."""
        if isinstance(self.rooms, int):
            return self.rooms
        return sum(part.rooms for part in self.rooms if part.start <= day <= part.end)

    def business_date(self, now: datetime) -> date:
        """The day that is open. It rolls at the night audit, which may come before midnight or after."""
        local = now.astimezone(ZoneInfo(self.timezone))
        audits_ahead = int(local.time() < self.night_audit)
        return local.date() + timedelta(days=int(self.night_audit >= time(12)) - audits_ahead)

    def last_closed_day(self, now: datetime) -> date:
        return self.business_date(now) - timedelta(days=1)
