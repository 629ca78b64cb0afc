"""The hotels of the group."""

from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, NonNegativeInt, StringConstraints, model_validator

from nightaudit.config.base import Section, Timezone

Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]


class RoomRange(Section):
    """Rooms for sale from one day to another, both included."""

    rooms: NonNegativeInt
    start: date = Field(date.min, alias="from")
    end: date = Field(date.max, alias="to")


class Property(Section):
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
    source: Literal["opera", "athenaeum"]
    chain_id: str = "default"
    timezone: Timezone
    currency: Currency
    rooms: NonNegativeInt | tuple[RoomRange, ...]
    start_date: date
    cutoff_date: date | None = None
    night_audit: time = time(4)
    complimentary_rate_codes: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _ranges_are_in_order(self) -> Self:
        ranges = [] if isinstance(self.rooms, int) else sorted(self.rooms, key=lambda part: part.start)
        if any(part.end < part.start for part in ranges) or any(
            a.end >= b.start for a, b in pairwise(ranges)
        ):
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
