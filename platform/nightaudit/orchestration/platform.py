"""Puts the configured systems, the models, the jobs and the daily schedule together."""

from datetime import datetime, timedelta
from importlib import import_module
from zoneinfo import ZoneInfo

import dagster as dg

from nightaudit.config import Settings
from nightaudit.orchestration import models, upkeep

# The module with the definitions of each section of the settings.
SYSTEMS = {
    "opera": ("opera", "guests"),
    "athenaeum": ("athenaeum",),
    "legacy": ("legacy",),
    "events": ("events",),
    "hotels": ("hotels",),
}
# A source that fails gives its results first, and the models must then still run.
EXECUTOR = dg.in_process_executor.configured({"step_dependency_config": {"require_upstream_step_success": False}})


def definitions(settings: Settings) -> dg.Definitions:
    parts = [
        import_module(f"nightaudit.orchestration.{module}").definitions(settings)
        for section, modules in SYSTEMS.items()
        if getattr(settings, section)
        for module in modules
    ]
    if settings.properties or settings.models.path:
        sources = {spec.key: spec.group_name for part in parts for spec in _specs(part)}
        built = models.definitions(settings, sources)
        parts += [built, _jobs(settings, {*sources.values()}, [spec.key for spec in _specs(built)])]
    return dg.Definitions.merge(*parts, upkeep.definitions(settings), dg.Definitions(executor=EXECUTOR))


def _specs(part: dg.Definitions) -> list[dg.AssetSpec]:
    return [spec for each in part.assets or () if isinstance(each, dg.AssetsDefinition) for spec in each.specs]


def _jobs(settings: Settings, groups: set[str | None], model_keys: list[dg.AssetKey]) -> dg.Definitions:
    def of(*wanted: str) -> dg.AssetSelection:
        present = [name for name in wanted if name in groups]
        return dg.AssetSelection.groups(*present) if present else dg.AssetSelection.assets()

    built = dg.AssetSelection.assets(*model_keys)
    everything = of("opera", "privacy", "athenaeum", "legacy") | built
    daily = dg.define_asset_job("daily", everything, description="Every source, then the models.")
    jobs = [daily, dg.define_asset_job("models", built, description="The models, from what is loaded.")]
    if settings.opera:
        jobs.append(dg.define_asset_job("opera_ingest", of("opera", "privacy")))
    if settings.athenaeum:
        jobs.append(dg.define_asset_job("athenaeum_ingest", of("athenaeum")))
    schedule = dg.ScheduleDefinition(
        job=daily,
        cron_schedule=settings.schedule or after_the_night_audits(settings),
        execution_timezone=settings.timezone,
        description="Loads every incomplete day, so a missed run is made up by the next.",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(jobs=jobs, schedules=[schedule])


def after_the_night_audits(settings: Settings) -> str:
    """An hour after the last property has closed a day, in winter or summer time, whichever is later."""
    zone = ZoneInfo(settings.timezone)
    delays = []
    for hotel in settings.properties:
        for month in range(1, 13):
            audit = datetime.combine(datetime(2025, month, 20), hotel.night_audit, ZoneInfo(hotel.timezone))
            midnight = datetime.combine(hotel.business_date(audit), datetime.min.time())
            delays.append(audit.astimezone(zone).replace(tzinfo=None) - midnight)
    start = datetime(2025, 1, 2) + max(delays, default=timedelta(hours=4)) + timedelta(hours=1)
    return f"{start.minute} {start.hour} * * *"
