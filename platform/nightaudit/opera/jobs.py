"""The asynchronous dailySummary API: start a job, ask after it, and read its result, which can be read once.

Each job has a record on disk, and its result is saved there before it is parsed. A killed run therefore loses
neither, and Oracle's limits on repeating a job are known to the next run.
"""

import re
from collections import deque
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import orjson
from pydantic import BaseModel, Field, ValidationError

from nightaudit.clock import DateRange
from nightaudit.opera.client import Client
from nightaudit.opera.documents import listed
from nightaudit.opera.errors import CallError
from nightaudit.opera.transport import MEGABYTE, Json, Pace, Reply, Request, parse

LONGEST_SPAN = 94
MOST_ROWS = 4000  # the schema's cap. Nothing in a result says that it was reached
LARGEST_RESULT = 64 * MEGABYTE
CALLS_PER_SECOND = 2.4  # under 150 a minute
SIDE_BY_SIDE = 100
BETWEEN_MODIFIED_JOBS = timedelta(hours=3)
BETWEEN_IDENTICAL_JOBS = timedelta(minutes=31)
PATIENCE = timedelta(hours=1)


class Job(BaseModel):
    """Asks for the stays on some days, or for those modified between two times."""

    hotel_id: str
    stays: tuple[date, date] | None = None
    modified: tuple[datetime, datetime] | None = None
    name: str = Field(default_factory=lambda: uuid4().hex)
    started_at: datetime | None = None
    summary_id: str | None = None
    is_closed: bool = False
    error: str | None = None

    @property
    def days(self) -> DateRange | None:
        return DateRange(*self.stays) if self.stays else None

    @property
    def criteria(self) -> Json:
        if self.stays:
            return {"timeSpan": dict(zip(("startDate", "endDate"), self.stays, strict=True))}
        bounds = ("startLastModifiedDate", "endLastModifiedDate")
        return {"lastModifiedDate": dict(zip(bounds, self.modified or (), strict=True))}


class Jobs:
    def __init__(self, client: Client, folder: Path) -> None:
        self._client, self._clock, self._folder = client, client.clock, folder
        self._pace = Pace(CALLS_PER_SECOND, client.clock)
        self._queue: deque[Job] = deque()
        folder.mkdir(parents=True, exist_ok=True)
        self._started = sorted(self._recorded(), key=lambda job: job.started_at or self._clock.now())
        self._running = [job for job in self._started if not job.is_closed]

    def may_ask_for_changes(self, hotel_id: str) -> bool:
        return not any(job.modified for job in self._lately(hotel_id, BETWEEN_MODIFIED_JOBS))

    def ask(self, job: Job) -> None:
        self._queue.append(job)

    def finished(self) -> Iterator[Job]:
        """Each job as it ends, with its result saved or its `error` set. More may be asked for meanwhile."""
        ended = [job for job in self._running if self._result(job).exists()]
        self._running = [job for job in self._running if job not in ended]
        yield from ended
        while self._queue or self._running:
            while self._queue and len(self._running) < SIDE_BY_SIDE:
                if self._start(job := self._queue.popleft()):
                    self._running.append(job)
                else:
                    yield job
            if self._running:
                self._clock.sleep(self._client.settings.bulk_poll_seconds)
            for job in list(self._running):
                if self._has_ended(job):
                    self._running.remove(job)
                    yield job

    def rows(self, job: Job) -> list[Json] | None:
        """None if the job failed or its result is not whole, and then `job.error` says why."""
        if job.error:
            return None
        try:
            body = self._result(job).read_bytes()
            rows = listed(parse(body), "reservations") if body else []
        except CallError as error:
            job.error = str(error)
            return None
        if len(rows) >= MOST_ROWS:
            job.error = f"the result reached its cap of {MOST_ROWS:,} reservations"
        return None if job.error else rows

    def close(self, job: Job) -> None:
        """Call once the result is in the lake."""
        job.is_closed = True
        if job.started_at:
            self._record(job)
        self._result(job).unlink(missing_ok=True)

    def _start(self, job: Job) -> bool:
        # An identical request is refused for half an hour, and what was read then may have changed since.
        taken = {each.stays for each in self._lately(job.hotel_id, BETWEEN_IDENTICAL_JOBS)}
        while job.stays and job.stays in taken and len(DateRange(*job.stays)) < LONGEST_SPAN:
            job.stays = (job.stays[0], job.stays[1] + timedelta(days=1))
        body = orjson.dumps({"criteria": {"hotelId": job.hotel_id, **job.criteria}})
        asked_at = self._clock.now()
        try:
            job.summary_id = _id_in(self._call(job, "startReservationsDailySummaryProcess", "POST", body=body))
        except CallError as error:
            job.error = str(error)
            return False
        job.started_at = asked_at
        self._started.append(job)
        self._record(job)
        return True

    def _has_ended(self, job: Job) -> bool:
        try:
            reply = self._call(job, "getReservationsProcessStatus", "HEAD", f"/{job.summary_id}")
            status = reply.headers.get("Status", "").lower()
            # A failed job can answer 201 with a Location, like one that is done.
            if "invalid" in status or (reply.status == 201 and status not in ("completed", "")):
                raise CallError("OPERA ended the job as invalid")
            if reply.status == 201:
                result = self._call(job, "getReservationsDailySummary", "GET", f"/{_id_in(reply)}")
                _write(self._result(job), result.body)
                return True
            if job.started_at and self._clock.now() - job.started_at > PATIENCE:
                raise CallError("the job did not finish within an hour")
        except CallError as error:
            job.error = str(error)
        return job.error is not None

    def _call(self, job: Job, operation: str, method: str, tail: str = "", body: bytes | None = None) -> Reply:
        system = self._client.settings.bulk_external_system
        path = f"/rsv/async/v1/externalSystems/{system}/hotels/{job.hotel_id}/reservations/dailySummary{tail}"
        self._pace.wait()
        request = Request(operation, method, path, body=body, largest_reply=LARGEST_RESULT)
        return self._client.call(request, job.hotel_id, parsed=False)

    def _lately(self, hotel_id: str, period: timedelta) -> list[Job]:
        since = self._clock.now() - period
        return [job for job in self._started if job.hotel_id == hotel_id and (job.started_at or since) > since]

    def _recorded(self) -> Iterator[Job]:
        """The jobs that are unfinished or still count against a limit. The files of the rest are removed."""
        kept = set()
        for path in self._folder.glob("*.json"):
            try:
                job = Job.model_validate_json(path.read_bytes())
            except ValidationError:
                continue
            life = BETWEEN_MODIFIED_JOBS if job.is_closed else timedelta(days=2)
            if job.started_at and self._clock.now() - job.started_at < life:
                kept |= {path} if job.is_closed else {path, self._result(job)}
                yield job
        for path in set(self._folder.iterdir()) - kept:
            path.unlink()

    def _record(self, job: Job) -> None:
        _write(self._folder / f"{job.name}.json", job.model_dump_json().encode())

    def _result(self, job: Job) -> Path:
        return self._folder / f"{job.name}.result"


def _id_in(reply: Reply) -> str:
    """Only the id is taken from a Location, so that the token goes to no other address than the gateway's."""
    if found := re.search(r"/dailySummary/([\w-][\w.-]*)/?(\?|$)", reply.headers.get("Location", ""), re.ASCII):
        return found[1]
    raise CallError("the reply has no usable Location")


def _write(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    draft.replace(path)
