"""One HTTP exchange, within a pace, a deadline and a size."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson
import requests
import urllib3
from requests.structures import CaseInsensitiveDict

from nightaudit.clock import Clock
from nightaudit.config.opera import OperaSettings
from nightaudit.opera.deadline import DeadlineAdapter
from nightaudit.opera.errors import CallError

Json = dict[str, Any]

MEGABYTE = 2**20
LARGEST_REPLY = 16 * MEGABYTE


@dataclass(frozen=True)
class Request:
    operation: str  # Oracle's operationId, by which calls are counted and billed
    method: str
    path: str
    query: Json | None = None
    body: bytes | None = None
    content_type: str = "application/json"
    largest_reply: int = LARGEST_REPLY


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @cached_property
    def document(self) -> Json:
        return parse(self.body) if self.status != 204 else {}

    @property
    def date(self) -> datetime | None:
        return _http_date(self.headers.get("Date", ""))

    @property
    def retry_after(self) -> float | None:
        """Seconds to wait. The header may hold those, or a time on the gateway's own clock."""
        text = self.headers.get("Retry-After", "").strip()
        if text.isdecimal():
            return float(text)
        until, now = _http_date(text), self.date
        return max((until - now).total_seconds(), 0) if until and now else None


def parse(body: bytes) -> Json:
    try:
        document = orjson.loads(body)
        orjson.dumps(document)  # refuses more than 255 levels, before any of our code recurses into them
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        raise CallError("the reply is not JSON, is cut off, or is nested over 255 levels deep") from None
    if not isinstance(document, dict):
        raise CallError("the reply is not a JSON object")
    return document


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Pace:
    """Spaces calls evenly, however many threads make them."""

    def __init__(self, per_second: float, clock: Clock) -> None:
        self._interval = 1 / per_second
        self._clock = clock
        self._lock = threading.Lock()
        self._next = 0.0
        self._held_until = 0.0

    def wait(self) -> None:
        with self._lock:
            now = self._clock.now().timestamp()
            # A clock that was set back must not become a long wait.
            turn = max(now, min(self._next, now + self._interval), self._held_until)
            self._next, self._held_until = turn + self._interval, 0.0
            if turn > now:
                self._clock.sleep(turn - now)

    def hold(self, seconds: float) -> None:
        """Keeps every thread back: a 429 is about the gateway, not about the call that met it."""
        self._held_until = max(self._held_until, self._clock.now().timestamp() + seconds)


class Transport:
    """Pooled connections to the gateway. Redirects are not followed, so credentials go nowhere else."""

    def __init__(self, opera: OperaSettings, clock: Clock) -> None:
        self.pace = Pace(opera.requests_per_second, clock)
        self._url = opera.gateway_url.rstrip("/")
        self._timeout = opera.timeout_seconds
        self._adapter = DeadlineAdapter(pool_maxsize=opera.workers)
        # A Session reads proxies and certificates from the environment at every call, which doubles its cost.
        with requests.Session() as session:
            self._environment: Json = {**session.merge_environment_settings(self._url, {}, True, None, None)}

    def close(self) -> None:
        self._adapter.close()

    def send(self, request: Request, headers: Mapping[str, str]) -> Reply:
        prepared = requests.PreparedRequest()
        prepared.method, prepared.body = request.method, request.body
        prepared.url = self._url + request.path + _query_string(request.query)
        prepared.headers = CaseInsensitiveDict(headers, **{"Accept": "application/json"})
        prepared.headers["Accept-Encoding"] = "gzip"
        if request.body is not None:
            prepared.headers["Content-Type"] = request.content_type
            prepared.headers["Content-Length"] = str(len(request.body))

        self.pace.wait()
        try:
            with self._adapter.send(prepared, timeout=self._timeout, **self._environment) as response:
                body = self._read(response.raw, request.largest_reply)
                return Reply(response.status_code, response.headers, body)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self._explain(error) from None

    def _read(self, stream: urllib3.BaseHTTPResponse, largest: int) -> bytes:
        body = bytearray()
        while piece := stream.read(MEGABYTE, decode_content=True):
            body += piece
            if len(body) > largest:
                raise CallError(f"the reply is larger than {largest // MEGABYTE} MB")
        return bytes(body)

    def _explain(self, error: Exception) -> CallError:
        host = urlsplit(self._url).netloc
        if isinstance(error, requests.exceptions.SSLError):
            return CallError(f"no trusted TLS connection to {host}; see REQUESTS_CA_BUNDLE", sent=False)
        if error.args and isinstance(error.args[0], urllib3.exceptions.MaxRetryError):
            return CallError(f"cannot connect to {host}; check opera.gateway_url", sent=False)
        if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
            return CallError(f"no whole reply within {self._timeout:g} s")
        return CallError("the connection broke before the reply was whole")


def _query_string(query: Json | None) -> str:
    """Lists repeat their key, since the gateway refuses values joined by commas."""
    if not query:
        return ""
    spelt = {key: str(value).lower() if isinstance(value, bool) else value for key, value in query.items()}
    return "?" + urlencode(spelt, doseq=True)
