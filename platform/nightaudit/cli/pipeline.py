"""Commands that load, build and maintain the lake. Each is a Dagster run."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from nightaudit.clock import Clock, DateRange
from nightaudit.errors import SettingsError

if TYPE_CHECKING:
    from nightaudit.config import Settings

DAY = ["%Y-%m-%d"]


def sync(
    first: Annotated[datetime | None, typer.Option("--from", formats=DAY, help="Re-read from this day.")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=DAY, help="Re-read up to this day.")] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Only estimate OPERA's calls and the time.")] = False,
) -> None:
    """Load every incomplete day, pick up changes, build the models and run the checks."""
    from nightaudit.config import load_settings

    settings = load_settings()
    days = _days(settings, first, last)
    if not settings.properties:
        raise SettingsError(f"There is nothing to sync: {settings.file} has no [[properties]].")
    for hotel in settings.properties:
        if not getattr(settings, hotel.source):
            typer.echo(f"{hotel.id} is not loaded: the settings have no [{hotel.source}] section.", err=True)
    if plan:
        print(_plan(settings, days))
    else:
        _run(settings, "daily", days)


def build(full: Annotated[bool, typer.Option("--full", help="Rebuild every model from raw.")] = False) -> None:
    """Build the models from what is loaded."""
    from nightaudit.config import load_settings

    _run(load_settings(), "models", run_config={"ops": {"build_models": {"config": {"full": full}}}})


def maintain() -> None:
    """Compact small files, expire snapshots and delete unreferenced files."""
    from nightaudit.config import load_settings
    from nightaudit.orchestration.running import run_job

    run_job(load_settings(), "lake_maintenance")


def _days(settings: "Settings", first: datetime | None, last: datetime | None) -> DateRange | None:
    if not first and not last:
        return None
    possible = DateRange(settings.first_day, Clock().today(settings.timezone))
    days = DateRange(first.date() if first else possible.start, last.date() if last else possible.end)
    if not days or days.start not in possible or days.end not in possible:
        raise SettingsError(f"--from and --to must be in order, and between start_date and today: {possible}.")
    return days


def _plan(settings: "Settings", days: DateRange | None) -> str:
    if not settings.opera:
        return "OPERA is not configured, so a sync makes no billed calls."
    from nightaudit.lake import Lake
    from nightaudit.opera.plan import plan

    return str(plan(settings, Lake.open(settings), days, Clock()))


def _run(
    settings: "Settings", job: str, days: DateRange | None = None, run_config: dict[str, object] | None = None
) -> None:
    from nightaudit.lake import Lake, findings
    from nightaudit.orchestration.running import run_job

    run_job(settings, job, days, run_config)
    for each in findings.failing(Lake.open(settings)):
        typer.echo(f"{each.severity}: {each.table} {each.check} ({each.failures:,}). {each.detail}", err=True)
