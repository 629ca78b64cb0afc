"""The [guests] section."""

from typing import Literal

from pydantic import Field

from nightaudit.config.base import Section


class GuestsSettings(Section):
    shared_emails: tuple[str, ...] = Field((), repr=False)
    shared_email_domains: tuple[str, ...] = ()
    max_names_per_contact: int = Field(8, ge=1, le=100)
    max_surnames_per_contact: int = Field(3, ge=1, le=100)
    anonymisation_erases: Literal["person", "profile"] = "person"
