"""How a call to the gateway can fail. The text of these errors holds no secret and no guest details."""

from nightaudit.errors import NightauditError


class OhipError(NightauditError):
    """`status` is None if no whole reply came, and `code` is Oracle's own error code."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        code: str | None = None,
        retry_after: float | None = None,
        sent: bool = True,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.retry_after = retry_after
        self.sent = sent

    @property
    def maybe_served(self) -> bool:
        """The gateway may have done the work, which matters where reading removes what is read."""
        return self.sent and (self.status is None or self.status >= 500)


class CallError(OhipError):
    """One call failed. Others may still work."""

    @property
    def is_transient(self) -> bool:
        return self.status is None or self.status in (408, 429) or self.status >= 500


class TooManyRows(CallError):
    """A search cannot be split far enough to fit under the gateway's cap."""


class CredentialsError(OhipError):
    """No call can work, and trying again could lock the account."""
