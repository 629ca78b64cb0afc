"""The identity server: who may call, and for how long."""

import base64
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

import orjson

from nightaudit.sandbox.ohip.messages import Refusal, Reply, Request
from nightaudit.sandbox.ohip.switches import Switches


@dataclass(frozen=True)
class Credentials:
    """Public on purpose: they open nothing but a sandbox on this machine."""

    enterprise_id: str = "SANDBOX"
    app_key: str = "5a4db0c5-0000-4000-8000-5a4db0c5a11e"
    client_id: str = "sandbox-client"
    client_secret: str = "sandbox-client-secret"
    username: str = "sandbox-user"
    password: str = "sandbox-user-password"
    scope: str = "urn:opc:hgbu:ws:__myscopes__"


class Tokens:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._expiries: dict[str, datetime] = {}

    def issue(self, request: Request, switches: Switches, now: datetime) -> Reply:
        self._authenticate(request, switches)
        expiry = now + timedelta(seconds=switches.token_seconds)
        parts = {"alg": "none"}, {"exp": int(expiry.timestamp()), "jti": secrets.token_hex(8)}, "sandbox"
        token = ".".join(base64.urlsafe_b64encode(orjson.dumps(part)).decode().rstrip("=") for part in parts)
        self._expiries[f"Bearer {token}"] = expiry
        return Reply(200, {"access_token": token, "token_type": "Bearer", "expires_in": switches.token_seconds})

    def check(self, request: Request, switches: Switches, now: datetime) -> None:
        self._check_app_key(request)
        if (expiry := self._expiries.get(request.headers.get("authorization", ""))) is None:
            raise Refusal(401)
        if expiry <= now:
            raise Refusal(switches.expired_token_status)

    def revoke(self) -> None:
        self._expiries.clear()

    def _check_app_key(self, request: Request) -> None:
        if request.headers.get("x-app-key") != self._credentials.app_key:
            raise Refusal(401, "The application key is missing or unknown.", "invalid_app_key")

    def _authenticate(self, request: Request, switches: Switches) -> None:
        known = self._credentials
        if not request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
            raise Refusal(415)
        self._check_app_key(request)
        form = dict(parse_qsl(request.content.decode(errors="replace")))
        basic = base64.b64encode(f"{known.client_id}:{known.client_secret}".encode()).decode()
        if request.headers.get("authorization") != f"Basic {basic}":
            raise Refusal(401, "Client authentication failed.", "invalid_client")
        if form.get("grant_type") != switches.grant:
            raise Refusal(400, "This environment does not support that grant.", "unsupported_grant_type")
        if switches.grant == "password":
            if (form.get("username"), form.get("password")) != (known.username, known.password):
                raise Refusal(402, "The user name or password is wrong.", "invalid_grant")
        elif "enterpriseid" not in request.headers:
            raise Refusal(400, "Enterprise ID is required.", "invalid_request")
        elif request.headers["enterpriseid"] != known.enterprise_id:
            # As reported, the message blames the application and not the header.
            raise Refusal(401, "Failed to authenticate application.", "invalid_client")
        elif form.get("scope") != known.scope:
            raise Refusal(400, "The scope is missing or invalid.", "invalid_scope")
