"""The models as assets. They share one step, since a step costs more than most models do."""

from collections.abc import Collection, Iterator
from typing import Any

import dagster as dg

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.lake import Lake
from nightaudit.models.project import Model, load_project
from nightaudit.models.runner import Build, raise_problems
from nightaudit.orchestration.reporting import (
    asset_key,
    check_results,
    expected_failures,
    progress,
    table_name,
    table_spec,
)

STEP = "build_models"


class BuildConfig(dg.Config):
    full: bool = False


def definitions(settings: Settings, sources: Collection[dg.AssetKey]) -> dg.Definitions:
    project = load_project(settings)
    known = {*sources, *map(asset_key, project.models)}
    resources = _spark_resource(settings) if settings.engine == "spark" else {}

    @dg.multi_asset(
        name=STEP,
        specs=[_spec(settings, model, known) for model in project.models.values()],
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=asset_key(name), description=check.description)
            for name, model in project.models.items()
            for check in model.checks
        ],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys=set(resources),
    )
    def models(context: dg.AssetExecutionContext, config: BuildConfig) -> Iterator[Any]:
        tell = progress(context)
        checked = {check.asset_key for check in context.selected_asset_check_keys}
        selected = set(map(table_name, context.selected_asset_keys | checked))
        built = []
        with expected_failures():
            lake = Lake.open(settings)
            build = Build(settings, lake, project, Clock(), lambda: context.resources.spark.spark_session)
            for each in build.run(selected, config.full):
                built.append(each)
                if each.how in ("whole", "changes"):
                    tell(f"{each.name}: {each.rows:,} rows ({each.rows_written:,} written in {each.seconds:.1f} s)")
                if not each.problem and asset_key(each.name) in context.selected_asset_keys:
                    metadata = {"dagster/row_count": each.rows, "rows written": each.rows_written, "rebuilt": each.how}
                    yield dg.MaterializeResult(asset_key=asset_key(each.name), metadata=metadata)
                yield from check_results(context, each.findings)
            tell(f"{sum(each.how == 'unchanged' for each in built)} of {len(selected)} models were up to date")
            raise_problems(built)

    return dg.Definitions(assets=[models], resources=resources)


def _spec(settings: Settings, model: Model, known: set[dg.AssetKey]) -> dg.AssetSpec:
    sql = f"\n\n```sql\n{model.source.strip()}\n```" if model.source else ""
    return table_spec(
        model.table,
        description=model.table.description + sql,
        deps=sorted(known.intersection(map(asset_key, model.inputs))),
        group_name=model.declaration.group or model.name.partition(".")[0],
        kinds={"iceberg", "python" if model.declaration.python else settings.engine},
    )


def _spark_resource(settings: Settings) -> dict[str, Any]:
    """Made when a run starts, since Spark's settings may hold secrets that Dagit must not show."""

    @dg.resource(description="A Spark session, started when the first model needs it.")
    def spark(_: dg.InitResourceContext) -> Any:
        from dagster_pyspark import LazyPySparkResource

        from nightaudit.models.spark import configuration

        return LazyPySparkResource(spark_config=configuration(settings))

    return {"spark": spark}
