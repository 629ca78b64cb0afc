"""The assets of a source: window, call, write, counts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date
from typing import Any

import dagster as dg

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake, findings
from nightaudit.lake.progress import days_due, loaded_days
from nightaudit.orchestration.days import materialize_days, partitions, requested_days
from nightaudit.orchestration.reporting import asset_key, check_results, expected_failures, table_name, table_spec
from nightaudit.outcome import Finding, Load
from nightaudit.tables import declared

LOADS = "loads"
PROBLEMS_SHOWN = 20


def source_assets(
    settings: Settings,
    *,
    source: str,
    tables: list[str],
    checks: Mapping[str, str],
    load: Callable[[dg.AssetExecutionContext, DateRange | None], Load],
    resources: Collection[str] = (),
    daily: bool = True,
) -> dg.AssetsDefinition:
    """One step that loads `tables`. `checks` gives the table of each check that a load reports on.

    Whatever goes wrong, the step gives its results before it fails, so that the models are built from the rest.
    """

    @dg.multi_asset(
        name=f"load_{source}",
        specs=[table_spec(declared(name), group_name=source) for name in tables],
        check_specs=[
            dg.AssetCheckSpec(name, asset=asset_key(table)) for name, table in {LOADS: tables[0], **checks}.items()
        ],
        partitions_def=partitions(settings) if daily else None,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys=set(resources),
        can_subset=True,
    )
    def assets(context: dg.AssetExecutionContext) -> Iterator[Any]:
        with expected_failures():
            days = requested_days(context) if daily else None
            lake = Lake.open(settings)
            before = {name: _complete_days(settings, lake, source, name) for name in tables if daily and not days}
            failure = None
            try:
                loaded = load(context, days)
            except Exception as error:
                failure, loaded = error, Load(problems=[_cause(error)])

            summary = _summary(loaded.problems)
            found = [*loaded.findings, Finding(LOADS, tables[0], len(loaded.problems), summary, "error")]
            for key in sorted(context.selected_asset_keys):
                name = table_name(key)
                metadata = {"rows written in this run": loaded.rows.get(name, 0), **loaded.facts}
                complete = _complete_days(settings, lake, source, name) if daily else set()
                if daily:
                    shown = {day for day in complete if day in days} if days else complete - before[name]
                    yield materialize_days(context, key, shown, metadata)
                elif loaded.problems:
                    yield materialize_days(context, key, [], metadata)
                else:
                    yield dg.MaterializeResult(asset_key=key, metadata=metadata)
            yield from check_results(context, found)
            findings.record(lake, found)

            if failure:
                raise failure
            if errors := [each.detail for each in found if each.failures and each.severity == "error"]:
                raise NightauditError("\n".join(errors))

    return assets


def _cause(error: Exception) -> str:
    """The text of an error that we did not foresee may hold anything, so it stays out of the lake."""
    return str(error) if isinstance(error, NightauditError) else f"The load stopped with {type(error).__name__}."


def _summary(problems: list[str]) -> str:
    more = [f"... and {len(problems) - PROBLEMS_SHOWN:,} more."] if len(problems) > PROBLEMS_SHOWN else []
    return "\n".join(problems[:PROBLEMS_SHOWN] + more)


def _complete_days(settings: Settings, lake: Lake, source: str, table: str) -> set[date]:
    """The days that no property of the source still lacks."""
    loaded = loaded_days(lake, source, table.partition(".")[2])
    due = {hotel.id: days_due(hotel, Clock().now()) for hotel in settings.properties_of(source)}
    seen = {day for name in due for day in loaded[name] if day >= settings.first_day}
    return {day for day in seen if all(day in loaded[name] or day < due[name].start for name in due)}
