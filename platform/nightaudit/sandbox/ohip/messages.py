"""Requests, replies and refusals, and how OHIP spells values in them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from http import HTTPStatus
from typing import Any

import orjson

from nightaudit.sandbox.ohip.switches import Switches

Json = dict[str, Any]


@dataclass
class Reply:
    status: int
    body: Json | str | None = None
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    """An error in OHIP's own shape. Without a detail it has no body."""

    def __init__(self, status: int, detail: str = "", code: str = "") -> None:
        # The spec declares `status` a number, but this is what integrators receive.
        problem = {"type": HTTPStatus(status).phrase, "title": detail, "detail": detail}
        problem |= {"status": "NotProcessed", "o:errorCode": code, "language": "en"}
        self.reply = Reply(status, present(problem) if detail else None)


def invalid(name: str) -> Refusal:
    return Refusal(400, f"Invalid value of: {name}.", "OPERAWS-GEN01346")


def nothing_found(switches: Switches) -> Reply:
    if switches.empty_status == 404:
        raise Refusal(404, "No records were found.", "OPERAWS-GEN01244")
    return Reply(204)


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, list[str]] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)  # Names are in lower case.
    content: bytes = b""
    operation: str = ""
    params: dict[str, str] = field(default_factory=dict)  # The variable parts of the path.

    @property
    def body(self) -> Json:
        """The JSON object that was sent, if any."""
        if self.method != "POST" or self.operation == "getToken":
            return {}
        if "json" not in self.headers.get("content-type", ""):
            raise Refusal(415)
        try:
            body = orjson.loads(self.content)
        except orjson.JSONDecodeError:
            raise invalid("request body") from None
        if not isinstance(body, dict):
            raise invalid("request body")
        return body


def strictly(given: Any, known: Collection[str]) -> Json:
    """An unknown query parameter is ignored, but an unknown property of a body is refused."""
    if not isinstance(given, dict):
        raise invalid("request body")
    if unknown := [name for name in given if name not in known]:
        raise Refusal(400, f"Unknown property: {unknown[0][:80]}.", "OPERAWS-GEN01242")
    return given


class Criteria:
    """A call's parameters. The POST searches take the names of the GETs, in a JSON body."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = {
            name: [str(item) for item in (value if isinstance(value, list) else [value])]
            for name, value in given.items()
            if value is not None
        }

    @classmethod
    def of(cls, request: Request, known: Collection[str] = ()) -> "Criteria":
        return cls(strictly(request.body, known) if request.method == "POST" else request.query)

    def all(self, name: str, allowed: Collection[str] | None = None) -> list[str]:
        values = self._given.get(name, [])
        if any("," in value or (allowed is not None and value not in allowed) for value in values):
            raise invalid(name)
        return values

    def text(self, name: str, allowed: Collection[str] | None = None) -> str | None:
        return next(iter(self.all(name, allowed)), None)

    def flag(self, name: str) -> bool:
        return self.text(name, ("true", "false", "True", "False")) in ("true", "True")

    def number(self, name: str, default: int) -> int:
        if (text := self.text(name)) is None:
            return default
        if not text.isdecimal() or len(text) > 9:
            raise invalid(name)
        return int(text)

    def limit(self, default: int, maximum: int) -> int:
        if (limit := self.number("limit", default)) > maximum:
            raise Refusal(400, f"The limit may not exceed {maximum}.", "OPERAWS-ODE09998")
        return limit or default

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(text) if (text := self.text(name)) else None
        except ValueError:
            raise invalid(name) from None


def present(fields: Json) -> Json:
    """OHIP leaves out what is empty."""
    return {name: value for name, value in fields.items() if value not in (None, "", (), [])}


def stamp(moment: datetime) -> str:
    """Declared as RFC 3339, but sent with a space and without a zone."""
    return f"{moment.replace(tzinfo=None).isoformat(' ', 'seconds')}.0"


def figure(amount: Decimal, as_text: bool = False) -> float | str:
    return str(amount) if as_text else float(amount)
