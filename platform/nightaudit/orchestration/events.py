"""The resequencer in Dagster: sensors that capture, dispatch, re-fetch and check, and a schedule that purges."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from functools import cache

import dagster as dg

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.flows import events_lake
from nightaudit.flows.events import Poller
from nightaudit.lake import Lake
from nightaudit.orchestration.reporting import asset_key, check_results, expected_failures, progress, table_spec
from nightaudit.resequencer import status, systems
from nightaudit.resequencer.capture import capture
from nightaudit.resequencer.dispatch import dispatch
from nightaudit.resequencer.erasure import ErasedPeople
from nightaudit.resequencer.groups import due_times
from nightaudit.resequencer.lease import leased_systems
from nightaudit.resequencer.notices import send_notices
from nightaudit.resequencer.queue import Queue
from nightaudit.tables import declared

RUNNING = dg.DefaultSensorStatus.RUNNING
SYSTEM_TAG = "nightaudit/external_system"
QUEUE = asset_key(status.TABLE)

# Polling and storing each get this long, which leaves a slow token and a slow poll room within a tick's 60 seconds.
CAPTURE_SECONDS = 8
# A run takes some seconds to start, so it is asked for before its events are due, and waits for them.
HEAD_START = timedelta(seconds=25)
TIME_TO_TAKE_A_LOCK = timedelta(minutes=1)
LONGEST_RUN = timedelta(minutes=15)
SURELY_DEAD = timedelta(hours=3)


class DispatchConfig(dg.Config):
    system: str


def definitions(settings: Settings) -> dg.Definitions:
    parts = [_dispatching(settings), _checking(settings), _purging(settings)]
    if settings.opera:
        parts += [_capturing(settings), _refetching(settings)]
    return dg.Definitions.merge(*parts)


def _capturing(settings: Settings) -> dg.Definitions:
    assert settings.events

    @cache
    def between_ticks() -> tuple[Poller, ErasedPeople]:
        return Poller(settings, Clock()), ErasedPeople(settings)

    @dg.sensor(minimum_interval_seconds=settings.events.poll_seconds, default_status=RUNNING)
    def events_capture() -> dg.SkipReason:
        """Polls OHIP for each external system, and stores the events in the queue."""
        with expected_failures(), Queue(settings, patience=1) as queue:
            captured = capture(queue, *between_ticks(), seconds=CAPTURE_SECONDS)
            if captured.problems:
                raise NightauditError("\n".join(captured.problems))
        return dg.SkipReason(f"Events captured: {captured.events:,}")

    return dg.Definitions(sensors=[events_capture])


def _dispatching(settings: Settings) -> dg.Definitions:
    @dg.op(description="Delivers one external system's events, in order, for as long as more fall due.")
    def deliver(context: dg.OpExecutionContext, config: DispatchConfig) -> None:
        with expected_failures(), Queue(settings) as queue:
            end = queue.clock.now() + LONGEST_RUN
            done = dispatch(
                queue,
                config.system,
                events_lake.LakeEndpoint(settings, queue.clock),
                linger=HEAD_START.total_seconds(),
                stop=lambda: queue.clock.now() > end,
            )
            context.log_event(dg.AssetObservation(QUEUE, metadata={"system": config.system, **asdict(done)}))
            progress(context)(f"{config.system}: {done.events:,} events delivered, {done.failures:,} attempts failed")
            if done.halted:
                raise NightauditError(status.statuses(queue, config.system)[0].why_halted)

    @dg.job(tags={"nightaudit/mails_itself": "true"})
    def events_delivery() -> None:
        deliver()

    @dg.sensor(job=events_delivery, minimum_interval_seconds=4, default_status=RUNNING)
    def events_dispatch(context: dg.SensorEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Starts one run for each external system that has events due and no dispatcher."""
        with expected_failures(), Queue(settings, patience=2) as queue:
            send_notices(queue)
            soon = queue.clock.now() + HEAD_START
            due = {name for name, moment in due_times(queue).items() if moment <= soon}
            served = leased_systems(queue) | _starting(context.instance, events_delivery.name)
        return [
            dg.RunRequest(run_config=dg.RunConfig({deliver.name: DispatchConfig(system=name)}), tags={SYSTEM_TAG: name})
            for name in sorted(due - served)
        ] or dg.SkipReason("No system needs a dispatcher")

    return dg.Definitions(jobs=[events_delivery], sensors=[events_dispatch])


