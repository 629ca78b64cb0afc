"""The [opera] section."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from nightaudit.config.base import Secret, Section, WebUrl

Status = Literal["confirmed", "checked_in", "checked_out", "cancelled", "no_show", "waitlist"]


class OperaSettings(Section):
    gateway_url: WebUrl
    app_key: Secret
    client_id: Secret
    client_secret: Secret
    enterprise_id: Annotated[str, StringConstraints(pattern=r"^[A-Z0-9]{1,8}$")] | None = None
    scope: str = "urn:opc:hgbu:ws:__myscopes__"
    username: Secret | None = None
    password: Secret | None = None

    requests_per_second: float = Field(25, gt=0)
    workers: int = Field(10, ge=1, le=100)
    timeout_seconds: float = Field(60, gt=0, le=3600)
    attempts: int = Field(5, ge=1, le=20)
    retry_wait_seconds: float = Field(1, ge=0, le=60)

    look_back_days: int = Field(35, ge=1, le=3660)
    profile_refresh_days: int = Field(30, ge=1, le=3660)
    statuses: dict[str, Status] = Field(default_factory=dict)

    bulk_external_system: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")] | None = None
    bulk_poll_seconds: float = Field(60, gt=0, le=600)

    @model_validator(mode="after")
    def _names_one_grant(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("the password grant needs both username and password")
        if self.username is None and self.enterprise_id is None:
            raise ValueError("enterprise_id is missing (or, in an older environment, username and password)")
        return self
