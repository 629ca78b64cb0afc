"""Kills, runs side by side, and what a run leaves behind in its logs."""

import dagster as dg
import pytest

from benchmarks.hard_times import differing, kill_at_random, run_together
from nightaudit.clock import Clock
from nightaudit.sandbox.ohip import Fault
from platform_tests.whole.world import SMALL_HOTELS, small_group

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def test_kills_and_then_runs_side_by_side_change_no_result(tmp_path):
    def trouble(file):
        kill_at_random(file, kills=3)
        run_together(file)

    assert differing(tmp_path, trouble) == []
    with dg.DagsterInstance.from_config(str(tmp_path / ".dagster")) as instance:
        runs = instance.get_runs()
    assert all(run.is_finished for run in runs)
    assert any(run.is_failure for run in runs)


def test_no_secret_or_guest_detail_reaches_the_terminal_or_dagit(tmp_path):
    with small_group(tmp_path, Clock(), days=5, hotels=SMALL_HOTELS[::3]) as (home, group):
        for guest in list(group.chain.guests):
            group.chain.edit_guest(guest, last_name="Markerton", email=f"markerton{guest}@example.com")
        group.ohip.inject(Fault(400, "getRateInfo", times=2))
        synced = home.run("sync")
        said = [synced, home.run("status"), home.run("doctor")]

    assert synced.returncode == 1
    assert home.rows("select count(*) > 0 from processed.guests where last_name = 'Markerton'") == [(True,)]
    secrets = (home.settings.opera.client_secret, home.settings.opera.app_key, home.settings.athenaeum.password)
    places = [(each.stdout + each.stderr).encode() for each in said]
    places += [path.read_bytes() for path in (tmp_path / ".dagster").rglob("*") if path.is_file()]
    assert any(b"could not be fetched" in place for place in places[3:])
    for marker in ("arkerton", *(secret.reveal() for secret in secrets)):
        assert not any(marker.encode() in place for place in places), marker
