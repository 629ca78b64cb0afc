"""How the report writes numbers and dates. An unknown value is a dash, never 0."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

UNKNOWN = "–"
MINUS = "−"

Number = float | Decimal | None


def number(value: Number, decimals: int = 0) -> str:
    return UNKNOWN if value is None else f"{value:z,.{decimals}f}".replace("-", MINUS)


def signed(value: Number, decimals: int = 0) -> str:
    return ("+" if value and round(float(value), decimals) > 0 else "") + number(value, decimals)


def percent(value: float | None, decimals: int = 1) -> str:
    return UNKNOWN if value is None else f"{number(100 * value, decimals)}%"


def day(value: date | None) -> str:
    return UNKNOWN if value is None else f"{value.day} {value:%b %Y}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


FILTERS: dict[str, Callable[..., Any]] = {each.__name__: each for each in (number, signed, percent, day, counted)}
