"""Email addresses and phone numbers in one spelling, or None for those that identify nobody."""

import re
from typing import NamedTuple

import phonenumbers
from email_validator import EmailNotValidError, validate_email

from nightaudit.config.guests import GuestsSettings

MAX_LENGTH = 254

# Booking sites hide the guest's address behind one of their own.
RELAY_DOMAINS = (
    "agoda-messaging.com",
    "airbnb.com",
    "booking.com",
    "expediapartnercentral.com",
    "guest.ctrip.com",
    "guest.trip.com",
    "messages.homeaway.com",
)
# A desk's mailbox, or what a receptionist types to get past a required field.
NOBODYS_MAILBOX = re.compile(
    r"(admin|bookings?|concierge|declined|dummy|front.?(desk|office)|groups|guest|info|n.?a|no|no.?e?mail"
    r"|no.?reply|nobody|none|office|reception|refused|reservas|reservations?|sales|test|travel|unknown|x+)\d*"
)
NOT_DIALLED = re.compile(r"\D")
COUNTING = ("0123456789" * 2, "9876543210" * 2)


class Phone(NamedTuple):
    number: str
    is_mobile: bool


def normal_email(text: str, settings: GuestsSettings) -> str | None:
    if len(text) > MAX_LENGTH:
        return None
    try:
        # No DNS is asked; test_environment only admits the .test domain, which sample data uses.
        address = validate_email(
            text.strip(), check_deliverability=False, test_environment=True, allow_display_name=True
        ).normalized.lower()
    except EmailNotValidError:
        return None
    mailbox, _, domain = address.rpartition("@")
    shared_domains = (*RELAY_DOMAINS, *settings.shared_email_domains)
    if (
        NOBODYS_MAILBOX.fullmatch(mailbox)
        or address in map(str.lower, settings.shared_emails)
        or f".{domain}".endswith(tuple(f".{each.lower()}" for each in shared_domains))
    ):
        return None
    return address


def normal_phone(text: str, country: str | None) -> Phone | None:
    """The number without its country code, which is often left out where the guest's country is not known."""
    if len(text) > MAX_LENGTH:
        return None
    digits = NOT_DIALLED.sub("", text)
    parsed = _parse(text, country)
    if parsed is None and digits.startswith("00"):
        parsed = _parse(f"+{digits[2:]}", None)
    elif parsed is None:
        parsed = _parse(f"+{digits}", None, only_valid=True)
    number = str(parsed.national_number) if parsed else digits.lstrip("0")
    if len(number) < 7 or len(set(number[-7:])) <= 1 or len(set(number)) <= 2 or _counts(number):
        return None
    is_mobile = parsed is not None and phonenumbers.number_type(parsed) == phonenumbers.PhoneNumberType.MOBILE
    return Phone(number, is_mobile)


def _parse(text: str, country: str | None, only_valid: bool = False) -> phonenumbers.PhoneNumber | None:
    try:
        parsed = phonenumbers.parse(text, country)
    except phonenumbers.NumberParseException:
        return None
    is_plausible = phonenumbers.is_valid_number if only_valid else phonenumbers.is_possible_number
    return parsed if is_plausible(parsed) else None


def _counts(number: str) -> bool:
    return any(number in run for run in COUNTING)
