"""The sample group with a home that loads it, for tests of the platform as a whole."""

from contextlib import contextmanager
from datetime import UTC, datetime

from nightaudit.athenaeum.sync import sync as sync_athenaeum
from nightaudit.clock import ManualClock
from nightaudit.legacy.load import load as load_legacy
from nightaudit.models.project import load_project
from nightaudit.opera.sync import sync as sync_opera
from nightaudit.sandbox.group import HOTELS, sample_group
from platform_tests.home import Home

SMALL_HOTELS = tuple(hotel._replace(rooms=5) for hotel in HOTELS)
# Both the London and the New York clocks go forward in the month before.
APRIL = datetime(2025, 4, 3, 12, tzinfo=UTC)


@contextmanager
def small_group(folder, clock=None, days=35, more="", hotels=SMALL_HOTELS, seed=1):
    home = Home(folder)
    with sample_group(folder, clock or ManualClock(APRIL), days, hotels, seed) as group:
        home.configure(group.settings + more)
        yield home, group


def load(home, clock):
    """What `sync` loads, without Dagster."""
    settings, lake, quiet = home.settings, home.lake, lambda _: None
    assert not sync_opera(settings, lake, None, clock, quiet).problems
    assert not (settings.athenaeum and sync_athenaeum(settings, lake, None, clock, quiet).problems)
    assert not (settings.legacy and load_legacy(settings, lake, clock, quiet).problems)


def contents(home):
    """Every model's rows."""
    return {name: home.lake.query(f"select * from {name}") for name in load_project(home.settings).models}


def differences(home, before):
    """For each model that is no longer as it was, some of the rows that are on one side only."""
    sql = """(select 'before' as side, * from (from before except all from {0}) limit 2)
             union all (select 'now', * from (from {0} except all from before) limit 2)"""
    found = {name: home.lake.query(sql.format(name), before=rows).to_pylist() for name, rows in before.items()}
    return {name: rows for name, rows in found.items() if rows}
