"""A bare caller of the gateway, which shares no code with the product's client."""

from typing import Any

import requests

from nightaudit.sandbox.ohip import Gateway

SEARCH = "/rsv/v1/hotels/LON/reservations"
RATES = f"{SEARCH}/rateInfo"
PROFILES = "/crm/v1/profilesByIds"
SUMMARY = "/rsv/async/v1/externalSystems/LAKE/hotels/LON/reservations/dailySummary"
EVENTS = "/int/v1/externalSystem/LAKE/businessEvents"


class Caller:
    def __init__(self, ohip: Gateway) -> None:
        self.ohip = ohip
        self.session = requests.Session()
        self.session.headers.update({"x-app-key": ohip.credentials.app_key, "x-hotelid": "LON"})

    def ask_for_token(self, headers: dict[str, Any] | None = None, **form: Any) -> requests.Response:
        known = self.ohip.credentials
        return self.session.post(
            f"{self.ohip.url}/oauth/v1/tokens",
            auth=(known.client_id, form.pop("client_secret", known.client_secret)),
            headers={"enterpriseId": known.enterprise_id} | (headers or {}),
            data={"grant_type": "client_credentials", "scope": known.scope} | form,
            timeout=60,
        )

    def log_in(self) -> "Caller":
        self.session.headers["authorization"] = f"Bearer {self.ask_for_token().json()['access_token']}"
        return self

    def send(self, method: str, path: str, timeout: float = 60, **options: Any) -> requests.Response:
        address = self.ohip.url + path.removeprefix(self.ohip.url)
        return self.session.request(method, address, timeout=timeout, **options)

    def get(self, path: str, **query: Any) -> requests.Response:
        return self.send("GET", path, params=query)

    def found(self, **query: Any) -> list[str]:
        """The ids of the reservations on one page of a search."""
        reply = self.get(SEARCH, **query)
        reply.raise_for_status()
        rows = reply.json()["reservations"].get("reservationInfo", []) if reply.content else []
        return [reservation_id(row) for row in rows]

    def start_job(self, **criteria: Any) -> requests.Response:
        return self.send("POST", SUMMARY, json={"criteria": {"hotelId": "LON", **criteria}})

    def run_job(self, **criteria: Any) -> requests.Response:
        job = self.start_job(**criteria).headers["Location"]
        self.ohip.chain.clock.sleep(60)
        return self.get(self.send("HEAD", job).headers["Location"])


def reservation_id(row: dict[str, Any]) -> str:
    return next(entry["id"] for entry in row["reservationIdList"] if entry["type"] == "Reservation")
