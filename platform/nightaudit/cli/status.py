"""`nightaudit status`."""

from datetime import date
from typing import TYPE_CHECKING

import typer

from nightaudit.cli.output import print_table
from nightaudit.clock import Clock, runs_of

if TYPE_CHECKING:
    from nightaudit.config import Settings

GAPS_SHOWN = 4


def status() -> None:
    """Show freshness, gaps and failing checks."""
    from nightaudit.config import load_settings

    if not print_status(load_settings()):
        raise typer.Exit(1)


def print_status(settings: "Settings") -> bool:
    """Returns whether every error-level check passes."""
    from nightaudit.lake import Lake, findings
    from nightaudit.lake.progress import days_due, loaded_days

    lake = Lake.open(settings)
    loaded = {source: loaded_days(lake, source) for source in {hotel.source for hotel in settings.properties}}
    rows = []
    for hotel in settings.properties:
        days = loaded[hotel.source][hotel.id]
        missing = set(days_due(hotel, Clock().now())) - days
        rows.append((hotel.id, hotel.source, max(days, default="never"), len(days), len(missing), _gaps(missing)))
    if rows:
        print_table(("property", "source", "loaded to", "days", "missing", "gaps"), rows, "Sources")

    if failing := findings.failing(lake):
        rows_failing = [(each.severity, each.table, each.check, each.failures, each.detail) for each in failing]
        print_table(("severity", "table", "check", "failures", "detail"), rows_failing, "Failing checks")
    else:
        print("No check is failing.")

    queue_is_well = True
    if settings.events:
        from nightaudit.cli import events

        queue_is_well = events.print_status(settings)
    return queue_is_well and all(each.severity != "error" for each in failing)


def _gaps(missing: set[date]) -> str:
    runs = runs_of(missing)
    more = [f"{len(runs) - GAPS_SHOWN} more"] if len(runs) > GAPS_SHOWN else []
    return ", ".join([*map(str, runs[:GAPS_SHOWN]), *more])
