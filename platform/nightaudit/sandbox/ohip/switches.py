"""Where Oracle's documents are silent or environments differ, the sandbox can behave either way."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Switches:
    # 25.5 has the GET searches only; 26.2 adds the POST ones; "sunset" has dropped the GETs.
    version: Literal["25.5", "26.2", "sunset"] = "26.2"
    grant: Literal["client_credentials", "password"] = "client_credentials"
    token_seconds: int = 3600
    expired_token_status: Literal[401, 403] = 401

    # Asking by id, by cancellation date or by status always finds cancelled reservations.
    cancelled_in_search: Literal["with_search_type_any", "always", "never"] = "with_search_type_any"
    recently_accessed: Literal["ignored", "opened"] = "ignored"
    search_cap: int = 1000
    past_cap: Literal["empty", "error"] = "empty"
    total_is_capped: bool = False
    shuffle_ties: bool = False
    empty_status: Literal[200, 204, 404] = 204
    id_batch: int = 200
    missing_profile: Literal["omitted", "error"] = "omitted"
    long_stay_rates: Literal["refused", "served"] = "refused"

    event_times: Literal["local", "utc"] = "local"

    modified_window_days: int = 94
    modified_times: Literal["utc", "local"] = "utc"
    too_soon_status: Literal[400, 429] = 400
    clip_nights: bool = True
    empty_result: Literal[200, 204] = 200
    job_seconds: float = 12
    job_rows: int = 4000

    # Numbers as text, id lists in any order, and the spellings of Oracle's examples, on a third of the rows.
    untidy: bool = True
    requests_per_second: int | None = None
    event_polls_per_minute: int | None = 300
    async_calls_per_minute: int | None = 150

    def is_untidy(self, id: str) -> bool:
        return self.untidy and ord(id[-1]) % 3 == 1
