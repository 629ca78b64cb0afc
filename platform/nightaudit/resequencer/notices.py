"""Mail to operators: that a system has halted, or that the database is away."""

import logging
from datetime import datetime, timedelta

import sqlalchemy as sa

from nightaudit import mail
from nightaudit.config.events import GLOBAL
from nightaudit.errors import NightauditError
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.status import last_failure
from nightaudit.resequencer.tables import ERROR, IS_IN_OPEN_GROUP, events, log, states, systems

logger = logging.getLogger(__name__)

TRY_AGAIN_AFTER = timedelta(minutes=5)
OUTAGE = timedelta(minutes=5)
BODY = """\
Business events are no longer being sent to {name}. They are still captured, and none is lost.

{failure}

When the endpoint is well again:   nightaudit events reset {name}
If it will never take that event:  nightaudit events skip {name}
"""


def send_notices(queue: Queue) -> None:
    """One mail for each halt. It stays owed until a mail server has taken it."""
    now = queue.clock.now()
    with queue.database.reading() as db:
        owed = db.scalars(sa.select(states.c.external_system_id).where(states.c.mail_due <= now)).all()
    for name in owed:
        state = states.update().where(states.c.external_system_id == name)
        with queue.database.writing() as db:
            # Postponing it first keeps other processes from sending it too.
            if not db.execute(state.where(states.c.mail_due <= now), {"mail_due": now + TRY_AGAIN_AFTER}).rowcount:
                continue
            rows = db.execute(systems.select().where(systems.c.external_system_id.in_([name, GLOBAL]))).all()
            addresses = {row.external_system_id: row.err_email for row in rows}
            is_halted = any(row.external_system_id == name and row.err_status == "Y" for row in rows)
            failure = last_failure(db, name)
        try:
            sent = is_halted and _send(queue, name, addresses.get(name) or addresses.get(GLOBAL), failure)
        except NightauditError as error:
            logger.warning("%s has halted, and the mail about it will be tried again. %s", name, error)
            continue
        with queue.database.writing() as db:
            if sent:
                _stamp(queue, db, name)
            db.execute(state, {"mail_due": None})


def _send(queue: Queue, name: str, address: str | None, failure: str) -> bool:
    smtp = queue.settings.mail
    to = [address] if address else smtp and smtp.failures_to
    if not smtp or not to:
        logger.warning("%s has halted. No mail is sent without [mail] and an address (`events set --email`).", name)
        return False
    mail.send(smtp, to, f"Nightaudit: events to {name} have halted", BODY.format(name=name, failure=failure))
    return True


def report_outage(queue: Queue, waiting_since: datetime, error: NightauditError) -> None:
    """Mails once for each outage of the database, to addresses that are not kept in it."""
    smtp, since = queue.settings.mail, f"{waiting_since:%F %T} UTC"
    if not smtp or not smtp.failures_to or queue.clock.now() - waiting_since < OUTAGE:
        return
    if queue.spool.recall("outage") != [since]:
        queue.spool.remember("outage", [since])
        body = f"{error}\n\nReplies since {since} wait in {queue.spool.folder}, and are stored when it is back."
        try:
            mail.send(smtp, smtp.failures_to, "Nightaudit: the event queue is not available", body)
        except NightauditError as unsent:
            logger.warning("%s", unsent)


def _stamp(queue: Queue, db: sa.Connection, name: str) -> None:
    stamp = {"error_mail_timestamp": queue.clock.now()}
    failed = db.execute(
        events.update()
        .where(events.c.external_system_id == name, IS_IN_OPEN_GROUP, events.c.status == ERROR)
        .returning(events.c.group_id, events.c.business_event_id, events.c.retry_cnt),
        stamp,
    )
    for event in failed.mappings().all():
        its_line = log.update().filter_by(external_system_id=name, status=ERROR, **event)
        db.execute(its_line, stamp)
