"""Athenaeum in Dagster: its server, its two daily assets, and the sensor that notices deliveries."""

import hashlib
import json
from contextlib import AbstractContextManager

import dagster as dg

from nightaudit.athenaeum.deliveries import NAMESPACE, section_of, waiting
from nightaudit.athenaeum.source import Source, open_source
from nightaudit.athenaeum.sync import field_count_check, sync
from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.config.athenaeum import AthenaeumSettings
from nightaudit.errors import NightauditError
from nightaudit.lake import Lake
from nightaudit.models.project import load_project
from nightaudit.orchestration.reporting import asset_key, progress
from nightaudit.orchestration.sources import source_assets
from nightaudit.outcome import Load

JOB = "athenaeum_delivery"
UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 15 * 60, 24 * 3600


class SftpResource:
    """Connects only when asked, so that a server that is down fails one step and not the run's start.

    It has no Dagster configuration: Dagit would show the password.
    """

    def __init__(self, settings: AthenaeumSettings) -> None:
        self._settings = settings

    def connect(self) -> AbstractContextManager[Source]:
        return open_source(self._settings)


def definitions(settings: Settings) -> dg.Definitions:
    section = section_of(settings)
    server = SftpResource(section)
    tables = {dataset: f"{NAMESPACE}.{dataset}" for dataset in section.files}

    def load(context: dg.AssetExecutionContext, days: DateRange | None) -> Load:
        datasets = [dataset for dataset, table in tables.items() if asset_key(table) in context.selected_asset_keys]
        connect = context.resources.athenaeum_sftp.connect
        return sync(settings, Lake.open(settings), days, Clock(), progress(context), datasets=datasets, connect=connect)

    assets = source_assets(
        settings,
        source="athenaeum",
        tables=list(tables.values()),
        checks={field_count_check(dataset): table for dataset, table in tables.items()},
        load=load,
        resources={"athenaeum_sftp"},
    )
    job = dg.define_asset_job(
        JOB,
        dg.AssetSelection.assets(assets, *map(asset_key, load_project(settings).models)),
        description="Athenaeum's new files, then the models. OPERA, whose calls are billed, is left alone.",
    )

    @dg.sensor(
        job=job,
        minimum_interval_seconds=60 * section.poll_minutes,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def athenaeum_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Starts a run while the source holds a file that the lake does not. It only lists folders."""
        if context.instance.get_runs(dg.RunsFilter(job_name=JOB, statuses=UNFINISHED), limit=1):
            return dg.SkipReason("The last run has not finished.")
        try:
            with server.connect() as source:
                files = waiting(settings, Lake.open(settings), source, Clock())
        except NightauditError as error:
            raise dg.Failure(str(error)) from None
        if not files:
            context.update_cursor("")
            return dg.SkipReason("Every file is loaded.")
        return _request(context, hashlib.sha256(repr(files).encode()).hexdigest()[:16], Clock().now().timestamp())

    resource = dg.ResourceDefinition.hardcoded_resource(server, f"The files at {section.source}.")
    return dg.Definitions(
        assets=[assets], jobs=[job], sensors=[athenaeum_files], resources={"athenaeum_sftp": resource}
    )


def _request(context: dg.SensorEvaluationContext, files: str, now: float) -> dg.RunRequest | dg.SkipReason:
    """Files that a run did not load are tried again, each time after twice as long."""
    last = json.loads(context.cursor or "{}")
    is_retry = last.get("files") == files
    if is_retry and now < last["at"] + last["pause"]:
        return dg.SkipReason("The last run could not load the files that are waiting. They will be tried again.")
    pause = min(last["pause"] * 2, LONGEST_RETRY_SECONDS) if is_retry else FIRST_RETRY_SECONDS
    context.update_cursor(json.dumps({"files": files, "at": now, "pause": pause}))
    return dg.RunRequest(run_key=f"{files}-{now:.0f}")
