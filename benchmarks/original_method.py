"""The method that Nightaudit replaces, as its documentation describes it. It is a baseline and nothing else.

For each property and day: four searches, then a rate call and a profile call for every reservation found, on ten
threads. It departs from the description only where the gateway would refuse it: its token request is complete, it
reads a 204 as empty, and it keeps to a rate limit. It stores nothing, which flatters its speed.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from decimal import Decimal

import orjson
import requests

from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Gateway, Request, Switches
from nightaudit.sandbox.ohip.reservations import STATUSES

# The readings of Oracle's unknowns that suit this method best: a plain search shows cancellations, ids come in the
# order it expects, and `recentlyAccessed` costs one call and not five.
KINDEST = Switches(cancelled_in_search="always", recently_accessed="opened", untidy=False)
PROFILE_PARTS = ["Address", "Membership", "Profile", "Preference", "Correspondence"]
PAGE = 200

Send = Callable[[str, dict, dict[str, str]], dict]


class OriginalMethod:
    def __init__(self, ohip: Gateway, send: Send, workers: int = 10) -> None:
        self.held: dict[str, tuple] = {}
        self._ohip, self._send, self._workers = ohip, send, workers
        self._token, self._expiry = "", ohip.chain.clock.now()

    def sync(self, day: date) -> None:
        for hotel_id in self._ohip.chain.hotels:
            found = {row["reservationIdList"][0]["id"]: row for row in self._search_four_ways(hotel_id, day)}
            with ThreadPoolExecutor(self._workers) as pool:
                each = pool.map if self._workers > 1 else map
                rates = list(each(self._rates, found.values()))
                list(each(self._profile, found.values()))
            for (id, row), nights in zip(found.items(), rates, strict=True):
                stay = row["roomStay"]
                self.held[id] = (row["reservationStatus"], stay["arrivalDate"], stay["departureDate"], nights)

    def errors(self, chain: Chain, since: date) -> tuple[int, int]:
        """How many stays that end on or after `since` it holds wrongly, and how many it lacks."""
        due = {
            each.id: (STATUSES[each.status], str(each.arrival), str(each.departure), [n.rate for n in each.nights])
            for hotel in chain.hotels.values()
            for each in hotel.bookings.values()
            if each.departure >= since
        }
        return sum(self.held.get(id, truth) != truth for id, truth in due.items()), len(due.keys() - self.held.keys())

    def _search_four_ways(self, hotel_id: str, day: date) -> Iterator[dict]:
        for name in ("arrival", "departure", "createdOn"):
            yield from self._search(hotel_id, {f"{name}StartDate": str(day), f"{name}EndDate": str(day)})
        today = self._ohip.chain.clock.now().date()
        for row in self._search(hotel_id, {"recentlyAccessed": "true"}):
            if datetime.fromisoformat(row["lastModifyDateTime"]).date() >= today - timedelta(today.weekday()):
                yield row

    def _search(self, hotel_id: str, query: dict) -> Iterator[dict]:
        for offset in range(0, 100 * PAGE, PAGE):
            reply = self._get(hotel_id, f"/rsv/v1/hotels/{hotel_id}/reservations", limit=PAGE, offset=offset, **query)
            yield from reply.get("reservations", {}).get("reservationInfo", [])
            if not reply.get("reservations", {}).get("hasMore"):
                return

    def _rates(self, row: dict) -> list[Decimal]:
        path, id = f"/rsv/v1/hotels/{row['hotelId']}/reservations/rateInfo", row["reservationIdList"][0]["id"]
        reply = self._get(row["hotelId"], path, id=id, type="Reservation", summaryInfo="true")
        return [Decimal(str(night["revenue"])) for night in reply.get("summary", {}).get("details", [])]

    def _profile(self, row: dict) -> dict:
        path = f"/crm/v1/guests/{row['reservationGuest']['id']}"
        return self._get(row["hotelId"], path, fetchInstructions=PROFILE_PARTS)

    def _get(self, hotel_id: str, path: str, **query: object) -> dict:
        known, now = self._ohip.credentials, self._ohip.chain.clock.now()
        headers = {"x-app-key": known.app_key, "x-hotelid": hotel_id}
        if now >= self._expiry:
            form = {"grant_type": "client_credentials", "scope": known.scope}
            ask = requests.Request(
                "POST",
                f"{self._ohip.url}/oauth/v1/tokens",
                headers | {"enterpriseId": known.enterprise_id},
                data=form,
                auth=(known.client_id, known.client_secret),
            )
            with requests.Session() as session:
                token = session.send(ask.prepare(), timeout=60).json()
            self._token, self._expiry = token["access_token"], now + timedelta(seconds=token["expires_in"])
        return self._send(path, query, headers | {"authorization": f"Bearer {self._token}"})


def over_http(ohip: Gateway, per_second: float) -> Send:
    """For timing."""
    session, turnstile = requests.Session(), threading.Lock()
    last_call = 0.0

    def send(path: str, query: dict, headers: dict[str, str]) -> dict:
        nonlocal last_call
        with turnstile:
            turn = last_call = max(time.monotonic(), last_call + 1 / per_second)
        time.sleep(max(turn - time.monotonic(), 0))
        reply = session.get(ohip.url + path, params=query, headers=headers, timeout=60)
        return reply.json() if reply.status_code == 200 else {}

    return send


def without_sockets(ohip: Gateway) -> Send:
    """For counting: the gateway serves and bills the same calls, at a tenth of the work."""

    def send(path: str, query: dict, headers: dict[str, str]) -> dict:
        texts = {name: value if isinstance(value, list) else [str(value)] for name, value in query.items()}
        reply, _ = ohip.answer(Request("GET", path, texts, headers))
        return orjson.loads(orjson.dumps(reply.body)) if reply.status == 200 else {}

    return send
