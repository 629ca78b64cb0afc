"""How far the report can be trusted: freshness, gaps, rejected rows, differences and failing checks."""

from dataclasses import dataclass
from datetime import date

from nightaudit.clock import Clock, DateRange, runs_of
from nightaudit.config import Property, Settings
from nightaudit.lake import Lake
from nightaudit.lake.findings import failing
from nightaudit.lake.progress import DATASETS, days_due, loaded_days
from nightaudit.outcome import Finding
from nightaudit.report.figures import GROUP
from nightaudit.report.formats import counted
from nightaudit.report.queries import Row, rows_by, run

ROWS_SHOWN = 10


@dataclass(frozen=True)
class Freshness:
    property: Property
    last_day: date | None
    gaps: list[DateRange]
    days_missing: int


@dataclass(frozen=True)
class State:
    freshness: list[Freshness]
    failing: list[Finding]
    # The rest are by scope.
    rejected: dict[str, list[Row]]
    differences: dict[str, list[Row]]
    compared: dict[str, int]

    def freshness_of(self, scope: str) -> list[Freshness]:
        return [each for each in self.freshness if scope in (GROUP, each.property.id)]

    def issues(self, scope: str) -> list[str]:
        counts = {
            "missing day": sum(each.days_missing for each in self.freshness_of(scope)),
            "rejected row": self.rejected[scope][0]["total"] if self.rejected[scope] else 0,
            "failing check": len(self.failing),
        }
        return [counted(count, noun) for noun, count in counts.items() if count]


def state(settings: Settings, lake: Lake, clock: Clock) -> State:
    loaded = {source: loaded_days(lake, source) for source in DATASETS}
    shown = {"group": GROUP, "rows": ROWS_SHOWN}
    return State(
        [_freshness(each, loaded[each.source][each.id], clock) for each in settings.properties],
        failing(lake),
        rows_by(run(lake, "rejected", shown), "scope"),
        rows_by(run(lake, "differences", shown), "scope"),
        {row["scope"]: row["figures"] for row in run(lake, "compared", {"group": GROUP}).to_pylist()},
    )


def _freshness(hotel: Property, loaded: set[date], clock: Clock) -> Freshness:
    missing = set(days_due(hotel, clock.now())) - loaded
    return Freshness(hotel, max(loaded, default=None), runs_of(missing), len(missing))
