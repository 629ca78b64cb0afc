"""The legacy export's assets. The merge is the group of models called legacy_merge."""

import dagster as dg
from dagster_aws.s3 import S3Resource

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.config.legacy import DATASETS
from nightaudit.lake import Lake
from nightaudit.orchestration.reporting import progress
from nightaudit.orchestration.sources import source_assets
from nightaudit.outcome import Load


def definitions(settings: Settings) -> dg.Definitions:
    tables = [f"legacy.{dataset}" for dataset in DATASETS]
    is_on_s3 = any((getattr(settings.legacy, dataset) or "").startswith("s3://") for dataset in DATASETS)
    # Making a client looks for credentials, which an export on disk has no need of.
    resources = {"s3": S3Resource()} if is_on_s3 else {}

    def load_export(context: dg.AssetExecutionContext, days: DateRange | None) -> Load:
        from nightaudit.legacy.load import load

        s3 = context.resources.s3 if is_on_s3 else None
        return load(settings, Lake.open(settings), Clock(), progress(context), s3)

    assets = source_assets(
        settings,
        source="legacy",
        tables=[*tables, "legacy.rejected"],
        checks={f"{dataset}_columns_are_known": f"legacy.{dataset}" for dataset in DATASETS},
        load=load_export,
        resources=resources,
        daily=False,
    )
    return dg.Definitions(assets=[assets], resources=resources)
