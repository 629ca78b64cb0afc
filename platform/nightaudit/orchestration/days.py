"""Days as Dagster sees them. A partition's key is the hotel's business date."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import dagster as dg
from dagster._core.definitions.source_asset import SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION

from nightaudit.clock import DateRange
from nightaudit.config import Settings
from nightaudit.errors import SettingsError

DAY_TAG = "dagster/partition"
START_TAG = "dagster/asset_partition_range_start"
END_TAG = "dagster/asset_partition_range_end"
# Given its own range tags in process, Dagster plans every asset for every day, partitioned or not: minutes for a year.
RANGE_TAG = "nightaudit/days"


def partitions(settings: Settings) -> dg.DailyPartitionsDefinition:
    return dg.DailyPartitionsDefinition(start_date=str(settings.first_day), timezone=settings.timezone, end_offset=1)


def tags_for(days: DateRange | None) -> dict[str, str]:
    return {RANGE_TAG: f"{days.start}_{days.end}"} if days else {}


def requested_days(context: dg.AssetExecutionContext) -> DateRange | None:
    """The day or range that the run is tagged with. A run without tags loads the incomplete days."""
    tags = context.run.tags
    ends = [tags.get(tag, tags.get(DAY_TAG)) for tag in (START_TAG, END_TAG)]
    if RANGE_TAG in tags:
        ends = [*tags[RANGE_TAG].split("_")]
    if not any(ends):
        return None
    try:
        days = DateRange(*(date.fromisoformat(end or "") for end in ends))
    except ValueError:
        raise SettingsError(f"Tag a run with {DAY_TAG}, or {START_TAG} and {END_TAG}, as YYYY-MM-DD.") from None
    if not days:
        raise SettingsError(f"The range ends on {days.end}, before it starts.")
    return days


def materialize_days(
    context: dg.AssetExecutionContext, key: dg.AssetKey, days: Iterable[date], metadata: Mapping[str, Any]
) -> dg.MaterializeResult[None]:
    """Marks these days, and no others, in Dagit. The result lets the assets downstream run.

    An ordinary result would mark every day of the run's range, complete or not. Dagster has no public way to give
    an output without that, so the result carries its private mark for "the events are logged already".
    """
    if ordered := sorted(days):
        for day in ordered:
            told = metadata if day == ordered[-1] else None
            context.log_event(dg.AssetMaterialization(key, partition=str(day), metadata=told))
    else:
        context.log_event(dg.AssetObservation(key, metadata=metadata))
    return dg.MaterializeResult(asset_key=key, metadata={SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION: True})
