"""Posts a group to an external system's endpoint."""

import json
import time
from contextlib import suppress
from urllib.parse import urlsplit

import orjson
import requests
import urllib3

from nightaudit.config.events import EventsSettings
from nightaudit.errors import SettingsError
from nightaudit.resequencer.groups import Failure, Group
from nightaudit.resequencer.systems import LAKE, endpoint_url

MAX_ANSWER_BYTES = 64_000


def body_of(group: Group) -> bytes:
    envelope = {"externalSystemId": group.system, "groupId": group.id}
    if group.late_ids:
        envelope["lateBusinessEventIds"] = group.late_ids
    return b'%s,"businessEventData":[%s]}' % (orjson.dumps(envelope)[:-1], b",".join(group.data))


def secret_headers(options: EventsSettings, system: str) -> dict[str, str]:
    headers = {name: secret.reveal().strip() for name, secret in options.of(system).headers.items()}
    for name, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            raise SettingsError(f"events.systems.{system}.headers.{name} must be one line of ASCII.")
    return headers


def shown(endpoint: str | None) -> str:
    """Without the path and query, where webhooks often carry a token."""
    if not endpoint or endpoint == LAKE:
        return endpoint or "none"
    try:
        parts = urlsplit(endpoint_url(endpoint))
    except ValueError:
        return "not valid"
    return f"{parts.scheme}://{parts.netloc}"


def post(session: requests.Session, group: Group, headers: dict[str, str], timeout: float) -> Failure | None:
    try:
        endpoint_url(group.endpoint)  # Again, because it can be set by SQL.
    except ValueError as error:
        return Failure(f"The endpoint {error}.")
    # Plain HTTP is for loopback, and must not leave the machine through a proxy.
    session.trust_env = urlsplit(group.endpoint).scheme == "https"
    try:
        with session.post(
            group.endpoint,
            data=body_of(group),
            headers={"Content-Type": "application/json"} | headers,
            auth=lambda request: request,  # Or ~/.netrc could replace an Authorization header.
            timeout=timeout,
            allow_redirects=False,
            stream=True,
        ) as response:
            answer = _start_of(response, time.monotonic() + timeout)
    except requests.Timeout:
        return Failure(f"The endpoint did not answer within {timeout:g} s.")
    except (requests.RequestException, ValueError) as error:
        # The error's own text quotes the address.
        return Failure(f"The endpoint could not be reached ({type(error).__name__}).")
    if 200 <= response.status_code < 300:
        return None
    return Failure(f"The endpoint answered {response.status_code}.", _failed_event_id(answer))


def _start_of(response: requests.Response, deadline: float) -> bytes:
    """The status decides. A body that breaks off or drags on only fails to name an event."""
    answer = b""
    with suppress(urllib3.exceptions.HTTPError):
        while len(answer) < MAX_ANSWER_BYTES and time.monotonic() < deadline:
            if not (piece := response.raw.read1(MAX_ANSWER_BYTES, decode_content=True)):
                break
            answer += piece
    return answer


def _failed_event_id(answer: bytes) -> str | None:
    try:
        return str(json.loads(answer)["failedBusinessEventId"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
