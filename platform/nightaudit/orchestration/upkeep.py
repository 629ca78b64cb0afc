"""What keeps a deployment healthy unattended: lake maintenance, ending killed runs, and mail about failures."""

from datetime import timedelta

import dagster as dg

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.lake import Lake
from nightaudit.lake.maintenance import maintain
from nightaudit.orchestration.reporting import expected_failures, progress
from nightaudit.orchestration.running import causes, end_killed_runs

RUNNING = dg.DefaultSensorStatus.RUNNING


def definitions(settings: Settings) -> dg.Definitions:
    @dg.op(description="Compacts small files, expires snapshots and deletes the files that nothing refers to.")
    def maintain_lake(context: dg.OpExecutionContext) -> None:
        with expected_failures():
            done = maintain(Lake.open(settings), Clock().now(), timedelta(hours=settings.lake.grace_hours))
        progress(context)(", ".join(f"{count:,} {what}" for what, count in done.items()) or "The lake is empty")

    @dg.job
    def lake_maintenance() -> None:
        maintain_lake()

    @dg.sensor(minimum_interval_seconds=300, default_status=RUNNING)
    def killed_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Marks as failed the runs whose command was killed."""
        return dg.SkipReason(f"{end_killed_runs(settings, context.instance)} killed runs")

    @dg.run_failure_sensor(monitor_all_code_locations=True, default_status=RUNNING)
    def failure_mail(context: dg.RunFailureSensorContext) -> None:
        from nightaudit.mail import send

        assert settings.mail
        run = context.dagster_run
        if "nightaudit/mails_itself" in run.tags:
            return
        body = "\n\n".join([f"Run {run.run_id} failed.", *causes(context.get_step_failure_events())])
        send(settings.mail, list(settings.mail.failures_to), f"Nightaudit: {run.job_name} failed", body)

    schedule = dg.ScheduleDefinition(
        job=lake_maintenance,
        cron_schedule="30 22 * * *",
        execution_timezone=settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    mail = [failure_mail] if settings.mail and settings.mail.failures_to else []
    return dg.Definitions(jobs=[lake_maintenance], schedules=[schedule], sensors=[killed_runs, *mail])
