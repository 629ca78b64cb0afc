"""The [athenaeum] section, and the columns of the two daily files."""

import re
from typing import Annotated, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationInfo, field_validator, model_validator

from nightaudit.config.base import LocalPath, Secret, Section, home_of, nearest
from nightaudit.config.spelling import Spelling

SFTP = "sftp://"
HOST_KEY = re.compile(r"(?:ssh|ecdsa)-[\w-]+ AAAA[A-Za-z0-9+/]+=*")

Status = Literal["confirmed", "checked_in", "checked_out", "cancelled", "no_show", "waitlist"]
# An adjustment is room revenue too, but only a room charge ends a night's forecast.
Kind = Literal["room", "adjustment", "fnb", "other", "not_revenue"]

STATUSES: dict[str, Status] = {
    "CONFIRMED": "confirmed",
    "CHKIN": "checked_in",
    "INHOUSE": "checked_in",
    "CHKOUT": "checked_out",
    "CANCELED": "cancelled",
    "CANCELLED": "cancelled",
    "NOSHOW": "no_show",
    "WAITLIST": "waitlist",
}
TRANSACTION_TYPES: dict[str, Kind] = {
    "ROOM": "room",
    "ADJUSTMENT": "adjustment",
    "F&B": "fnb",
    "OTHER": "other",
    "TAX": "not_revenue",
    "PAYMENT": "not_revenue",
}


class DailyFile(Section):
    """Where one of the daily files lies, and what its columns are called."""

    section: ClassVar[str]
    required: ClassVar[tuple[str, ...]]
    optional: ClassVar[tuple[str, ...]]
    ids: ClassVar[tuple[str, ...]]
    dates: ClassVar[tuple[str, ...]]
    amounts: ClassVar[tuple[str, ...]] = ()

    path: str
    fields: int
    columns: dict[str, str] = {}

    @field_validator("path")
    @classmethod
    def _names_a_day(cls, path: str) -> str:
        if path.count("{date}") != 1 or "{date}" not in path.rpartition("/")[2]:
            raise ValueError("must hold {date} once, in the file's name")
        return path

    @field_validator("columns")
    @classmethod
    def _maps_our_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        known = [*cls.required, *cls.optional]
        for name in columns:
            if name.upper() not in known:
                raise ValueError(f"unknown column {name!r}{nearest(name.upper(), known)}")
        return {name.upper(): header for name, header in columns.items()}


class BookingsFile(DailyFile):
    section = "bookings"
    required = ("CONFIRMATIONNUMBER", "STATUSCODE", "ARRIVALDATE", "DEPARTUREDATE", "RESVDATE", "UPDATEDON")
    optional = (
        *("PROFILEID", "NATIONALITY", "VIPLEVEL", "ADDRESS", "CITY", "STATE", "POSTALCODE", "COUNTRY"),
        *("PHONETYPE", "PHONENUMBER", "MOBILECOUNTRYCODE", "MOBILENUMBER", "EMAILTYPE", "EMAILADD"),
        *("THIRDPARTYCONF", "COMPANYNAME", "TANAME1", "MARKETSEGMENT", "GROUPNAME", "ADULTS", "CHILDREN"),
        *("NUMBEROFROOMS", "SHAREID", "ROOMTYPE"),
    )
    ids = ("CONFIRMATIONNUMBER", "PROFILEID", "SHAREID")
    dates = ("ARRIVALDATE", "DEPARTUREDATE", "RESVDATE", "UPDATEDON")

    path: str = "{property}/{property}dailyBookings/{property}_dailyBookings_{date}.csv"
    fields: int = 48


class RevenueFile(DailyFile):
    section = "revenue"
    required = ("TRANSACTIONID", "CONFIRMATIONNUMBER", "BUSINESSDATE", "TRANSACTIONTYPE", "NETAMOUNT")
    optional = (
        *("ISFUTURE", "PROFILEID", "FIRSTNAME", "LASTNAME"),
        *("ROOMNUMBER", "ROOMTYPE", "RATECODE", "SOURCECODE", "CHANNEL"),
    )
    ids = ("TRANSACTIONID", "CONFIRMATIONNUMBER", "PROFILEID")
    dates = ("BUSINESSDATE",)
    amounts = ("NETAMOUNT",)

    path: str = "{property}/{property}dailyRevenue/{property}_dailyRevenue_{date}.csv"
    fields: int = 42


class AthenaeumSettings(Spelling):
    source: str
    host_key: str | None = None
    password: Secret | None = None
    private_key: LocalPath | None = None
    passphrase: Secret | None = None
    timeout_seconds: float = Field(30, gt=0, le=3600)
    concurrent_reads: int = Field(128, ge=0)

    bookings: BookingsFile = BookingsFile()
    revenue: RevenueFile = RevenueFile()
    max_file_mb: int = Field(100, ge=1, le=1000)
    settle_seconds: float = Field(5, ge=0, le=3600)
    due_after_hours: float = Field(4, ge=0, le=24 * 366)
    poll_minutes: int = Field(5, ge=1)

    statuses: dict[str, Status] = {}
    transaction_types: dict[str, Kind] = {}
    pseudo_room_types: tuple[Annotated[str, Field(min_length=1)], ...] = ("PM",)

    @field_validator("source")
    @classmethod
    def _is_a_server_or_a_folder(cls, source: str, info: ValidationInfo) -> str:
        if "://" not in source:
            return str(home_of(info) / source)
        parts = urlsplit(source)
        if parts.password is not None:
            raise ValueError("must not hold the password: that goes in `password`")
        if not (source.startswith(SFTP) and parts.username and parts.hostname and parts.port != 0):
            raise ValueError("must be a folder, or look like sftp://user@host/folder")
        return source

    @field_validator("host_key")
    @classmethod
    def _is_a_public_key(cls, line: str | None) -> str | None:
        if line is None:
            return None
        if not (key := HOST_KEY.search(line)):
            raise ValueError('must look like "ssh-ed25519 AAAA...". Leave it out to be shown the one offered')
        return key[0]

    @field_validator("statuses", "transaction_types")
    @classmethod
    def _adds_to_the_defaults(cls, given: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        defaults = STATUSES if info.field_name == "statuses" else TRANSACTION_TYPES
        return {**defaults, **{code.strip().upper(): meaning for code, meaning in given.items()}}

    @model_validator(mode="after")
    def _can_log_in(self) -> Self:
        if self.is_remote and (self.password is None) == (self.private_key is None):
            raise ValueError("an SFTP source needs either `password` or `private_key`")
        return self

    @property
    def is_remote(self) -> bool:
        return self.source.startswith(SFTP)

    @property
    def files(self) -> dict[str, DailyFile]:
        """The daily files, by the name of the raw table that each fills."""
        return {"reservations": self.bookings, "revenues": self.revenue}
