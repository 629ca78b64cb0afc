"""Tries the queue and the mail server. It neither polls, which removes events, nor posts to an endpoint."""

from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile

from nightaudit import mail
from nightaudit.config import Settings
from nightaudit.config.events import MailSettings
from nightaudit.errors import NightauditError, remedy_for
from nightaudit.resequencer.delivery import secret_headers, shown
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.status import SystemStatus, statuses


def diagnose(settings: Settings) -> Iterator[tuple[str, str | None]]:
    if settings.mail:
        yield f"Mail server {settings.mail.host}", remedy_for(partial(_sign_in, settings.mail))
    if not settings.events:
        return
    try:
        with Queue(settings, patience=5) as queue:
            yield f"Event spool {queue.spool.folder}", remedy_for(partial(_write_to_spool, queue))
            found = statuses(queue)
            yield f"Event queue {queue.database.name}", None
            for system in found:
                yield f"External system {system.name}", remedy_for(partial(_check_system, queue, system))
    except NightauditError as error:
        yield "Event queue", str(error)


def _sign_in(smtp: MailSettings) -> None:
    with mail.signed_in(smtp) as server:
        server.noop()


def _write_to_spool(queue: Queue) -> None:
    with queue.spool.turn("doctor"), TemporaryFile(dir=queue.spool.folder) as file:
        file.write(b"\n")


def _check_system(queue: Queue, system: SystemStatus) -> None:
    secret_headers(queue.options, system.name)
    if (endpoint := shown(system.configuration.ext_sys_endpoint)) in ("none", "not valid"):
        raise NightauditError(f"Its endpoint is {endpoint}. Run `nightaudit events set {system.name} --endpoint URL`.")
    if system.halted:
        raise NightauditError(system.why_halted)
