from contextlib import ExitStack

import pytest

from nightaudit.clock import ManualClock
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import set_system
from platform_tests.resequencer.parts import START, Desk, Mailbox, Target, serving


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/events.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def target():
    with serving(Target()) as server:
        yield server


@pytest.fixture
def mailbox():
    with Mailbox().open() as box:
        yield box


@pytest.fixture
def desk_with(home, database, target):
    """Opens the queue, with more settings after those of [events]. The system CRM posts to `target`."""
    clock = ManualClock(START)
    with ExitStack() as stack:

        def open_desk(toml="", **options):
            settings = home.configure(f'[events]\ndatabase = "{database}"\n{toml}')
            queue = stack.enter_context(Queue(settings, clock, **options))
            set_system(queue, "CRM", endpoint=target.url)
            return Desk(queue)

        yield open_desk


@pytest.fixture
def desk(desk_with):
    return desk_with()
