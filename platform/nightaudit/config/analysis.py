"""The [analysis] section."""

from decimal import Decimal

from pydantic import Field

from nightaudit.config.base import Location, Section
from nightaudit.config.properties import Currency


class Replacements(Section):
    """For each column, the values to replace and what to write in their place."""

    channel: dict[str, str] = Field(default={})
    source: dict[str, str] = Field(default={})
    market_segment: dict[str, str] = Field(default={})
    travel_agent: dict[str, str] = Field(default={})
    company: dict[str, str] = Field(default={})
    room_type: dict[str, str] = Field(default={})


class AnalysisSettings(Section):
    exchange_rates: Location | None = None
    rate_valid_days: int = Field(31, ge=1, le=366)
    reporting_currency: Currency | None = None
    night_audit_totals: Location | None = None
    tolerance: Decimal = Field(Decimal(1), ge=0, max_digits=18, decimal_places=4)
    rooms_tolerance: int = Field(0, ge=0)
    replacements: Replacements = Replacements()
