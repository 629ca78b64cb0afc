"""Running a job from a command, in this process and recorded in Dagit."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import dagster as dg
from filelock import FileLock, Timeout

from nightaudit.clock import DateRange
from nightaudit.config import Settings, load_settings
from nightaudit.errors import NightauditError, SettingsError
from nightaudit.orchestration.days import tags_for
from nightaudit.orchestration.instance import open_instance
from nightaudit.orchestration.reporting import EXIT_CODE

LOCK_TAG = ".nightaudit/lock"
# Dagster's console log would bury the command's own progress.
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def job_named(file: str, name: str) -> dg.JobDefinition:
    from nightaudit.orchestration.platform import definitions

    found = definitions(load_settings(Path(file))).get_repository_def()
    if not found.has_job(name):
        raise SettingsError(f"{file} configures nothing for the job {name} to do.")
    return found.get_job(name)


def run_job(
    settings: Settings, name: str, days: DateRange | None = None, run_config: Mapping[str, Any] | None = None
) -> None:
    """Raises if the run failed, with the cause from each of its steps."""
    arguments = {"file": str(settings.file), "name": name}
    job = dg.build_reconstructable_job(__name__, job_named.__name__, reconstructable_kwargs=arguments)
    job.get_definition()
    lock = f"run-{uuid4().hex}"
    with open_instance(settings) as instance, _run_lock(settings, lock):
        end_killed_runs(settings, instance)
        tags = tags_for(days) | {LOCK_TAG: lock}
        with dg.execute_job(job, instance, QUIET | dict(run_config or {}), tags) as result:
            failures = [event for event in result.all_events if event.is_step_failure or event.is_resource_init_failure]
    _lock_file(settings, lock).unlink(missing_ok=True)
    if not result.success:
        is_settings = any(_exit_code(event) == SettingsError.exit_code for event in failures)
        message = "\n".join(causes(failures, in_full=True)) or f"The run {result.run_id} failed."
        raise (SettingsError if is_settings else NightauditError)(message)


def _lock_file(settings: Settings, name: str) -> Path:
    return settings.lake.path / "locks" / f"{name}.lock"


def _run_lock(settings: Settings, name: str) -> FileLock:
    settings.lake.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(_lock_file(settings, name), timeout=0)


def end_killed_runs(settings: Settings, instance: dg.DagsterInstance) -> int:
    """A command holds a lock while its run lasts. If the lock is free, nobody else will ever end the run."""
    ended = 0
    unfinished = dg.RunsFilter(statuses=[dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED])
    for run in instance.get_runs(unfinished):
        if (lock := run.tags.get(LOCK_TAG)) and _is_free(_run_lock(settings, lock)):
            latest = instance.get_run_by_id(run.run_id)
            if latest and not latest.is_finished:
                instance.report_run_failed(latest, "The command that started this run was killed.")
                ended += 1
    return ended


def _is_free(lock: FileLock) -> bool:
    try:
        with lock:
            return True
    except Timeout:
        return False


def _exit_code(event: dg.DagsterEvent) -> object:
    told = getattr(event.event_specific_data, "user_failure_data", None)
    return told.metadata[EXIT_CODE].value if told and EXIT_CODE in told.metadata else None


def causes(failures: Iterable[dg.DagsterEvent], in_full: bool = False) -> list[str]:
    """What each failed step said. Only `in_full` quotes an unforeseen error, whose text may hold anything."""
    said = []
    for event in failures:
        data: Any = event.event_specific_data
        if told := getattr(data, "user_failure_data", None):
            said.append(told.description)
        else:
            said.append(data.error.to_string() if in_full else f"{event.step_key} failed. Dagit has the error.")
    return said
