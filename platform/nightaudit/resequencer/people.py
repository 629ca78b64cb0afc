"""Which events are about given people, and what is left of such an event once they are erased."""

import json
import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from hashlib import sha256

from nightaudit.resequencer.replies import Event, Unreadable

HEADER = ("moduleName", "actionType", "actionId", "primaryKey", "createdDateTime", "hotelId")
WORD = re.compile(r"[\w.+'@-]+")


@dataclass(frozen=True)
class People:
    """By OPERA's profile ids, by (hotel, reservation id), and by the SHA-256 of a mail address in lower case."""

    profiles: Set[str] = frozenset()
    reservations: Set[tuple[str, str]] = frozenset()
    email_digests: Set[str] = frozenset()

    def are_in(self, event: Event | Unreadable) -> bool:
        if not (self.profiles or self.reservations or self.email_digests):
            return False
        if isinstance(event, Unreadable):
            words = set(WORD.findall(event.data.decode(errors="replace")))
            ids = {*self.profiles, *(key for _, key in self.reservations)}
            return not words.isdisjoint(ids) or self._have_an_address_in(words)
        return (
            not self.profiles.isdisjoint(event.profile_ids)
            or any((event.hotel, key) in self.reservations for key in event.reservation_ids)
            or self._have_an_address_in(str(value) for detail in event.details for value in detail.values())
        )

    def _have_an_address_in(self, texts: Iterable[str]) -> bool:
        words = (word.strip(".'").lower() for text in texts if "@" in text for word in WORD.findall(text))
        return any(sha256(word.encode()).hexdigest() in self.email_digests for word in words)


def without_details(event: Event | Unreadable) -> bytes:
    """The id and header stay: a target still learns that the record changed."""
    if isinstance(event, Unreadable):
        return b""
    header = {name: event.header[name] for name in HEADER if name in event.header}
    item = {"businessEvent": {"header": header, "details": []}, "businessEventId": {"id": event.id}}
    return json.dumps(item).encode()
