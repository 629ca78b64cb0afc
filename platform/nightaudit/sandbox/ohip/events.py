"""Business events: a queue for each external system, which reading empties."""

from collections import deque
from itertools import count

from nightaudit.sandbox.books import Chain, Hotel
from nightaudit.sandbox.ohip.messages import Criteria, Json, Reply, Request, present, stamp
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import Booking, Change

PAGE = 20
STATUS_ACTIONS = {
    "cancelled": "CANCEL",
    "no_show": "NO SHOW",
    "checked_in": "CHECK IN",
    "checked_out": "CHECK OUT",
}
REVERSALS = {
    ("cancelled", "confirmed"): "ROLLBACK CANCEL",
    ("checked_in", "confirmed"): "REVERSE CHECK IN",
    ("checked_out", "checked_in"): "REVERSE CHECK OUT",
}
RESERVATION_ELEMENTS = {
    "CONFIRMATION NO": "confirmation",
    "ARRIVAL DATE": "arrival",
    "DEPARTURE DATE": "departure",
    "GUEST NAME ID": "guest_id",
    "RATE CODE": "rate_code",
    "ROOM": "room",
}
PROFILE_ELEMENTS = {
    "NAME ID": "id",
    "FIRST NAME": "first_name",
    "NAME": "last_name",
    "EMAIL": "email",
    "PHONE NUMBER": "phone",
}
Queued = Json | tuple[int, Change]


class Events:
    def __init__(self, chain: Chain) -> None:
        self.queues: dict[str, deque[Queued]] = {}
        self._chain = chain
        self._ids = count(2_000_001)
        chain.listeners.append(self._queue)

    def subscribe(self, system: str) -> None:
        """Sets up an external system. It hears of the changes made from now on."""
        with self._chain.lock:
            self._chain.catch_up()
            self.queues.setdefault(system, deque())

    def push(self, system: str, item: Json) -> None:
        """Queues any item of `businessEventData` as it is."""
        with self._chain.lock:
            self.queues.setdefault(system, deque()).append(item)

    def waiting(self, system: str) -> int:
        return len(self.queues[system])

    def poll(self, request: Request, hotel: Hotel, switches: Switches) -> Reply:
        limit = Criteria.of(request).limit(default=PAGE, maximum=PAGE)
        queue = self.queues[request.params["extSystemCode"]]
        taken: list[Json] = []
        others: list[Queued] = []
        while queue and len(taken) < limit:
            queued = queue.popleft()
            if "hotelId" in request.params and self._hotel_id(queued) not in (hotel.id, None):
                others.append(queued)
            else:
                taken.append(queued if isinstance(queued, dict) else self._item(*queued, switches))
        queue.extendleft(reversed(others))
        mapping = "DataValueMapping" if switches.untidy else "dataValueMapping"
        return Reply(200, {"businessEventData": taken, mapping: []}) if taken else Reply(204)

    def _queue(self, change: Change) -> None:
        id = next(self._ids)
        for queue in self.queues.values():
            queue.append((id, change))

    def _hotel_id(self, queued: Queued) -> str | None:
        if isinstance(queued, dict):
            return queued.get("businessEvent", {}).get("header", {}).get("hotelId")
        return self._hotel(queued[1]).id

    def _hotel(self, change: Change) -> Hotel:
        """Profiles belong to the chain; their events come from its first hotel."""
        hotels = self._chain.hotels
        return hotels[change.after.hotel_id if isinstance(change.after, Booking) else next(iter(hotels))]

    def _item(self, id: int, change: Change, switches: Switches) -> Json:
        hotel, untidy = self._hotel(change), switches.is_untidy(str(id))
        is_booking = isinstance(change.after, Booking)
        header = {
            "moduleName": "Reservation" if is_booking else 14 if untidy else "Profile",
            "actionType": _reservation_action(change) if is_booking else f"{change.action.upper()} PROFILE",
            "actionId": str(id) if untidy else id,
            "primaryKey": change.after.id,
            "publisherId": 57489,
            "createdDateTime": stamp(hotel.local(change.at) if switches.event_times == "local" else change.at),
            "hotelId": hotel.id,
        }
        # Elements are listed whether or not they changed, and even when they have no value.
        details = [
            present(
                {
                    "dataElement": name,
                    "oldValue": _text(change.before, field),
                    "newValue": _text(change.after, field),
                }
            )
            for name, field in (RESERVATION_ELEMENTS if is_booking else PROFILE_ELEMENTS).items()
        ]
        return {"businessEvent": {"header": header, "details": details}, "businessEventId": {"id": str(id)}}


def _text(record: object, field: str) -> str:
    return str(getattr(record, field, None) or "")


def _reservation_action(change: Change) -> str:
    before, after = _text(change.before, "status"), _text(change.after, "status")
    if not before:
        return "NEW RESERVATION"
    if before == after:
        return "UPDATE RESERVATION"
    return REVERSALS.get((before, after)) or STATUS_ACTIONS.get(after, "UPDATE RESERVATION")
