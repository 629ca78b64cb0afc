"""The [analysis] section."""

from collections.abc import Iterable
from decimal import Decimal
from typing import ClassVar

from pydantic import Field

from nightaudit.config.base import Location, Section
from nightaudit.config.properties import Currency, Property
from nightaudit.config.spelling import Spelling


class Replacements(Section):
    """For each column, the values to replace and what to write in their place."""

    channel: dict[str, str] = Field(default={})
    source: dict[str, str] = Field(default={})
    market_segment: dict[str, str] = Field(default={})
    travel_agent: dict[str, str] = Field(default={})
    company: dict[str, str] = Field(default={})
    room_type: dict[str, str] = Field(default={})


class AnalysisSettings(Spelling):
    # The columns of reports.daily_performance that a night-audit file may give.
    MEASURES: ClassVar = (
        "rooms_occupied",
        "rooms_sold",
        "room_revenue",
        "fnb_revenue",
        "other_revenue",
        "total_revenue",
    )

    exchange_rates: Location | None = None
    rate_valid_days: int = Field(31, ge=1, le=3660)
    reporting_currency: Currency | None = None
    night_audit_totals: Location | None = None
    tolerance: Decimal = Field(Decimal(1), ge=0, max_digits=18, decimal_places=4)
    rooms_tolerance: int = Field(0, ge=0)
    columns: dict[str, str] = Field(default={})
    replacements: Replacements = Replacements()

    def group_currency(self, properties: Iterable[Property]) -> str | None:
        """The reporting currency, or else the one that all the properties share."""
        currencies = {each.currency for each in properties}
        return self.reporting_currency or (currencies.pop() if len(currencies) == 1 else None)
