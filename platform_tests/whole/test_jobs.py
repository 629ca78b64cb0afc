"""The Dagster jobs and the commands, as subprocesses."""

import json
from datetime import timedelta

import dagster as dg
import pytest

from nightaudit.clock import Clock
from nightaudit.sandbox.ohip import Fault
from platform_tests.whole.world import SMALL_HOTELS, small_group

LON, _, _, ATH = SMALL_HOTELS
RESERVATIONS = dg.AssetKey(["etl_gp_raw_opera", "reservations"])


def instance_of(home):
    return dg.DagsterInstance.from_config(str(home.path / ".dagster"))


def complete_days(home):
    return dict(home.rows("select property_id, count(*) from reports.daily_performance where is_complete group by 1"))


def test_sync_builds_the_numbers_of_one_source_while_the_other_is_down(tmp_path):
    with small_group(tmp_path, Clock(), days=6, hotels=[LON, ATH]) as (home, group):
        home.configure(group.settings.replace('password = "', 'password = "MARKER'))
        synced, closed = home.run("sync"), group.chain.hotels["LON"].today - timedelta(days=1)

    assert synced.returncode == 1
    assert "Traceback" not in synced.stderr
    assert "MARKER" not in synced.stderr
    days = (closed - home.settings.start_date).days + 1
    assert complete_days(home) == {"LON": days}
    with instance_of(home) as instance:
        assert len(instance.get_materialized_partitions(RESERVATIONS)) == days
        assert not instance.get_materialized_partitions(dg.AssetKey(["etl_gp_raw_athenaeum", "revenues"]))
        (run,) = instance.get_runs()
        checks = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    failed = [each.asset_check_evaluation for each in checks if not each.asset_check_evaluation.passed]
    assert run.is_failure
    assert len(checks) > 40
    assert {each.asset_key.path[0] for each in failed} == {"etl_gp_raw_athenaeum"}

    status = home.run("status")
    assert status.returncode == 1
    assert "never" in status.stdout


@pytest.mark.slow
def test_job_execute_takes_a_day_a_range_or_no_tags_and_marks_only_complete_days(tmp_path, monkeypatch):
    with small_group(tmp_path, Clock(), days=8, hotels=[LON]) as (home, group):
        (tmp_path / ".dagster").mkdir()
        monkeypatch.setenv("DAGSTER_HOME", str(tmp_path / ".dagster"))
        day = [str(home.settings.start_date + timedelta(days=offset)) for offset in range(5)]
        some_days = {"dagster/asset_partition_range_start": day[2], "dagster/asset_partition_range_end": day[4]}

        def execute(job, tags):
            arguments = ("job", "execute", "-m", "nightaudit.definitions", "-j", job, "--tags", json.dumps(tags))
            done = home.run(*arguments, program="dagster")
            with instance_of(home) as instance:
                return done.returncode, instance.get_materialized_partitions(RESERVATIONS)

        assert execute("opera_ingest", {"dagster/partition": day[0]}) == (0, {day[0]})
        group.ohip.inject(Fault(400, "getHotelReservations", times=1000))
        assert execute("opera_ingest", some_days) == (1, {day[0]})
        group.ohip.clear_faults()
        assert execute("opera_ingest", some_days) == (0, {day[0], *day[2:]})
        code, days = execute("daily", {})

    assert (code, len(days)) == (0, complete_days(home)["LON"])
    assert days >= set(day)
