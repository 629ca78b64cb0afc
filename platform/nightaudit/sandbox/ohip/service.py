"""The gateway without its sockets: it routes, authorises, throttles and bills each call."""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from urllib.parse import unquote

from nightaudit.sandbox.books import Chain, Hotel
from nightaudit.sandbox.ohip import profiles, rates
from nightaudit.sandbox.ohip.events import Events
from nightaudit.sandbox.ohip.index import DateIndex
from nightaudit.sandbox.ohip.jobs import Jobs
from nightaudit.sandbox.ohip.messages import Criteria, Refusal, Reply, Request, invalid
from nightaudit.sandbox.ohip.search import Search
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.ohip.tokens import Credentials, Tokens

RESERVATIONS = "/rsv/v1/hotels/{hotelId}/reservations"
SUMMARY = "/rsv/async/v1/externalSystems/{extSystemCode}/hotels/{hotelId}/reservations/dailySummary"
SYSTEM = "/int/v1/externalSystem/{extSystemCode}"
ROUTES = {
    "getRateInfo": ("GET", f"{RESERVATIONS}/rateInfo"),
    "searchRateInfo": ("POST", f"{RESERVATIONS}/rateInfo/searches"),
    "getHotelReservations": ("GET", RESERVATIONS),
    "searchHotelReservations": ("POST", f"{RESERVATIONS}/searches"),
    "getReservation": ("GET", RESERVATIONS + "/{reservationId}"),
    "getGuestProfile": ("GET", "/crm/v1/guests/{guestId}"),
    "getProfilesByIds": ("GET", "/crm/v1/profilesByIds"),
    "startReservationsDailySummaryProcess": ("POST", SUMMARY),
    "getReservationsProcessStatus": ("HEAD", SUMMARY + "/{summaryId}"),
    "getReservationsDailySummary": ("GET", SUMMARY + "/{summaryId}"),
    "getBusinessEvents": ("GET", SYSTEM + "/hotels/{hotelId}/businessEvents"),
    "getBusinessEventsByExternalSystem": ("GET", f"{SYSTEM}/businessEvents"),
    "getToken": ("POST", "/oauth/v1/tokens"),
}
PATTERNS = {name: re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", path)) for name, (_, path) in ROUTES.items()}
ABSENT_IN = {
    "25.5": ("searchHotelReservations", "searchRateInfo"),
    "26.2": (),
    "sunset": ("getHotelReservations", "getRateInfo"),
}
FREE_OF_CHARGE = (429, 500, 502, 503, 504)
ERROR_PAGE = "<html><head><title>Bad Gateway</title></head><body><h1>Please try again later</h1></body></html>"
LineFault = Literal["hang", "cut_off", "drop"]


@dataclass
class Fault:
    """Something that goes wrong with the next `times` matching calls, once `after` of them have passed.

    A status or "html" is answered in place of the work, and "drop" closes the line before it. "hang",
    "cut_off" and "html_200" spoil the reply to work that was done. A function runs before the call is served.
    """

    kind: int | LineFault | Literal["html", "html_200"] | Callable[[], object]
    operation: str | None = None
    times: int = 1
    after: int = 0
    when: Callable[[Request], bool] | None = None
    retry_after: int | str | None = None

    def strikes(self, request: Request) -> bool:
        if self.times <= 0 or self.operation not in (None, request.operation):
            return False
        if self.when and not self.when(request):
            return False
        self.after -= 1
        self.times -= self.after < 0
        return self.after < 0


class Gateway:
    def __init__(self, chain: Chain, switches: Switches, external_systems: Iterable[str] = ()) -> None:
        self.chain, self.switches = chain, switches
        self.url = ""
        self.latency = 0.0
        self.credentials = Credentials()
        self.calls: Counter[str] = Counter()
        self.unbilled: Counter[str] = Counter()
        self.exchanges: list[tuple[Request, Reply]] | None = None
        self.events = Events(chain)
        for system in external_systems:
            self.events.subscribe(system)
        index = DateIndex(chain)
        self.jobs, search = Jobs(index), Search(index)
        self._tokens = Tokens(self.credentials)
        self._faults: list[Fault] = []
        self._recent: dict[str, deque[datetime]] = defaultdict(deque)
        self._handlers: dict[str, Callable[[Request, Hotel, Switches], Reply]] = {
            "getRateInfo": rates.rate_info,
            "searchRateInfo": rates.rate_info,
            "getHotelReservations": search.find,
            "searchHotelReservations": search.find,
            "getReservation": search.open,
            "getGuestProfile": profiles.one_profile,
            "getProfilesByIds": profiles.many_profiles,
            "startReservationsDailySummaryProcess": self.jobs.start,
            "getReservationsProcessStatus": self.jobs.status,
            "getReservationsDailySummary": self.jobs.result,
            "getBusinessEvents": self.events.poll,
            "getBusinessEventsByExternalSystem": self.events.poll,
        }

    def settings(self, **extra: Any) -> dict[str, Any]:
        """The keys of an [opera] section that points here."""
        names = ["app_key", "client_id", "client_secret"]
        names += ["username", "password"] if self.switches.grant == "password" else ["enterprise_id"]
        return {"gateway_url": self.url} | {name: getattr(self.credentials, name) for name in names} | extra

    def toml(self, **extra: Any) -> str:
        keys = self.settings(**extra).items()
        return "[opera]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys if value is not None)

    def inject(self, *faults: Fault) -> None:
        self._faults.extend(faults)

    def clear_faults(self) -> None:
        self._faults = []

    def revoke_tokens(self) -> None:
        self._tokens.revoke()

    def answer(self, request: Request) -> tuple[Reply, LineFault | None]:
        """The reply to a request, and what is to happen to it on the line."""
        with self.chain.lock:
            self.chain.catch_up()
            fault = None
            try:
                self._route(request)
                fault = next((fault for fault in self._faults if fault.strikes(request)), None)
                reply = self._serve_despite(fault, request) if fault else self._serve(request)
            except Refusal as refusal:
                reply = refusal.reply
            (self.unbilled if reply.status in FREE_OF_CHARGE else self.calls)[request.operation] += 1
            if self.exchanges is not None:
                self.exchanges.append((request, reply))
        match fault and fault.kind:
            case "hang" | "cut_off" | "drop" as on_the_line:
                return reply, on_the_line
        return reply, None

    def _route(self, request: Request) -> None:
        status = 404
        for name, pattern in PATTERNS.items():
            if found := pattern.fullmatch(request.path):
                if ROUTES[name][0] != request.method:
                    status = 405
                    continue
                request.operation = name
                request.params = {key: unquote(value) for key, value in found.groupdict().items()}
                if name in ABSENT_IN[self.switches.version]:
                    raise Refusal(405 if name == "searchHotelReservations" else 404)
                return
        raise Refusal(status)

    def _serve_despite(self, fault: Fault, request: Request) -> Reply:
        if isinstance(fault.kind, int):
            wait = {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)}
            detail = "The request could not be processed." if fault.kind in (400, 404, 500) else ""
            return Reply(fault.kind, Refusal(fault.kind, detail, "OPERAWS-GEN09999").reply.body, wait)
        if fault.kind in ("html", "drop"):
            return Reply(502, ERROR_PAGE)
        if callable(fault.kind):
            fault.kind()
        reply = self._serve(request)
        return Reply(200, ERROR_PAGE) if fault.kind == "html_200" else reply

    def _serve(self, request: Request) -> Reply:
        switches, now = self.switches, self.chain.clock.now()
        self._throttle("all", switches.requests_per_second, 1, now)
        if request.operation == "getToken":
            return self._tokens.issue(request, switches, now)
        self._tokens.check(request, switches, now)
        if "x-hotelid" not in request.headers:
            raise invalid("x-hotelid")
        # A comma-joined list is refused before permissions are looked at, and so hides a 403.
        Criteria(request.query).all("fetchInstructions")
        hotels, logged_in = self.chain.hotels, request.headers["x-hotelid"]
        if logged_in not in hotels or (hotel := hotels.get(request.params.get("hotelId", logged_in))) is None:
            raise Refusal(403, "User is not authorized to access data for resort.", "OPERAWS-GEN01265")
        if system := request.params.get("extSystemCode"):
            if system not in self.events.queues:
                raise Refusal(400, "The external system is not configured.", "OPERAWS-GEN01346")
            if request.path.startswith("/int/"):
                self._throttle("events", switches.event_polls_per_minute, 60, now)
            else:
                self._throttle("async", switches.async_calls_per_minute, 60, now)
        return self._handlers[request.operation](request, hotel, switches)

    def _throttle(self, kind: str, allowed: int | None, seconds: int, now: datetime) -> None:
        if allowed is None:
            return
        recent = self._recent[kind]
        while recent and recent[0] <= now - timedelta(seconds=seconds):
            recent.popleft()
        if len(recent) >= allowed:
            raise Refusal(429)
        recent.append(now)
