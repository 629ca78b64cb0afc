"""How each external system stands, and the checks drawn from that."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from nightaudit.config.events import GLOBAL
from nightaudit.outcome import Finding, Severity
from nightaudit.resequencer.groups import LONGEST_WAITING, OPEN_GROUP, due_at, is_served
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.spool import polled_at
from nightaudit.resequencer.systems import unknown_system
from nightaudit.resequencer.tables import ERROR, GAP, IS_PENDING, IS_UNREADABLE, events, log, systems

TABLE = "events.queue"
CHECKS: dict[str, Severity] = {
    "no_system_is_halted": "error",
    "backlog_is_young": "warn",
    "replies_are_stored": "warn",
    "events_are_readable": "warn",
    "polls_succeed": "warn",
    "no_poll_was_lost": "warn",
}


@dataclass(frozen=True)
class SystemStatus:
    name: str
    state: str
    configuration: sa.Row[Any]
    pending: int
    backlog_seconds: int
    wait_seconds: int | None
    unreadable_ids: list[str]
    gaps_today: int
    failure: str

    @property
    def halted(self) -> bool:
        return self.configuration.err_status == "Y"

    @property
    def why_halted(self) -> str:
        return f"{self.name} has halted. {self.failure} Run `nightaudit events reset {self.name}`, or `skip`."


def statuses(queue: Queue, only: str | None = None) -> list[SystemStatus]:
    with queue.database.reading() as db:
        real = {row.external_system_id: row for row in db.execute(systems.select()) if row.external_system_id != GLOBAL}
        if only and only not in real:
            raise unknown_system(only, list(real))
        return [_status(queue, db, real[name]) for name in ([only] if only else sorted(real))]


def _status(queue: Queue, db: sa.Connection, system: sa.Row[Any]) -> SystemStatus:
    name, now = system.external_system_id, queue.clock.now()
    its_events = events.c.external_system_id == name
    oldest = db.execute(LONGEST_WAITING, {"system": name}).first()
    due = due_at(queue, db, system) if is_served(system) else None
    failure = last_failure(db, name)
    gaps = sa.select(sa.func.count()).where(
        log.c.external_system_id == name,
        log.c.status == ERROR,
        log.c.creation_timestamp > now - timedelta(days=1),
        log.c.integration_id == GAP,
    )
    return SystemStatus(
        name=name,
        state="ERROR" if failure or system.err_status == "Y" else "PROCESSING" if oldest else "CLOSED",
        configuration=system,
        pending=db.execute(sa.select(sa.func.count()).where(its_events, IS_PENDING)).scalar_one(),
        backlog_seconds=max(round((now - oldest.creation_timestamp).total_seconds()), 0) if oldest else 0,
        wait_seconds=max(round((due - now).total_seconds()), 0) if due else None,
        unreadable_ids=list(db.scalars(sa.select(events.c.business_event_id).where(its_events, IS_UNREADABLE))),
        gaps_today=db.execute(gaps).scalar_one(),
        failure=failure,
    )


def last_failure(db: sa.Connection, name: str) -> str:
    """What is wrong with the open group, if anything."""
    failed = next((each for each in db.execute(OPEN_GROUP, {"system": name}).all() if each.status == ERROR), None)
    if failed is None:
        return ""
    reason = db.scalar(
        sa.select(log.c.log_message)
        .filter_by(external_system_id=name, status=ERROR, integration_id="dispatch")
        .order_by(log.c.creation_timestamp.desc())
        .limit(1)
    )
    return f"Event {failed.business_event_id} failed on attempt {failed.retry_cnt}. {reason or ''}".strip()


def findings(queue: Queue, found: list[SystemStatus]) -> list[Finding]:
    """One finding for each of `CHECKS`."""
    limit, now = timedelta(minutes=queue.options.backlog_minutes), queue.clock.now()
    stuck = [file for file in queue.spool.waiting() if now - polled_at(file) > limit]
    complaints = {
        "no_system_is_halted": [each.why_halted for each in found if each.halted],
        "backlog_is_young": [
            f"{each.name} has {each.pending:,} events waiting, the oldest for {each.backlog_seconds // 60:,} minutes."
            for each in found
            if each.backlog_seconds > limit.total_seconds()
        ],
        "replies_are_stored": [
            f"Replies have waited in {queue.spool.folder} since {polled_at(file):%F %T} UTC." for file in stuck[:1]
        ],
        "events_are_readable": [
            f"{each.name} has unreadable events ({len(each.unreadable_ids):,}), such as {each.unreadable_ids[0]}."
            for each in found
            if each.unreadable_ids
        ],
        "polls_succeed": queue.spool.recall("refusals"),
        "no_poll_was_lost": [
            f"Polls of {each.name} got no reply in the last day ({each.gaps_today:,}): events may be missing."
            for each in found
            if each.gaps_today
        ],
    }
    return [
        Finding(check, TABLE, len(complaints[check]), " ".join(complaints[check]), severity)
        for check, severity in CHECKS.items()
    ]
