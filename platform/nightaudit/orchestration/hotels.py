"""The hotel tables as assets, their job, and its schedule."""

from zoneinfo import ZoneInfo

import dagster as dg

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.hotels import checks, consolidation
from nightaudit.lake import Lake
from nightaudit.orchestration.sources import source_assets
from nightaudit.outcome import Load


def definitions(settings: Settings) -> dg.Definitions:
    hotels = settings.hotels
    assert hotels

    def load(context: dg.AssetExecutionContext, _: DateRange | None) -> Load:
        lake = Lake.open(settings)
        with lake.turn(consolidation.TURN):
            loaded = consolidation.consolidate(hotels, lake, Clock(), progress=context.log.info)
            loaded.findings += checks.check(hotels, lake)
        return loaded

    assets = source_assets(
        settings,
        source="hotels",
        tables=list(consolidation.PUBLISHED),
        checks=consolidation.WARNINGS | {name: table for name, (table, _) in checks.INVARIANTS.items()},
        load=load,
        daily=False,
    )
    job = dg.define_asset_job(
        "hotel_consolidation", [assets], description="Loads the hotel feeds and matches their hotels."
    )

    @dg.schedule(
        job=job,
        cron_schedule=f"0 {','.join(map(str, range(0, 24, hotels.interval_hours)))} * * *",
        execution_timezone=settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def hotel_consolidation_schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        local = context.scheduled_execution_time.astimezone(ZoneInfo(settings.timezone))
        if any(local in slot for slot in hotels.slots):
            return dg.RunRequest()
        return dg.SkipReason(f"{local:%A %H:%M} is outside hotels.slots.")

    return dg.Definitions(assets=[assets], jobs=[job], schedules=[hotel_consolidation_schedule])
