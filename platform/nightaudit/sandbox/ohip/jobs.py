"""The asynchronous dailySummary API: start a job, ask after it, and read its result once."""

import uuid
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from nightaudit.clock import DateRange
from nightaudit.sandbox.books import Hotel
from nightaudit.sandbox.ohip.index import DateIndex
from nightaudit.sandbox.ohip.messages import Criteria, Json, Refusal, Reply, Request, invalid, strictly
from nightaudit.sandbox.ohip.summaries import modified, summary_row
from nightaudit.sandbox.ohip.switches import Switches
from nightaudit.sandbox.records import Booking

LONGEST_SPAN = 94
BETWEEN_MODIFIED_JOBS = timedelta(hours=3)
BETWEEN_IDENTICAL_JOBS = timedelta(minutes=30)
ALL_DAYS = DateRange(date.min, date.max)
MODIFIED_BOUNDS = ("startLastModifiedDate", "endLastModifiedDate")


@dataclass
class Job:
    hotel_id: str
    started_at: datetime
    rows: list[Json]
    fails: bool
    result_id: str


class Jobs:
    def __init__(self, index: DateIndex) -> None:
        self.poisoned: set[date] = set()  # A job that covers one of these stay dates fails, every time.
        self._index = index
        self._jobs: dict[str, Job] = {}
        self._unread: dict[str, Job] = {}
        self._last_started: dict[tuple[str, object], datetime] = {}

    def start(self, request: Request, hotel: Hotel, switches: Switches) -> Reply:
        wrapped = strictly(request.body, ["criteria"]).get("criteria", {})
        criteria = strictly(wrapped, ["hotelId", "timeSpan", "lastModifiedDate"])
        if criteria.get("hotelId", hotel.id) != hotel.id:
            raise invalid("hotelId")
        if ("timeSpan" in criteria) == ("lastModifiedDate" in criteria):
            raise Refusal(400, "Either timeSpan or lastModifiedDate is required.", "OPERAWS-GEN01243")
        if "timeSpan" in criteria:
            days = _time_span(criteria["timeSpan"])
            self._keep_apart(hotel, days, BETWEEN_IDENTICAL_JOBS, switches)
            found, fails = self._staying(hotel, days), any(day in days for day in self.poisoned)
            shown = days if switches.clip_nights else ALL_DAYS
        else:
            first, last = _modified_window(criteria["lastModifiedDate"], switches)
            self._keep_apart(hotel, "modified", BETWEEN_MODIFIED_JOBS, switches)
            found = [each for each in hotel.bookings.values() if first <= modified(hotel, each, switches) <= last]
            shown, fails = ALL_DAYS, False
        id, today = str(uuid.uuid4()), hotel.today
        # The schema caps the result, and nothing in it says when rows were left out.
        rows = [summary_row(hotel, booking, today, shown, switches) for booking in found[: switches.job_rows]]
        job = Job(hotel.id, hotel.chain.now(), rows, fails, result_id=str(uuid.uuid4()))
        self._jobs[id] = self._unread[job.result_id] = job
        return Reply(202, headers={"Location": _address(request, f"{request.path}/{id}")})

    def status(self, request: Request, hotel: Hotel, switches: Switches) -> Reply:
        job = self._jobs.get(request.params["summaryId"])
        if job is None or job.hotel_id != hotel.id:
            raise Refusal(404)
        if (age := _age(job, hotel)) < switches.job_seconds:
            # As reported, Retry-After counts down from 300 however soon the job will be done.
            return Reply(200, headers={"Status": "Processing", "Retry-After": str(max(300 - int(age), 1))})
        result = _address(request, f"{request.path.rpartition('/')[0]}/{job.result_id}")
        status = "INVALID REQUEST" if job.fails else "Completed"
        return Reply(201, headers={"Status": status, "Location": result})

    def result(self, request: Request, hotel: Hotel, switches: Switches) -> Reply:
        job = self._unread.get(request.params["summaryId"])
        if job is None or job.hotel_id != hotel.id or _age(job, hotel) < switches.job_seconds:
            raise Refusal(404, "No result was found for this request.", "OPERAWS-GEN01244")
        if job.fails:
            raise Refusal(500, "A database error occurred.", "OPERAWS-ODE09999")
        del self._unread[job.result_id]
        rows, job.rows = job.rows, []
        return Reply(200, {"reservations": rows}) if rows or switches.empty_result == 200 else Reply(204)

    def _staying(self, hotel: Hotel, days: DateRange) -> list[Booking]:
        arrived = self._index.between(hotel, "arrival", None, days.end)
        ids = arrived & self._index.between(hotel, "departure", days.start, None)
        return [hotel.bookings[id] for id in sorted(ids) if hotel.bookings[id].nights[-1].day >= days.start]

    def _keep_apart(self, hotel: Hotel, kind: object, gap: timedelta, switches: Switches) -> None:
        now, last = hotel.chain.now(), self._last_started.get((hotel.id, kind))
        if last and now - last < gap:
            detail = f"Such a request is allowed once every {gap.total_seconds() / 60:.0f} minutes."
            raise Refusal(switches.too_soon_status, detail, "OPERAWS-GEN01286")
        self._last_started[hotel.id, kind] = now


def _age(job: Job, hotel: Hotel) -> float:
    return (hotel.chain.now() - job.started_at).total_seconds()


def _address(request: Request, path: str) -> str:
    return f"http://{request.headers.get('host')}{path}"


def _time_span(given: object) -> DateRange:
    span = Criteria(strictly(given, ["startDate", "endDate"]))
    start, end = span.day("startDate"), span.day("endDate")
    if not start or not end or end < start:
        raise invalid("timeSpan")
    if len(days := DateRange(start, end)) > LONGEST_SPAN:
        raise Refusal(400, f"The time span may not exceed {LONGEST_SPAN} days.", "OPERAWS-ODE09998")
    return days


def _modified_window(given: object, switches: Switches) -> tuple[datetime, datetime]:
    window = Criteria(strictly(given, MODIFIED_BOUNDS))
    try:
        # A bare date is its midnight, and a zone is ignored.
        first, last = (datetime.fromisoformat(window.text(end) or "").replace(tzinfo=None) for end in MODIFIED_BOUNDS)
    except ValueError:
        raise invalid("lastModifiedDate") from None
    if last < first:
        raise invalid("lastModifiedDate")
    if last - first > timedelta(days=switches.modified_window_days):
        detail = f"The time span may not exceed {switches.modified_window_days} days."
        raise Refusal(400, detail, "OPERAWS-ODE09998")
    return first, last
