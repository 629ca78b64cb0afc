"""Changed ids and nightly revenue from dailySummary jobs, which wait side by side for all hotels."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from nightaudit.clock import DateRange
from nightaudit.opera.documents import day
from nightaudit.opera.hotel import HotelSync
from nightaudit.opera.jobs import Job, Jobs
from nightaudit.opera.names import RESERVATIONS
from nightaudit.opera.revenue import Revenue, by_reservation

CLOCK_SKEW = timedelta(minutes=10)
FAILED_JOBS_PER_HOTEL = 40


def sync_in_bulk(hotels: Sequence[HotelSync], jobs: Jobs, progress: Callable[[str], None]) -> None:
    for hotel in hotels:
        if hotel.cursor.changes_read_at and jobs.may_ask_for_changes(hotel.hotel.id):
            progress(f"{hotel.hotel.id}: asking for the reservations that changed")
            jobs.ask(_changes_job(hotel))
    # Jobs that a killed run left behind end here too.
    ended = list(jobs.finished())

    revenues = {}
    for hotel in hotels:
        own = [job for job in ended if job.hotel_id == hotel.hotel.id]
        fresh = next(
            (job for job in own if job.modified and (job.started_at or hotel.started_at) >= hotel.started_at), None
        )
        hotel.run(_changed_ids(hotel, jobs, fresh, progress) if fresh else None)
        if hotel.is_reachable:
            revenues[hotel.hotel.id] = revenue = Revenue(hotel)
            for job in own:
                revenue.store(job, jobs.rows(job) or [])
        for job in own:
            jobs.close(job)

    for hotel_id, revenue in revenues.items():
        windows = revenue.windows()
        progress(f"{hotel_id}: waiting for {len(windows)} dailySummary jobs")
        for days in windows:
            jobs.ask(Job(hotel_id=hotel_id, stays=(days.start, days.end)))
    failures = dict.fromkeys(revenues, 0)
    second_tries: set[str] = set()
    for job in jobs.finished():
        revenue = revenues[job.hotel_id]
        if (rows := jobs.rows(job)) is not None:
            revenue.store(job, rows)
        else:
            failures[job.hotel_id] += 1
            may_retry = failures[job.hotel_id] < FAILED_JOBS_PER_HOTEL and job.name not in second_tries
            successors = _successors(job) if may_retry else []
            second_tries |= {each.name for each in successors if len(successors) == 1}
            for successor in successors:
                jobs.ask(successor)
            if not successors:
                revenue.give_up(job)
        jobs.close(job)
    for revenue in revenues.values():
        revenue.finish()


def _changes_job(hotel: HotelSync) -> Job:
    """Oracle does not say whether this filter is in UTC or in the hotel's time, so it spans both."""
    zone = ZoneInfo(hotel.hotel.timezone)
    since = min(hotel.cursor.changes_read_at or hotel.started_at, hotel.started_at)
    moments = since - CLOCK_SKEW, hotel.started_at + CLOCK_SKEW
    offsets = {timedelta(0), *(moment.astimezone(zone).utcoffset() or timedelta(0) for moment in moments)}
    first, last = (moment.replace(tzinfo=None, microsecond=0) for moment in moments)
    return Job(hotel_id=hotel.hotel.id, modified=(first + min(offsets), last + max(offsets)))


def _changed_ids(hotel: HotelSync, jobs: Jobs, job: Job, progress: Callable[[str], None]) -> set[str] | None:
    if (rows := jobs.rows(job)) is None:
        progress(f"{hotel.hotel.id}: no list of changes ({job.error}), so the whole book is read")
        return None
    changed = by_reservation(rows)
    start = hotel.scope.book_start
    earlier = {key for key, row in changed.items() if (day(row, "departure") or start) < start}
    # A stay from before the book that is not in the lake is history that nobody has asked for yet.
    return changed.keys() - (earlier - hotel.raw.newest(RESERVATIONS, earlier).keys())


def _successors(job: Job) -> list[Job]:
    """A job that failed is halved, to find the days at fault. One that was refused or lost gets another try."""
    assert job.days
    start, end = job.days.start, job.days.end
    if job.started_at is None:
        parts = [DateRange(start, end + timedelta(days=1))]  # perhaps as identical to one whose reply was lost
    elif start < end:
        middle = start + (end - start) // 2
        parts = [DateRange(start, middle), DateRange(middle + timedelta(days=1), end)]
    else:
        parts = []
    return [Job(hotel_id=job.hotel_id, stays=(part.start, part.end)) for part in parts]
