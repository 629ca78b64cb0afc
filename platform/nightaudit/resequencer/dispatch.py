"""Serves one external system: claims a group, delivers it, records the answer, and goes round again."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import requests

from nightaudit.errors import NightauditError
from nightaudit.resequencer import delivery, groups
from nightaudit.resequencer.groups import Failure, Group
from nightaudit.resequencer.lease import Lease
from nightaudit.resequencer.notices import send_notices
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import LAKE

logger = logging.getLogger(__name__)

Append = Callable[[Group], None]
"""The `lake:` endpoint. It raises to fail the group."""


@dataclass
class Dispatched:
    events: int = 0
    groups: int = 0
    failures: int = 0
    halted: bool = False


def dispatch(
    queue: Queue, name: str, append: Append, *, linger: float = 0, stop: Callable[[], bool] = lambda: False
) -> Dispatched:
    """Returns when nothing is due within `linger` seconds, or at once if another dispatcher has the system."""
    dispatched, lease = Dispatched(), Lease(queue, name)
    if not lease.take():
        return dispatched
    with lease.kept(), requests.Session() as session:
        deliver = _deliverer(queue, name, session, append)
        while not stop():
            with lease.writing() as (db, system, state):
                if not groups.is_served(system):
                    dispatched.halted = system.err_status == "Y"
                    break
                group = groups.claim(queue, db, system, state)
                due = None if group else groups.due_at(queue, db, system)
            if group:
                failure = deliver(group)
                with lease.writing() as (db, system, _):
                    dispatched.events += groups.settle(queue, db, system, group, failure)
                dispatched.groups += 1
                if failure:
                    dispatched.failures += 1
                    logger.warning("Group %s of %s failed. %s", group.id, name, failure.reason)
            elif due and (wait := due - queue.clock.now()) <= timedelta(seconds=linger):
                queue.clock.sleep(min(wait.total_seconds(), 1))
            else:
                break
    if dispatched.halted:
        send_notices(queue)
    return dispatched


def _deliverer(queue: Queue, name: str, session: requests.Session, append: Append) -> Callable[[Group], Failure | None]:
    headers: dict[str, str] = {}

    def deliver(group: Group) -> Failure | None:
        try:
            if group.endpoint == LAKE:
                append(group)
                return None
            headers.update(headers or delivery.secret_headers(queue.options, name))
            return delivery.post(session, group, headers, queue.options.timeout_seconds)
        except NightauditError as error:
            return Failure(str(error))
        except Exception as error:  # Any fault must count towards the halt, or nobody would hear of it.
            return Failure(f"Delivery failed with {type(error).__name__}.")

    return deliver
