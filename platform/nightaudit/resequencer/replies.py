"""Splits one of OHIP's replies into events.

The reply is parsed item by item, so that each event keeps its exact bytes, and a broken one does not
take those before it along. Whatever cannot be read is returned too, with the reason.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

MAX_REPLY_BYTES = 32_000_000
MAX_EVENTS = 1000
MAX_DEPTH = 32

START = re.compile(r'"businessEventData"\s*:\s*\[\s*')
SEPARATOR = re.compile(r"\s*(?:,\s*|(?=\]))")
NO_EVENTS = re.compile(rb'\s*\{\s*("businessEventData"\s*:\s*null\s*)?\}\s*')
CLOCK_SKEW = timedelta(minutes=1)

ID = re.compile(r"[\w-]{1,40}", re.ASCII)
# OPERA calls a profile's id NAME ID, after a role such as GUEST, and a reservation's RESV NAME ID.
PROFILE_ELEMENT = re.compile(r"(?<!RESV.)(NAME|PROFILE).ID$", re.IGNORECASE)
RESERVATION_ELEMENT = re.compile(r"(RESV.NAME|RESERVATION).ID$", re.IGNORECASE)


def _refuse(constant: str) -> None:
    raise ValueError(constant)


# Numbers stay text: OHIP sends the same id now as 7 and now as "7".
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=_refuse)


@dataclass(frozen=True)
class Event:
    data: bytes
    item: dict[str, Any]
    id: str
    created: datetime
    hotel: str | None
    action: str | None

    @property
    def digest(self) -> str:
        """The same for the same content, whatever its spacing and order of keys."""
        return digest_of(json.dumps(self.item, sort_keys=True, check_circular=False).encode())

    @property
    def header(self) -> dict[str, Any]:
        return self.item["businessEvent"]["header"]

    @property
    def details(self) -> list[dict[str, Any]]:
        listed = self.item["businessEvent"].get("details")
        return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []

    @property
    def module(self) -> str:
        """In lower case. Oracle's examples also give Profile by its number."""
        name = str(self.header.get("moduleName", "")).lower()
        return "profile" if name == "14" else name

    @property
    def key(self) -> str | None:
        """The id of the reservation, profile or other record that changed."""
        key = self.header.get("primaryKey")
        return key if isinstance(key, str) and ID.fullmatch(key) else None

    @property
    def reservation_ids(self) -> set[str]:
        named = self._ids(RESERVATION_ELEMENT)
        return named | {self.key} if self.key and self.module == "reservation" else named

    @property
    def profile_ids(self) -> set[str]:
        named = self._ids(PROFILE_ELEMENT)
        return named | {self.key} if self.key and self.module == "profile" else named

    def _ids(self, element: re.Pattern[str]) -> set[str]:
        return {
            value
            for detail in self.details
            if element.search(str(detail.get("dataElement"))[:200])
            for value in (detail.get("oldValue"), detail.get("newValue"))
            if isinstance(value, str) and ID.fullmatch(value)
        }

    def created_in_utc(self, zone: tzinfo, polled_at: datetime) -> datetime:
        """In the hour that autumn repeats, takes the second pass unless that is yet to come."""
        if self.created.tzinfo:
            return self.created.astimezone(UTC)
        first, second = (self.created.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        return second if first < second <= polled_at + CLOCK_SKEW else first


@dataclass(frozen=True)
class Unreadable:
    data: bytes
    reason: str


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def split(body: bytes) -> Iterator[Event | Unreadable]:
    if len(body) > MAX_REPLY_BYTES:
        yield Unreadable(body, f"the reply is larger than {MAX_REPLY_BYTES:,} bytes")
        return
    text = body.decode(errors="surrogateescape")
    if not (start := START.search(text)):
        if not NO_EVENTS.fullmatch(body):
            yield Unreadable(body, "the reply has no businessEventData list")
        return
    at, reason = start.end(), f"the reply has more than {MAX_EVENTS:,} events"
    for _ in range(MAX_EVENTS):
        if text.startswith("]", at):
            break
        try:
            item, end = DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            reason = "from here on the reply is cut short, nested too deeply or not JSON"
            break
        yield _event(text[at:end], item)
        at = separator.end() if (separator := SEPARATOR.match(text, end)) else end
    if not text.startswith("]", at):
        yield Unreadable(text[at:].encode(errors="surrogateescape"), reason)


def stored(data: bytes) -> Event | Unreadable:
    """Reads an event back from the queue."""
    text = data.decode(errors="surrogateescape")
    try:
        return _event(text, DECODER.decode(text))
    except (ValueError, RecursionError):
        return Unreadable(data, "it is not JSON")


def _event(text: str, item: Any) -> Event | Unreadable:
    try:
        if _is_too_deep(item):
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        header = _at(item, "businessEvent", "header")
        event_id = _at(item, "businessEventId", "id")
        if not event_id or not _is_short_text(event_id, 100):
            raise ValueError("businessEventId.id is missing, or is not text of at most 100 characters")
        return Event(
            text.encode(), item, event_id, _created(header), _code(header, "hotelId"), _code(header, "actionType")
        )
    except ValueError as error:
        reason = "it is not UTF-8" if isinstance(error, UnicodeError) else str(error)
        return Unreadable(text.encode(errors="surrogateescape"), reason)


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _created(header: Any) -> datetime:
    try:
        created = datetime.fromisoformat(_at(header, "createdDateTime"))
        if 1970 <= created.year < 3000:
            return created
    except (TypeError, ValueError):
        pass
    raise ValueError("createdDateTime is missing, or is not a date and time")


def _code(header: dict[str, Any], name: str) -> str | None:
    if (value := header.get(name)) is not None and not _is_short_text(value, 200):
        raise ValueError(f"{name} is not text of at most 200 characters")
    return value


def _is_short_text(value: Any, limit: int) -> bool:
    return isinstance(value, str) and len(value) <= limit and value.isprintable()


def _is_too_deep(item: Any) -> bool:
    level = [item] if isinstance(item, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
        if not level:
            return False
    return True
