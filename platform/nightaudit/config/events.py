"""The [events] and [mail] sections."""

import re
from email.errors import MessageError
from email.headerregistry import Address
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from nightaudit.config.base import LOOPBACK, LocalPath, Secret, Section

GLOBAL = "GLOBAL"


def system_id(name: str) -> str:
    """An external system's code. It goes into OHIP's path and into mail subjects."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
        raise ValueError("must be 1 to 100 letters, digits, dots, hyphens or underscores")
    return name


def mail_address(text: str) -> str:
    try:
        if len(text) <= 100 and Address(addr_spec=text).domain:
            return text
    except (ValueError, IndexError, MessageError):
        pass
    raise ValueError("must be one mail address of at most 100 characters, like ops@example.com")


MailAddress = Annotated[str, AfterValidator(mail_address)]
HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
HotelId = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]


class SystemSettings(Section):
    """What Oracle's configuration table has no column for."""

    poll: bool = True
    hotels: tuple[HotelId, ...] = ()
    headers: dict[HeaderName, Secret] = Field(default={})


class EventsSettings(Section):
    database: Secret = Secret("sqlite:///events.db")
    spool: LocalPath = Path("events-spool")
    event_times: Literal["hotel", "utc"] = "hotel"
    poll_seconds: int = Field(5, ge=1, le=600)
    # OHIP allows 300. The margin covers calls that bunch up on their way there.
    polls_per_minute: float = Field(290, gt=0)
    timeout_seconds: float = Field(30, gt=0, le=600)
    retries: int = Field(3, ge=0, le=100)
    backoff_seconds: float = Field(10, ge=0, le=3600)
    lease_seconds: float = Field(30, gt=0, le=3600)
    backlog_minutes: float = Field(15, gt=0)
    refetch_seconds: int = Field(60, ge=1, le=86_400)
    systems: dict[Annotated[str, AfterValidator(system_id)], SystemSettings] = Field(default={})

    def of(self, system: str) -> SystemSettings:
        return self.systems.get(system, SystemSettings())


class MailSettings(Section):
    host: str = Field(min_length=1)
    port: int = Field(587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] | None = None
    username: str | None = None
    password: Secret | None = None
    sender: MailAddress = "nightaudit@localhost"
    failures_to: tuple[MailAddress, ...] = ()

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("username and password go together")
        if self.security == "none" and self.password and self.host not in LOOPBACK:
            raise ValueError('a password needs security = "starttls" or "tls"')
        return self

    @property
    def encryption(self) -> str:
        return self.security or ("none" if self.host in LOOPBACK else "starttls")
