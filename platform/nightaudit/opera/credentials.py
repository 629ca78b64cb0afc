"""The secrets, and the one OAuth token that all threads share."""

import re
import threading
from base64 import b64encode
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from urllib.parse import urlencode

from nightaudit.clock import Clock
from nightaudit.config.opera import OperaSettings
from nightaudit.errors import SettingsError
from nightaudit.opera.errors import CallError, CredentialsError
from nightaudit.opera.transport import Reply, Request

USUAL_LIFE = 3600
RENEW_EARLY = 120
FIT_FOR_A_HEADER = re.compile(r"[!-~]{1,8000}")

CLIENT_HINT = (
    "Check client_id, client_secret, app_key and enterprise_id (sent as the header enterpriseId) under "
    "[opera]. An environment without OCIM needs username and password instead of enterprise_id."
)
PASSWORD_HINT = "Check username, password, client_id, client_secret and app_key under [opera]."


class Credentials:
    def __init__(self, opera: OperaSettings, clock: Clock, send: Callable[[Request, Mapping[str, str]], Reply]) -> None:
        self.app_key = opera.app_key.reveal().strip()
        if not FIT_FOR_A_HEADER.fullmatch(self.app_key):
            raise SettingsError("opera.app_key must be the application's key from OHIP's developer portal.")
        secret = opera.client_secret.reveal()
        basic = b64encode(f"{opera.client_id.reveal()}:{secret}".encode()).decode()
        self._headers = {"Authorization": f"Basic {basic}", "x-app-key": self.app_key}
        self._secrets = [secret, basic, self.app_key]
        if opera.username and opera.password:
            password = opera.password.reveal()
            form = {"grant_type": "password", "username": opera.username.reveal(), "password": password}
            self._secrets.append(password)
            self._hint = PASSWORD_HINT
        else:
            form = {"grant_type": "client_credentials", "scope": opera.scope}
            self._headers["enterpriseId"] = opera.enterprise_id or ""
            self._hint = CLIENT_HINT
        self._request = Request(
            "getToken",
            "POST",
            "/oauth/v1/tokens",
            body=urlencode(form).encode(),
            content_type="application/x-www-form-urlencoded",
        )
        self._clock, self._send = clock, send
        self._lock = threading.Lock()
        self._token = ""
        self._renew_at: datetime | None = None
        self._refusal: CredentialsError | None = None

    def token(self) -> str:
        with self._lock:
            if self._refusal:
                raise self._refusal
            if self._renew_at is None or self._clock.now() >= self._renew_at:
                self._renew()
            return self._token

    def discard(self, token: str) -> None:
        """Forgets a token that was refused, unless another thread has replaced it already."""
        with self._lock:
            if token == self._token:
                self._renew_at = None

    def refuse(self, error: CallError) -> CredentialsError:
        """From now on every thread gets this error instead of a token."""
        message = f"OPERA refused the credentials: {error}. {self._hint}"
        self._refusal = CredentialsError(message, status=error.status, code=error.code)
        return self._refusal

    def redact(self, text: str) -> str:
        for secret in filter(None, [*self._secrets, self._token]):
            text = text.replace(secret, "***")
        return text

    def _renew(self) -> None:
        asked_at = self._clock.now()
        try:
            grant = self._send(self._request, self._headers).document
        except CallError as error:
            if not error.is_transient:
                raise self.refuse(error) from None
            error.sent = False  # the call that wanted this token was never made
            raise
        token, seconds = grant.get("access_token"), str(grant.get("expires_in"))
        if not (isinstance(token, str) and FIT_FOR_A_HEADER.fullmatch(token)):
            raise CallError("the reply to getToken holds no token", sent=False)
        life = int(seconds) if re.fullmatch(r"[1-9]\d{0,7}", seconds) else USUAL_LIFE
        self._token = token
        self._renew_at = asked_at + timedelta(seconds=life - min(RENEW_EARLY, life / 2))
