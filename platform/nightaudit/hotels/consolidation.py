"""One consolidation run."""

from collections.abc import Callable, Sequence
from datetime import datetime

from nightaudit.clock import Clock
from nightaudit.config.hotels import HotelsSettings, Provider
from nightaudit.hotels import descriptions, tables
from nightaudit.hotels.feeds import FeedReader
from nightaudit.hotels.identities import commit_changes
from nightaudit.hotels.placing import place
from nightaudit.hotels.providers import Providers, Roles
from nightaudit.hotels.publishing import fill_geocodes, publish
from nightaudit.hotels.tables import CHANGES, count
from nightaudit.hotels.workload import take_batch
from nightaudit.lake import Lake
from nightaudit.lake.store import naming_failures
from nightaudit.outcome import Finding, Load

TURN = "hotels"
PUBLISHED = (
    tables.DESCRIPTION,
    tables.ARCHIVE,
    tables.CONSOLIDATED,
    tables.CROSSREFERENCE,
    CHANGES,
    tables.REVIEW,
    tables.FEED_FAULTS,
)
WARNINGS = {"providers_are_known": tables.DESCRIPTION, "feeds_have_no_faults": tables.FEED_FAULTS}


def consolidate(
    settings: HotelsSettings,
    lake: Lake,
    clock: Clock,
    *,
    only: Sequence[Provider] = (),
    allow_retirements: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Load:
    """Loads the feeds and runs the processors. A feed that is refused is a problem, and holds up no other."""
    with lake.turn(TURN), naming_failures("Cannot consolidate the hotels"):
        publish(lake)
        providers, now = Providers(settings, lake), descriptions.revision_time(lake, clock.now())
        with descriptions.connect(lake) as db:
            progress(f"Reading the feeds in {settings.source}")
            delivery = FeedReader(settings, db, providers, now, allow_retirements).read_all(
                lake.properties(tables.DESCRIPTION)
            )
            roles = Roles.of(settings, providers, only)
            revised = descriptions.store(settings, lake, db, delivery, roles, now)
        progress(f"Feeds read: {len(delivery.read):,}. Descriptions new or changed: {revised:,}")

        run = process(settings, lake, providers, roles, now, progress)
        if not settings.updated.enabled or roles.selected:
            fill_geocodes(lake)

        load = _outcome(lake, run)
        load.problems = delivery.problems
        load.facts = {"feeds read": len(delivery.read), "descriptions changed": revised} | load.facts
        unknown = providers.unknown([settings.base_provider, *settings.never_match])
        detail = f"The settings name providers that no feed has: {', '.join(unknown)}" if unknown else ""
        load.findings.append(Finding("providers_are_known", tables.DESCRIPTION, len(unknown), detail))
        return load


def process(
    settings: HotelsSettings,
    lake: Lake,
    providers: Providers,
    roles: Roles,
    now: datetime,
    progress: Callable[[str], None] = lambda _: None,
) -> int:
    """Works through the batches, and returns the number under which their changes are logged."""
    run = int(lake.properties(CHANGES).get("run", 0)) + 1
    more, rulings_checked = True, False
    while more:
        with lake.connect(*PUBLISHED, tables.DECISIONS) as db:
            more = take_batch(db, settings, roles)
            if not (tasks := count(db, "tasks")):
                break
            progress(f"Hotels to consolidate: {tasks:,}")
            place(db, lake, str(settings.any_chain_code), len(providers))
            commit_changes(db, lake, roles, run, now)
            # A hotel that has just come back may bring a link that calls for its neighbours to be regrouped.
            if (
                not more
                and not rulings_checked
                and count(db, "rulings where is_link and (id_a is null or id_b is null)")
            ):
                more = rulings_checked = True
        publish(lake)
    return run


def refusals(load: Load) -> Finding:
    """The refused feeds, under the check by which every source's job reports its problems."""
    return Finding("loads", PUBLISHED[0], len(load.problems), "\n".join(load.problems), "error")


def _outcome(lake: Lake, run: int) -> Load:
    with lake.connect(*PUBLISHED) as db:
        rows = {name: count(db, name) for name in PUBLISHED}
        changes = db.execute(f"select change, count(*) from {CHANGES} where run = ? group by all order by all", [run])
        facts: dict[str, int | str] = dict(changes.fetchall())
        first = db.execute(f"select file, file_line, reason from {tables.FEED_FAULTS} order by all limit 1").fetchall()
    detail = "".join(
        f"{file}, line {line}: {reason}. Lines with faults: {rows[tables.FEED_FAULTS]:,}, all in {tables.FEED_FAULTS}."
        for file, line, reason in first
    )
    return Load(
        rows, [], [Finding("feeds_have_no_faults", tables.FEED_FAULTS, rows[tables.FEED_FAULTS], detail)], facts
    )
