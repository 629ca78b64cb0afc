"""A reservation's nightly prices, from rateInfo."""

from datetime import date, timedelta

from nightaudit.clock import DateRange
from nightaudit.opera.client import Client
from nightaudit.opera.documents import day, dig, listed, objects
from nightaudit.opera.errors import CallError
from nightaudit.opera.transport import Json

LONGEST_SPAN = 21
LONGEST_STAY = 3660


def nights_of(stay: DateRange) -> DateRange:
    """The dates that have a price. For day use that is the day itself."""
    return DateRange(stay.start, stay.end - timedelta(days=1)) if stay.end > stay.start else stay


def is_plausible(stay: DateRange | None) -> bool:
    return stay is not None and 0 < len(stay) <= LONGEST_STAY + 1 and 1990 <= stay.start.year <= 2060


def fetch_rates(client: Client, hotel_id: str, reservation_id: str, stay: DateRange | None) -> Json:
    """rateInfo's reply for the whole stay, put together from several if the stay is too long for one."""

    def ask(**criteria: object) -> Json:
        path = f"/rsv/v1/hotels/{hotel_id}/reservations/rateInfo"
        asked = {"id": reservation_id, "type": "Reservation", "summaryInfo": True} | criteria
        return client.search("getRateInfo", path, hotel_id, asked)

    def ask_if_allowed(**criteria: object) -> Json:
        try:
            return ask(**criteria)
        except CallError as error:
            if error.status != 400:
                raise
            return {}

    if stay is None or not is_plausible(stay) or len(nights_of(stay)) <= LONGEST_SPAN:
        reply = ask()
        listed(reply, "summary", "details")
        return {key: value for key, value in reply.items() if key != "links"}

    # Whether the limit of 21 days holds for a call by id is not documented, so each way fills what the last left.
    nights = nights_of(stay)
    summary = ask_if_allowed().get("summary")
    details = _by_night(summary)
    for start in list(nights)[::LONGEST_SPAN]:
        span = DateRange(start, min(start + timedelta(LONGEST_SPAN - 1), nights.end))
        if any(night not in details for night in span):
            end = span.end + timedelta(days=1)
            part = ask_if_allowed(criteriaStartDate=start.isoformat(), criteriaEndDate=end.isoformat())
            details = {n: found for n, found in _by_night(part.get("summary")).items() if n in span} | details
    for night in nights:
        if night not in details:
            details[night] = _as_summary(night, ask(summaryInfo=False, detailDate=night.isoformat()).get("detail"))
    whole = summary if isinstance(summary, dict) else {}
    return {"summary": whole | {"details": [details[night] for night in sorted(details)]}}


def _by_night(summary: object) -> dict[date, Json]:
    return {night: each for each in objects(summary, "details") if (night := day(each, "summaryDate"))}


def _as_summary(night: date, detail: object) -> Json:
    return {
        "summaryDate": night.isoformat(),
        "revenue": dig(detail, "revenue", "amountBeforeTax"),
        "package": dig(detail, "totalPackageAmount"),
        "tax": dig(detail, "totalTaxAmount"),
        "currencyCode": dig(detail, "revenue", "currencyCode"),
        "rateSuppressed": dig(detail, "rateSuppressed"),
    }
