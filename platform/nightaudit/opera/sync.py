"""Loading OPERA into the raw tables: a whole sync, or only named reservations and profiles."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Property, Settings
from nightaudit.config.opera import OperaSettings
from nightaudit.errors import SettingsError
from nightaudit.lake import Lake
from nightaudit.lake.store import naming_failures
from nightaudit.opera.bulk import sync_in_bulk
from nightaudit.opera.client import Client
from nightaudit.opera.errors import CallError, OhipError
from nightaudit.opera.hotel import HotelSync
from nightaudit.opera.intake import Intake
from nightaudit.opera.jobs import Jobs
from nightaudit.opera.ledger import Ledger
from nightaudit.opera.names import DRIFT_CHECKS, FETCH_CHECKS, RATES, TABLES
from nightaudit.opera.raw import RawSession, RawTables
from nightaudit.outcome import Finding, Load

EXAMPLES = 10

Progress = Callable[[str], None]


def sync(
    settings: Settings,
    lake: Lake,
    days: DateRange | None,
    clock: Clock,
    progress: Progress,
    client: Client | None = None,
) -> Load:
    """Picks up every change, and loads `days`: by default those that are not complete."""
    with _running(settings, lake, clock, client, progress) as run:
        ledger = Ledger(lake, clock)
        hotels = [
            HotelSync(run.intake(hotel), run.client, ledger, days, progress)
            for hotel in settings.properties_of("opera")
        ]
        try:
            if run.client.settings.bulk_external_system:
                with naming_failures("Cannot keep OPERA's bulk results"):
                    sync_in_bulk(hotels, Jobs(run.client, lake.folder / "spool" / "opera"), progress)
            else:
                for hotel in hotels:
                    hotel.run()
        finally:
            run.load.problems += [problem for hotel in hotels for problem in hotel.problems]
        for hotel in hotels:
            hotel.advance_cursor()
        ledger.save_cursors()
    failed = [each for each in run.load.findings if each.failures and each.severity == "error"]
    run.load.problems += [f"{each.table} lacks {each.failures:,} rows (see {each.check})." for each in failed]
    return run.load


def refetch(
    settings: Settings,
    lake: Lake,
    clock: Clock,
    reservations: Mapping[str, Collection[str]] | None = None,
    profiles: Mapping[str, Collection[str]] | None = None,
    client: Client | None = None,
) -> Load:
    """Reads some reservations and profiles again. Both are given by property id.

    A rate or a profile that fails is recorded for the next sync and shows in the findings. It is no problem here.
    """
    reservations, profiles = reservations or {}, profiles or {}
    with _running(settings, lake, clock, client, lambda _: None) as run:
        for hotel in settings.properties_of("opera"):
            if reservations.get(hotel.id) or profiles.get(hotel.id):
                intake = run.intake(hotel)
                try:
                    intake.take_by_id(reservations.get(hotel.id, ()))
                    intake.take_profiles(profiles.get(hotel.id, ()))
                    intake.follow_merges()
                except CallError as error:
                    run.load.problems.append(f"{hotel.id}: {error}.")
    return run.load


def opera_of(settings: Settings) -> OperaSettings:
    if settings.opera is None:
        raise SettingsError("The settings have no [opera] section.")
    return settings.opera


@dataclass
class _Run:
    settings: Settings
    session: RawSession
    client: Client
    progress: Progress
    load: Load = field(default_factory=Load)

    def raw(self, hotel: Property) -> RawTables:
        return RawTables(self.session, hotel)

    def intake(self, hotel: Property) -> Intake:
        return Intake(hotel, self.client, self.raw(hotel), self.progress)

    def findings(self) -> Iterator[Finding]:
        for table, check in FETCH_CHECKS.items():
            errors = {
                f"{hotel.id} {key}": error
                for hotel in self.settings.properties_of("opera")
                for key, error in sorted(self.raw(hotel).errors(table).items())
            }
            yield Finding(check, table, len(errors), _not_fetched(table, errors) if errors else "", "error")
        for table, check in DRIFT_CHECKS.items():
            drift = self.session.drift[table]
            named = ", ".join(f"{name} in {rows:,} rows" for name, rows in drift.most_common(EXAMPLES))
            yield Finding(check, table, len(drift), named and f"Kept in the payload, but not read: {named}")


def _not_fetched(table: str, errors: dict[str, str]) -> str:
    what = "The rates of" if table == RATES else "The profiles of"
    whose = "reservations" if table == RATES else "guests"
    [(reason, _)] = Counter(errors.values()).most_common(1)
    return (
        f"{what} {len(errors):,} {whose} could not be fetched, and the next sync asks again "
        f"({', '.join(list(errors)[:EXAMPLES])}): {reason}"
    )


@contextmanager
def _running(settings: Settings, lake: Lake, clock: Clock, client: Client | None, progress: Progress) -> Iterator[_Run]:
    """Takes OPERA's turn at the lake, and afterwards fills in the run's account of itself."""
    with (
        lake.turn("opera"),
        nullcontext(client) if client else Client(opera_of(settings), clock) as client,
        closing(RawSession(settings, lake)) as session,
    ):
        run, calls_before = _Run(settings, session, client, progress), client.calls.copy()
        try:
            yield run
        except OhipError as error:
            run.load.problems.append(str(error))
        calls = client.calls - calls_before
        run.load.rows = {table: session.rows_written[table] for table in TABLES}
        run.load.findings = list(run.findings())
        run.load.facts = {"calls": calls.total(), **{f"calls: {name}": count for name, count in sorted(calls.items())}}
