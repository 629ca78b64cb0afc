"""Calls to the gateway: authorised, retried, counted and spread over a pool of workers."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import Self, TypeVar
from urllib.parse import quote

import orjson
import tenacity

from nightaudit.clock import Clock
from nightaudit.config.opera import OperaSettings
from nightaudit.opera.credentials import Credentials
from nightaudit.opera.errors import CallError
from nightaudit.opera.transport import Json, Reply, Request, Transport

Item = TypeVar("Item")
Result = TypeVar("Result")

UNBILLED = (429, 500, 502, 503, 504)
NO_SUCH_OPERATION = (404, 405, 410, 501)
TOKENS_PER_CALL = 3
LONGEST_BACKOFF = 60
LONGEST_RETRY_AFTER = 300
FAILURES_BEFORE_REST = 25
REST = timedelta(minutes=10)

# Each GET that OPERA 26.2 deprecates, and the POST to `<path>/searches` that succeeds it.
SUCCESSORS = {"getHotelReservations": "searchHotelReservations", "getRateInfo": "searchRateInfo"}


class Client:
    """Safe to share between threads. `calls` counts the billed calls by Oracle's operationId."""

    def __init__(self, opera: OperaSettings, clock: Clock) -> None:
        self.settings, self.clock = opera, clock
        self.calls: Counter[str] = Counter()
        self._transport = Transport(opera, clock)
        self._credentials = Credentials(opera, clock, self._exchange)
        self._workers = ThreadPoolExecutor(opera.workers, thread_name_prefix="ohip")
        self._lock = threading.Lock()
        self._failures: Counter[tuple[str, str]] = Counter()
        self._resting: dict[tuple[str, str], tuple[datetime, CallError]] = {}
        self._search_methods: dict[str, str] = {}
        self._backoff = tenacity.wait_exponential(opera.retry_wait_seconds, LONGEST_BACKOFF)
        self._jitter = tenacity.wait_random(0, opera.retry_wait_seconds)
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_worth_retrying),
            stop=tenacity.stop_after_attempt(opera.attempts),
            wait=self._wait,
            sleep=clock.sleep,
            reraise=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)
        self._transport.close()

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result | CallError]:
        """Does the work side by side. An item whose call failed has the error as its result."""

        def attempt(item: Item) -> Result | CallError:
            try:
                return work(item)
            except CallError as error:
                return error.with_traceback(None)

        return list(self._workers.map(attempt, items))

    def sign_in(self) -> None:
        self._retrying(self._credentials.token)

    def call(self, request: Request, hotel_id: str, *, parsed: bool = True) -> Reply:
        """A 2xx reply, after retries. If `parsed`, a body that is not JSON counts as a failed attempt."""

        def attempt() -> Reply:
            reply = self._authorised(request, hotel_id)
            if parsed:
                _ = reply.document
            return reply

        # Without a rest, a broken endpoint would cost every reservation of a backfill all of its retries.
        endpoint = (request.operation, hotel_id)
        until, last_error = self._resting.get(endpoint, (None, None))
        if until and self.clock.now() < until:
            raise CallError(f"not tried, after {FAILURES_BEFORE_REST} failures in a row: {last_error}")
        try:
            reply = self._retrying(attempt)
        except CallError as error:
            with self._lock:
                self._failures[endpoint] += error.is_transient or error.status == 403
                if self._failures[endpoint] >= FAILURES_BEFORE_REST:
                    self._resting[endpoint] = (self.clock.now() + REST, error)
            raise
        self._failures[endpoint] = 0
        return reply

    def search(self, operation: str, path: str, hotel_id: str, criteria: Json) -> Json:
        """Asks by GET, or by the POST that succeeds it on a gateway that has retired the GET."""

        def ask(method: str) -> Json:
            if method == "GET":
                request = Request(operation, method, path, query=criteria)
            else:
                body = orjson.dumps(criteria)
                request = Request(SUCCESSORS[operation], method, f"{path}/searches", body=body)
            document = self.call(request, hotel_id).document
            self._search_methods[operation] = method
            return document

        if method := self._search_methods.get(operation):
            return ask(method)
        # 404 means both "nothing found" and "no such operation", so it is believed only from both methods.
        refusals = []
        for method in ("GET", "POST"):
            try:
                return ask(method)
            except CallError as error:
                if error.status not in NO_SUCH_OPERATION:
                    raise
                refusals.append(error)
        raise min(refusals, key=lambda refusal: refusal.status != 404)

    def poll_events(self, external_system: str, hotel_id: str, chain_wide: bool = False) -> Reply:
        """One poll, unparsed and never retried: reading removes the events from OPERA's queue."""
        operation = "getBusinessEventsByExternalSystem" if chain_wide else "getBusinessEvents"
        hotel = "" if chain_wide else f"/hotels/{hotel_id}"
        path = f"/int/v1/externalSystem/{quote(external_system, safe='')}{hotel}/businessEvents"
        return self._authorised(Request(operation, "GET", path, {"limit": 20}), hotel_id)

    def _authorised(self, request: Request, hotel_id: str) -> Reply:
        headers = {"x-app-key": self._credentials.app_key, "x-hotelid": hotel_id}
        for _ in range(TOKENS_PER_CALL):
            token = self._credentials.token()
            reply = self._send(request, {**headers, "Authorization": f"Bearer {token}"})
            # An expired token shows as 401 or as a 403 without a body. With a body, 403 is about rights.
            if not (reply.status == 401 or (reply.status == 403 and not reply.body.strip())):
                break
            self._credentials.discard(token)
        if reply.status == 401:
            raise self._credentials.refuse(self._error(request, reply))
        return self._checked(request, reply)

    def _exchange(self, request: Request, headers: Mapping[str, str]) -> Reply:
        return self._checked(request, self._send(request, headers))

    def _send(self, request: Request, headers: Mapping[str, str]) -> Reply:
        try:
            reply = self._transport.send(request, headers)
        except CallError as error:
            self._count(request, billed=error.sent)
            raise CallError(f"{request.operation}: {error}", sent=error.sent) from None
        self._count(request, billed=reply.status not in UNBILLED)
        return reply

    def _count(self, request: Request, *, billed: bool) -> None:
        if billed:
            with self._lock:
                self.calls[request.operation] += 1

    def _checked(self, request: Request, reply: Reply) -> Reply:
        if not 200 <= reply.status < 300:
            raise self._error(request, reply)
        return reply

    def _error(self, request: Request, reply: Reply) -> CallError:
        """Oracle's code and words, read loosely: real error bodies do not follow the spec."""
        try:
            said = reply.document
        except CallError:
            said = {}
        code = self._quotable(said.get("o:errorCode") or said.get("error"))
        words = self._quotable(said.get("detail") or said.get("error_description") or said.get("title"))
        message = " ".join(filter(None, [f"{request.operation} answered {reply.status}", code]))
        if words:
            message += f" ({words})"
        if reply.status == 403 and request.operation != "getToken":
            message += "; check that the property's id is its OPERA hotel code and that the user may read it"
        return CallError(message, status=reply.status, code=code or None, retry_after=reply.retry_after)

    def _quotable(self, text: object) -> str:
        redacted = self._credentials.redact(text)[:200] if isinstance(text, str) else ""
        return "".join(letter if letter.isprintable() else " " for letter in redacted)

    def _wait(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, CallError)
        seconds = max(error.retry_after or 0, self._backoff(state) + self._jitter(state))
        if error.status == 429:
            self._transport.pace.hold(seconds)
        return seconds


def _is_worth_retrying(error: BaseException) -> bool:
    return (
        isinstance(error, CallError)
        and error.is_transient
        and error.status not in NO_SUCH_OPERATION
        and (error.retry_after or 0) <= LONGEST_RETRY_AFTER
    )