def _starting(instance: dg.DagsterInstance, job: str) -> set[str]:
    """The systems of the job's runs that wait to start, or have only just started.

    A run that died with its machine stays "started" and would keep its place in Dagster's queue, so it is ended.
    """
    now, names = Clock().now(), set()
    statuses = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for record in instance.get_run_records(dg.RunsFilter(job_name=job, statuses=statuses)):
        run, age = record.dagster_run, now - record.update_timestamp
        if run.status == dg.DagsterRunStatus.QUEUED or age < TIME_TO_TAKE_A_LOCK:
            names.add(run.tags.get(SYSTEM_TAG, ""))
        elif age > SURELY_DEAD:
            instance.report_run_failed(run, "This run has died without saying so.")
    return names


def _refetching(settings: Settings) -> dg.Definitions:
    assert settings.events

    @dg.op(description="Fetches the reservations and profiles that events name, and builds the models.")
    def refetch(context: dg.OpExecutionContext) -> None:
        with expected_failures():
            load, built = events_lake.refetch_and_build(settings, Lake.open(settings), Clock())
            context.log_event(dg.AssetMaterialization(asset_key(events_lake.EVENTS), metadata=load.facts))
            for model in built:
                metadata = {"dagster/row_count": model.rows, "rows written": model.rows_written, "rebuilt": model.how}
                context.log_event(dg.AssetMaterialization(asset_key(model.name), metadata=metadata))
            if load.problems:
                raise NightauditError("\n".join(load.problems[:20]))

    @dg.job
    def events_follow_up() -> None:
        refetch()

    @dg.sensor(job=events_follow_up, minimum_interval_seconds=settings.events.refetch_seconds, default_status=RUNNING)
    def events_refetch(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Starts a re-fetch when events have reached the lake since the last."""
        with expected_failures():
            is_due = events_lake.is_refetch_due(settings, Lake.open(settings), Clock())
        if is_due and not _starting(context.instance, events_follow_up.name):
            return dg.RunRequest()
        return dg.SkipReason("No new events in the lake, or a re-fetch is under way")

    table = table_spec(declared(events_lake.EVENTS), group_name="events", deps=[QUEUE])
    return dg.Definitions(assets=[table], jobs=[events_follow_up], sensors=[events_refetch])


def _checking(settings: Settings) -> dg.Definitions:
    @dg.asset(
        key=QUEUE,
        group_name="events",
        description="The resequencer's queue. Materializing it only looks at it, and runs its checks.",
        check_specs=[dg.AssetCheckSpec(name, asset=QUEUE) for name in status.CHECKS],
    )
    def event_queue(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        with expected_failures(), Queue(settings) as queue:
            found = status.statuses(queue)
            states = {each.name: f"{each.state}, {each.pending:,} waiting" for each in found}
            yield dg.MaterializeResult(asset_key=QUEUE, metadata=states)
            yield from check_results(context, status.findings(queue, found))

    @dg.sensor(minimum_interval_seconds=60, default_status=RUNNING)
    def events_checks(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Reports the queue's checks whenever one changes. It needs no run."""
        with expected_failures(), Queue(settings, patience=2) as queue:
            found = status.findings(queue, status.statuses(queue))
        if (summary := repr([each.detail for each in found])) == context.cursor:
            return dg.SkipReason("The checks stand as they were")
        evaluations = [
            dg.AssetCheckEvaluation(
                asset_key=QUEUE,
                check_name=each.check,
                passed=not each.failures,
                severity=dg.AssetCheckSeverity[each.severity.upper()],
                metadata={"failures": each.failures, "detail": each.detail},
            )
            for each in found
        ]
        return dg.SensorResult(asset_events=evaluations, cursor=summary)

    return dg.Definitions(assets=[event_queue], sensors=[events_checks])


def _purging(settings: Settings) -> dg.Definitions:
    @dg.op(description="Deletes the completed events and log lines that are older than each system keeps them.")
    def purge(context: dg.OpExecutionContext) -> None:
        with expected_failures(), Queue(settings) as queue:
            progress(context)(f"Events purged: {systems.purge(queue):,}")

    @dg.job
    def events_purge() -> None:
        purge()

    schedule = dg.ScheduleDefinition(
        job=events_purge,
        cron_schedule="15 23 * * *",
        execution_timezone=settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(jobs=[events_purge], schedules=[schedule])
